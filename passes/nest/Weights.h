// Constant operands, and the resources that they are folded into.
#pragma once

#include "passes/Transform.h"

namespace loupe::passes {

OptionInfo foldWeightsOption();
inline const StepOption foldingWeights = {"fold-weights", "true"};
bool canFoldWeights(const Transform &transform);

/// Whether the tensor is a constant, or a reshaped one, with more than one value.
bool isWeight(mlir::Value tensor);
/// Whether an operand is a weight, or a transposed one.
bool takesWeight(mlir::Operation *op);

/// Makes resources from weights. The engine writes those that the new ops use into the file.
class WeightFolder {
public:
  explicit WeightFolder(const Settings &settings) : settings(settings) {}

  bool isAsked() const { return settings.flag(foldingWeights.key); }
  /// Why a resource of this many bytes can't be made from the tensor.
  Refusal refuse(mlir::Value tensor, int64_t bytes) const;

  /// `fill` gets the row-major elements of `tensor`, and the zeroed bytes of the result. A splat has one.
  using Fill = llvm::function_ref<void(llvm::ArrayRef<char> from, llvm::MutableArrayRef<char> to)>;
  mlir::TypedAttr fold(mlir::Value tensor, mlir::RankedTensorType type, llvm::StringRef prefix,
                       Fill fill) const;

private:
  const Settings &settings;
};

} // namespace loupe::passes
