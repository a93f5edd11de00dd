#pragma once

#include "passes/Transform.h"

namespace loupe::passes {

/// In the order in which a run without `-t` applies them.
llvm::ArrayRef<Transform> transforms();

/// A transform with every option settled.
struct Invocation {
  const Transform *transform = nullptr;
  Settings settings;
};

/// Reads `NAME[:KEY=VALUE,...]`. An error lists the valid names or values.
llvm::Expected<Invocation> parseInvocation(llvm::StringRef spec, llvm::StringRef cpu, unsigned vectorBits);

/// `NAME:KEY=VALUE` for each choice of the transform's variant option.
std::vector<std::string> variantsOf(const Transform &transform);

/// Registers every dialect and extension of MLIR, and ours.
void registerDialects(mlir::DialectRegistry &registry);

} // namespace loupe::passes
