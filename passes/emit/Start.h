// What an op's `outs` holds before it adds to it. Where that is one value all over, it need not be read.
#pragma once

#include "passes/emit/Emitter.h"

namespace loupe::passes {

class Start {
public:
  /// For code that writes every element.
  explicit Start(mlir::Value outs);
  /// For code that overwrites `destination`.
  Start(mlir::Value destination, mlir::TypedAttr element) : destination(destination), element(element) {}

  /// As a scalar or a vector of this type; null where `outs` has to be read.
  mlir::Value uniform(Emitter &emitter, mlir::Type type) const;
  /// It is known to be a float that is no NaN.
  bool isNumber() const;
  /// After the op is replaced. Ends its sentence, and erases a fill that nothing needs any more.
  std::string finish(mlir::RewriterBase &rewriter) const;

  /// What to write into: `outs`, or what its fill wrote into.
  mlir::Value destination;

private:
  mlir::Operation *bypassedFill = nullptr;
  mlir::Attribute element;
  mlir::Value scalar;
};

} // namespace loupe::passes
