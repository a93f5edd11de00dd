// A report's figures in words, so that every front end says the same thing.
#pragma once

#include "report/Report.h"

namespace loupe {

/// Goes wherever cycles are shown.
inline constexpr std::string_view estimateCaveat =
    "Cycles are estimates from LLVM's scheduling model, and leave out caches.";

/// "12,345".
std::string withCommas(int64_t number);
/// "+3", "−1,200" or "0".
std::string signedDelta(int64_t delta);
/// "1 op", "2,000 ops".
std::string counted(int64_t number, std::string_view noun);
/// "as written", "stock" or "after"; `Before` is "before" in a function with no stock side.
std::string_view sideLabel(const FunctionReport &function, Side side);

int64_t opCount(const SideReport &side);

enum class Trend { Better, Same, Worse };
Trend trendOf(int64_t before, int64_t after);
/// "8.5× fewer cycles", "12% more cycles" or "the same cycles".
std::string cycleChange(int64_t before, int64_t after);
/// "3 transposes removed", "3 transposes avoided" (they were only in the stock side), or empty.
std::string transposeChange(const FunctionReport &function);
/// "16× fewer cycles than stock, 1.9× fewer cycles than as written", or empty without costs.
std::string costChange(const FunctionReport &function);
/// "3 transposes avoided · 16× fewer cycles than stock, 2× fewer cycles than as written on spacemit-x60".
std::string headline(const FunctionReport &function, std::string_view cpu);
/// "Same results: 8 runs, largest error 0", "DIFFERENT results: …" or "Not checked: …".
std::string checkSentence(const Check &check);

struct OpCountRow {
  std::string op;
  int64_t before = 0;
  int64_t stock = 0;
  int64_t after = 0;
};
/// Every op name of any side: those whose count changed first, then by name.
std::vector<OpCountRow> opCountRows(const FunctionReport &function);

/// The largest rise in cycles of any function, as a percentage of the function as written; 0 if none rose.
double worstRegression(const Report &report);

} // namespace loupe
