// The filter transform of constant weights, done once.
#pragma once

#include "passes/nest/Weights.h"
#include "passes/winograd/Convolution.h"

namespace loupe::passes::winograd {

/// The filter's points, in a resource that is named by its contents. An error says why there are none.
llvm::Expected<mlir::TypedAttr> foldFilter(const Convolution &convolution, const WinogradPlan &plan,
                                           const WeightFolder &weights);

} // namespace loupe::passes::winograd
