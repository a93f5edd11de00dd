// One view of every `linalg.pooling_*` op, whatever its layout and rank.
#pragma once

#include "passes/emit/Operands.h"

#include <llvm/Support/Error.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/Operation.h>

namespace loupe::passes::pooling {

/// How one dimension of the output maps to the input. Batch and channels have a window of 1.
struct Axis {
  /// Of the output. `size` and `window` may be `ShapedType::kDynamic`.
  int64_t size = 1;
  /// What the static shapes allow `size` to be at most.
  int64_t largestSize = 1;
  int64_t window = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  /// The dimension of the window operand; -1 for batch and channels.
  int windowDim = -1;

  /// The input elements from the first to the last that so many outputs and window positions read.
  int64_t span(int64_t outputs, int64_t positions) const {
    return (outputs - 1) * stride + (positions - 1) * dilation + 1;
  }
};

struct PoolingOp {
  mlir::Operation *op = nullptr;
  mlir::TypedValue<mlir::ShapedType> input, window, output;
  bool channelsFirst = false;
  /// In the order of the output's dimensions, which is also the order in which a window is folded.
  llvm::SmallVector<Axis, 5> axes;
  /// The ops of the body: the cast from the input's element type, if any, and the sum, max or min.
  mlir::Operation *cast = nullptr;
  mlir::Operation *combiner = nullptr;

  /// An error is the reason why no strategy can take the op.
  static llvm::Expected<PoolingOp> read(mlir::Operation *op);

  unsigned rank() const { return axes.size(); }
  unsigned channelDim() const { return channelsFirst ? 1 : rank() - 1; }
  unsigned widthDim() const { return channelsFirst ? rank() - 1 : rank() - 2; }
  mlir::Type inputElement() const { return input.getType().getElementType(); }
  mlir::Type outputElement() const { return output.getType().getElementType(); }
  /// Returns the width of the wider of the input's and the output's element types.
  int64_t elementBits() const;
  bool onTensors() const { return op->getNumResults() == 1; }
  bool isStatic() const;
  std::optional<int64_t> windowElements() const;
};

bool isPooling(mlir::Operation *op);

} // namespace loupe::passes::pooling
