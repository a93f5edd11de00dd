#include "support/text/Numbers.h"

#include <llvm/Support/FormatVariadic.h>

#include <cmath>

namespace loupe {

std::string withCommas(int64_t number) { return llvm::formatv("{0:N}", number); }

std::string signedDelta(int64_t delta) {
  return (delta > 0 ? "+" : delta < 0 ? "−" : "") + withCommas(std::abs(delta));
}

std::string counted(int64_t number, std::string_view noun) {
  return withCommas(number) + " " + std::string(noun) + (number == 1 ? "" : "s");
}

std::string amountChange(int64_t before, int64_t after) {
  if (before == after)
    return "No change";
  const std::string direction = after < before ? " fewer" : " more";
  const auto [low, high] = std::minmax(before, after);
  if (low == 0)
    return withCommas(high) + direction;
  const double ratio = static_cast<double>(high) / static_cast<double>(low);
  if (ratio >= 9.95)
    return withCommas(std::llround(ratio)) + "×" + direction;
  if (ratio >= 1.5)
    return llvm::formatv("{0:F1}×", ratio).str() + direction;
  const double percent = 100.0 * static_cast<double>(high - low) / static_cast<double>(before);
  return (percent < 1 ? "under 1" : withCommas(std::llround(percent))) + "%" + direction;
}

std::string cycleChange(int64_t before, int64_t after) {
  return (before == after ? "the same" : amountChange(before, after)) + " cycles";
}

} // namespace loupe
