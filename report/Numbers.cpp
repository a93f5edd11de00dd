#include "report/Numbers.h"

#include <llvm/Support/FormatVariadic.h>

namespace loupe {

std::string withCommas(int64_t number) { return llvm::formatv("{0:N}", number); }

std::string signedDelta(int64_t delta) {
  return (delta > 0 ? "+" : delta < 0 ? "−" : "") + withCommas(std::abs(delta));
}

std::string counted(int64_t number, std::string_view noun) {
  return withCommas(number) + " " + std::string(noun) + (number == 1 ? "" : "s");
}

} // namespace loupe
