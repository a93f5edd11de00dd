#include "analysis/benchmark/InputValues.h"

#include <llvm/ADT/APSInt.h>
#include <llvm/Support/xxhash.h>

#include <cmath>
#include <cstring>

using namespace mlir;

namespace loupe::analysis {
namespace {

const llvm::fltSemantics &semanticsOf(int64_t format) {
  return format == LoupeF16    ? APFloat::IEEEhalf()
         : format == LoupeBF16 ? APFloat::BFloat()
         : format == LoupeF32  ? APFloat::IEEEsingle()
                               : APFloat::IEEEdouble();
}

uint64_t bitsOf(APFloat number, LoupeElement element) {
  bool isInexact = false;
  if (element.format == LoupeInteger) {
    llvm::APSInt integer(64, /*isUnsigned=*/false);
    number.convertToInteger(integer, APFloat::rmTowardZero, &isInexact);
    return integer.getZExtValue();
  }
  number.convert(semanticsOf(element.format), APFloat::rmNearestTiesToEven, &isInexact);
  return number.bitcastToAPInt().getZExtValue();
}

} // namespace

Type scalarOf(Type type) {
  if (const auto shaped = dyn_cast<ShapedType>(type))
    return scalarOf(shaped.getElementType());
  const auto complex = dyn_cast<ComplexType>(type);
  return complex ? complex.getElementType() : type;
}

int64_t numbersIn(Type type) {
  const auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.getNumElements() : isa<ComplexType>(type) ? 2 : 1;
}

std::optional<LoupeElement> elementOf(Type type) {
  const auto memref = dyn_cast<MemRefType>(type);
  const Type value = memref ? memref.getElementType() : type, scalar = scalarOf(type);
  if (isa<BaseMemRefType>(value) || !scalar.isIntOrIndexOrFloat())
    return std::nullopt;
  const int64_t bits = scalar.isIndex() ? 64 : scalar.getIntOrFloatBitWidth();
  const auto bytes = static_cast<int64_t>(llvm::PowerOf2Ceil(llvm::divideCeil(bits, 8)));
  // LLVM packs narrow lanes into bits, and pads each row of a vector to a power of two.
  if (const auto vector = dyn_cast<VectorType>(value);
      vector && (vector.isScalable() || bits != 8 * bytes ||
                 (vector.getRank() > (memref ? 0 : 1) && !llvm::isPowerOf2_64(vector.getShape().back()))))
    return std::nullopt;
  if (scalar.isIntOrIndex())
    return bits <= 64 ? std::optional(LoupeElement{LoupeInteger, bits, bytes}) : std::nullopt;
  for (const LoupeFormat format : {LoupeF16, LoupeBF16, LoupeF32, LoupeF64})
    if (&cast<FloatType>(scalar).getFloatSemantics() == &semanticsOf(format))
      return LoupeElement{format, bits, bytes};
  return std::nullopt;
}

std::optional<LoupeInput> describeInput(Type type, ArrayRef<int64_t> shape, StringRef name, bool isWeight) {
  const std::optional<LoupeElement> element = elementOf(type);
  if (!element)
    return std::nullopt;
  // A list of numbers may be a variance or a divisor.
  LoupeInput input{
      .element = *element, .seed = llvm::xxh3_64bits(name), .low = 0.125, .range = 0.875, .output = -1};
  const auto sizes = llvm::filter_to_vector(shape, [](int64_t size) { return size > 1; });
  if (sizes.size() < 2)
    return input;
  // Arguments have both signs, but their sums do not cancel. A network's weights keep its values near 1.
  const double terms = static_cast<double>(llvm::product_of(sizes)) /
                       static_cast<double>(std::max(sizes.front(), sizes.back()));
  input.low = isWeight ? -2 / std::sqrt(terms) : -0.75;
  input.range = isWeight ? -2 * input.low : 1.75;
  return input;
}

std::string bytesOfPin(const ArgumentPin &pin, LoupeElement element) {
  std::string bytes;
  const auto append = [&](uint64_t bits) {
    bytes.append(reinterpret_cast<const char *>(&bits), element.bytes);
  };
  if (!pin.data) {
    if (pin.real && element.format != LoupeInteger)
      append(bitsOf(APFloat(*pin.real), element));
    return bytes;
  }
  const NumpyData &data = *pin.data;
  const int width = data.kind == 'c' ? data.width / 2 : data.width;
  for (size_t at = 0; width <= 8 && at + width <= data.bytes.size(); at += width) {
    uint64_t bits = 0;
    std::memcpy(&bits, &data.bytes[at], width);
    if (data.kind == 'f' || data.kind == 'c') {
      const LoupeFormat format = width == 2 ? LoupeF16 : width == 4 ? LoupeF32 : LoupeF64;
      append(bitsOf(APFloat(semanticsOf(format), APInt(8 * width, bits)), element));
      continue;
    }
    const int64_t integer =
        data.kind == 'i' ? llvm::SignExtend64(bits, 8 * width) : static_cast<int64_t>(bits);
    append(element.format == LoupeInteger ? integer : bitsOf(APFloat(static_cast<double>(integer)), element));
  }
  return bytes;
}

Layout layoutOf(MemRefType type, ArrayRef<int64_t> shape) {
  Layout layout;
  if (failed(type.getStridesAndOffset(layout.strides, layout.offset)))
    layout.strides.assign(shape.size(), ShapedType::kDynamic);
  layout.offset = ShapedType::isDynamic(layout.offset) ? 0 : layout.offset;
  int64_t reach = 1;
  for (auto [stride, size] : llvm::zip_equal(llvm::reverse(layout.strides), llvm::reverse(shape))) {
    stride = ShapedType::isDynamic(stride) ? reach : stride;
    reach += std::max<int64_t>(0, (size - 1) * stride);
  }
  layout.span = llvm::is_contained(shape, 0) ? 0 : layout.offset + reach;
  return layout;
}

} // namespace loupe::analysis
