#include "analysis/check/execute/Array.h"

#include "report/Numpy.h"

#include <llvm/Support/FormatVariadic.h>
#include <mlir/Dialect/Utils/IndexingUtils.h>

#include <array>
#include <bit>
#include <charconv>
#include <cmath>

namespace loupe::analysis::check {

static_assert(std::endian::native == std::endian::little && sizeof(void *) == sizeof(int64_t));

uint64_t Array::bitsAt(int64_t index) const {
  uint64_t bits = 0;
  copyElement(&bits, bytes.data() + index * element.bytes(), element.bytes());
  return bits & llvm::maskTrailingOnes<uint64_t>(element.bits);
}

void Array::setBits(int64_t index, uint64_t bits) {
  bits &= llvm::maskTrailingOnes<uint64_t>(element.bits);
  copyElement(bytes.data() + index * element.bytes(), &bits, element.bytes());
}

double Array::floatAt(int64_t index) const {
  const uint64_t bits = bitsAt(index);
  switch (element.format) {
  case Element::F16:
    return std::bit_cast<_Float16>(static_cast<uint16_t>(bits));
  case Element::BF16:
    return std::bit_cast<float>(static_cast<uint32_t>(bits << 16));
  case Element::F32:
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  default:
    return std::bit_cast<double>(bits);
  }
}

std::string Array::textAt(int64_t index) const {
  if (element.bits == 1)
    return bitsAt(index) ? "true" : "false";
  if (!element.isFloat())
    return std::to_string(llvm::SignExtend64(bitsAt(index), element.bits));
  const double value = floatAt(index);
  if (std::isnan(value))
    return "NaN";
  std::array<char, 32> text{};
  if (element.format == Element::F64)
    return {text.data(), std::to_chars(text.begin(), text.end(), value).ptr};
  return {text.data(), std::to_chars(text.begin(), text.end(), static_cast<float>(value)).ptr};
}

std::string Array::placeOf(int64_t index) const {
  const char *part = element.parts == 1 ? "" : index % 2 ? " (imaginary part)" : " (real part)";
  if (shape.empty())
    return part;
  const auto place = mlir::delinearize(index / element.parts, mlir::computeStrides(shape));
  return llvm::formatv(" at [{0}]{1}", llvm::make_range(place.begin(), place.end()), part);
}

std::string Array::asNumpy() const {
  Array saved{element.format == Element::BF16 ? Element{Element::F32, 32} : element};
  if (!element.isFloat() && element.bits > 1)
    saved.element.bits = 8 * element.bytes();
  for (int64_t index = 0; index < size(); ++index)
    element.isFloat() ? saved.appendFloat(floatAt(index))
                      : saved.appendBits(llvm::SignExtend64(bitsAt(index), element.bits));
  const char kind = element.parts == 2 ? 'c' : element.isFloat() ? 'f' : element.bits == 1 ? 'b' : 'i';
  return writeNumpy(shape, {kind, static_cast<int>(saved.element.stride()), std::move(saved.bytes)});
}

void Array::appendBits(uint64_t bits) {
  bits &= llvm::maskTrailingOnes<uint64_t>(element.bits);
  bytes.append(reinterpret_cast<const char *>(&bits), element.bytes());
}

void Array::appendFloat(double value) {
  switch (element.format) {
  case Element::F16:
    return appendBits(std::bit_cast<uint16_t>(static_cast<_Float16>(value)));
  case Element::BF16:
    return appendBits(roundToBFloat(static_cast<float>(value)));
  case Element::F32:
    return appendBits(std::bit_cast<uint32_t>(static_cast<float>(value)));
  default:
    return appendBits(std::bit_cast<uint64_t>(value));
  }
}

std::string shapeText(llvm::ArrayRef<int64_t> shape) {
  return shape.empty() ? "a scalar" : llvm::formatv("{0:$[x]}", llvm::iterator_range(shape)).str();
}

int64_t elementCount(llvm::ArrayRef<int64_t> shape) {
  uint64_t count = 1;
  for (const int64_t size : shape)
    count = llvm::SaturatingMultiply<uint64_t>(count, size);
  return static_cast<int64_t>(std::min(count, uint64_t{1} << 48));
}

uint16_t roundToBFloat(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  if (std::isnan(value))
    return (bits >> 16) | 0x40;
  // To nearest, ties to even.
  return (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16;
}

} // namespace loupe::analysis::check
