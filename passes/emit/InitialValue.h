// The initial contents of an op's `outs`. If they are a splat, `outs` need not be read.
#pragma once

#include "passes/emit/Emitter.h"

namespace loupe::passes {

class InitialValue {
public:
  /// For code that writes every element.
  explicit InitialValue(mlir::Value outs);
  /// For code that overwrites `destination`.
  InitialValue(mlir::Value destination, mlir::TypedAttr element)
      : destination(destination), element(element) {}

  /// As a scalar or a vector of this type; null where `outs` has to be read.
  mlir::Value uniform(Emitter &emitter, mlir::Type type) const;
  /// Whether the value is known to be a float other than NaN.
  bool isNumber() const;
  /// Call this after replacing the op. It erases an unused fill, and returns the end of the op's sentence.
  std::string finish(mlir::RewriterBase &rewriter) const;

  /// What to write into: `outs`, or what its fill wrote into.
  mlir::Value destination;

private:
  mlir::Operation *bypassedFill = nullptr;
  mlir::Attribute element;
  mlir::Value scalar;
};

} // namespace loupe::passes
