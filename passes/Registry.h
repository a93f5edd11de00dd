#pragma once

#include "passes/Transform.h"

namespace loupe::passes {

Transform cancelTransposesTransform();
Transform convolutionTransform();
Transform expandIndexTransform();
Transform foldTransposesTransform();
Transform matmulTransform();
Transform poolingTransform();
Transform vectorMathTransform();
Transform winogradTransform();
Transform zeroTripCheckTransform();

/// Lists the transforms in the order in which a run without `-t` applies them.
llvm::ArrayRef<Transform> transforms();

const Transform *findTransform(llvm::StringRef name);

/// A transform with every option settled.
struct Invocation {
  const Transform *transform = nullptr;
  Settings settings;
};

/// An error lists the valid names or values.
llvm::Expected<Invocation> resolve(const StepSpec &step, const Core &core);

/// `invocation` with `options`, which its transform declares, on top.
Invocation withOptions(Invocation invocation, llvm::ArrayRef<StepOption> options);

/// One for each choice of the transform's variant option.
std::vector<StepSpec> variantsOf(const Transform &transform);

/// Adds the dialects whose ops the transforms create.
void addMadeDialects(mlir::DialectRegistry &registry);

void registerDialects(mlir::DialectRegistry &registry);

} // namespace loupe::passes
