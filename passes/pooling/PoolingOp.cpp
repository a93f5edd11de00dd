#include "passes/pooling/PoolingOp.h"

#include <llvm/Support/FormatVariadic.h>
#include <mlir/Dialect/Arith/IR/Arith.h>

using namespace mlir;

namespace loupe::passes::pooling {
namespace {

/// Keeps products of sizes, strides and dilations far from overflow.
constexpr int64_t largestStep = int64_t{1} << 24;

/// The generic form can give a named op any body.
bool readBody(PoolingOp &pooling) {
  Block &body = pooling.op->getRegion(0).front();
  Operation *combiner = body.getTerminator()->getOperand(0).getDefiningOp();
  if (!isa_and_present<arith::AddFOp, arith::AddIOp, arith::MaximumFOp, arith::MinimumFOp, arith::MaxSIOp,
                       arith::MinSIOp, arith::MaxUIOp, arith::MinUIOp>(combiner) ||
      combiner->getOperand(0) != body.getArgument(2))
    return false;
  pooling.combiner = combiner;
  Value element = combiner->getOperand(1);
  if (Operation *cast = element.getDefiningOp()) {
    if (!isPlainCast(cast))
      return false;
    pooling.cast = cast;
    element = cast->getOperand(0);
  }
  return element == body.getArgument(0) && body.getOperations().size() == (pooling.cast ? 3U : 2U);
}

int64_t stepOf(Operation *op, StringRef name, int windowDim) {
  auto steps = op->getAttrOfType<DenseIntElementsAttr>(name);
  return steps ? steps.getValues<APInt>()[windowDim].getSExtValue() : 1;
}

} // namespace

bool isPooling(Operation *op) {
  return op->isRegistered() && op->getName().getStringRef().starts_with("linalg.pooling_");
}

llvm::Expected<PoolingOp> PoolingOp::read(Operation *op) {
  for (Type type : op->getOperandTypes())
    if (llvm::Error error = checkOperand(type, op->getNumResults() == 1))
      return error;
  const auto operand = [&](unsigned index) {
    return llvm::cast<TypedValue<ShapedType>>(op->getOperand(index));
  };
  PoolingOp pooling{op, operand(0), operand(1), operand(2),
                    op->getName().getStringRef().starts_with("linalg.pooling_nc")};
  for (Type element : {pooling.inputElement(), pooling.outputElement()})
    if (llvm::Error error = checkElement(element))
      return error;
  if (!readBody(pooling))
    return llvm::createStringError("its body is not a plain sum, maximum or minimum");

  const int firstSpatial = pooling.channelsFirst ? 2 : 1;
  for (auto [dim, size] : llvm::enumerate(pooling.output.getType().getShape())) {
    Axis axis{size, ShapedType::isStatic(size) ? size : std::numeric_limits<int64_t>::max()};
    const int windowDim = static_cast<int>(dim) - firstSpatial;
    if (windowDim >= 0 && windowDim < pooling.window.getType().getRank()) {
      axis.windowDim = windowDim;
      axis.window = pooling.window.getType().getDimSize(windowDim);
      axis.stride = stepOf(op, "strides", windowDim);
      axis.dilation = stepOf(op, "dilations", windowDim);
    }
    if (std::min(axis.stride, axis.dilation) < 1 || std::max(axis.stride, axis.dilation) > largestStep)
      return llvm::createStringError(
          llvm::formatv("strides and dilations must be from 1 to {0}", largestStep));
    if (const int64_t available = pooling.input.getType().getDimSize(dim); ShapedType::isStatic(available)) {
      const int64_t first = axis.span(1, std::max<int64_t>(axis.window, 1));
      axis.largestSize = std::min(axis.largestSize, (available - first) / axis.stride + 1);
      if (available < first || axis.largestSize < size)
        return llvm::createStringError("its windows reach past the end of the input");
    }
    pooling.axes.push_back(axis);
  }
  return pooling;
}

int64_t PoolingOp::elementBits() const { return std::max(bitsOf(inputElement()), bitsOf(outputElement())); }

std::optional<int64_t> PoolingOp::windowElements() const {
  return window.getType().hasStaticShape() ? std::optional(window.getType().getNumElements()) : std::nullopt;
}

bool PoolingOp::isStatic() const {
  return input.getType().hasStaticShape() && window.getType().hasStaticShape() &&
         output.getType().hasStaticShape();
}

} // namespace loupe::passes::pooling
