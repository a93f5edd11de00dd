#include "report/Arguments.h"

#include "report/Numpy.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/Regex.h>

namespace loupe {

ArgumentPin::ArgumentPin(const char *spelling) : text(spelling) {
  static const llvm::Regex decimal("^-?[0-9]+([.][0-9]*)?([eE][-+]?[0-9]+)?$");
  if (text == "true" || text == "false")
    integer = text == "true";
  else if (!llvm::to_integer(text, integer.emplace(), 10))
    integer.reset();
  if (decimal.match(text))
    llvm::to_float(text, real.emplace());
  shape.emplace();
  for (const llvm::StringRef size : llvm::split(text, 'x')) {
    uint32_t extent = 0;
    if (!llvm::to_integer(size, extent, 10)) {
      shape.reset();
      break;
    }
    shape->push_back(extent);
  }
}

std::optional<int64_t> ArgumentPin::integerOfWidth(unsigned bits) const {
  return integer && (llvm::isIntN(bits, *integer) || llvm::isUIntN(bits, *integer)) ? integer : std::nullopt;
}

llvm::Error addPin(PinnedArguments &pins, llvm::StringRef assignment) {
  const auto [indexText, value] = assignment.split('=');
  ArgumentPin pin(value.str().c_str());
  if (llvm::Error error =
          value.starts_with("@") ? readNumpy(value.drop_front(), pin) : llvm::Error::success())
    return llvm::createStringError("cannot read " + value.drop_front() + ": " +
                                   llvm::toString(std::move(error)));
  unsigned index = 0;
  if (!llvm::to_integer(indexText, index, 10) || !(pin.integer || pin.real || pin.shape))
    return llvm::createStringError("bad argument '" + assignment +
                                   "'; write one as 0=100, 1=1x8x64 or 2=@input.npy");
  pins[index] = std::move(pin);
  return llvm::Error::success();
}

} // namespace loupe
