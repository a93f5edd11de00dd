// What a function takes and gives, in the terms that the check can draw and compare.
#pragma once

#include "analysis/check/execute/Array.h"

#include <llvm/Support/Error.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

#include <optional>
#include <vector>

namespace loupe::analysis::check {

struct Parameter {
  mlir::Type type;
  Element element;
  /// These three may hold `ShapedType::kDynamic`. No strides means row-major.
  Sizes shape;
  Sizes strides;
  int64_t offset = 0;
  /// An `index` that reaches an affine op or a loop's bounds. Those are taken not to overflow.
  bool isSize = false;
};

struct Signature {
  std::vector<Parameter> arguments;
  std::vector<Parameter> results;
};

std::optional<Element> elementOf(mlir::Type scalarType);

/// The signature of `before`, if `after` can be called and compared in the same way.
llvm::Expected<Signature> sharedSignature(mlir::FunctionOpInterface before, mlir::FunctionOpInterface after);

} // namespace loupe::analysis::check
