#pragma once

#include "analysis/layers/Layers.h"
#include "engine/document/FileVersion.h"

namespace loupe::engine {

/// A function, and the version of the file that keeps it alive.
struct FunctionVersion {
  FileVersionPtr document;
  const Function *function = nullptr;
  std::shared_ptr<const analysis::Layering> layering;

  analysis::FunctionText text() const { return {function->op, document.get()}; }
};

/// Sets the location of each op of the function, and of the symbols that it uses, to its place in the text.
/// This changes the shared IR, so call it in a child process.
void placeOps(const FunctionVersion &version);
/// The same for some ops of the function alone.
void placeOps(const FunctionVersion &version, llvm::ArrayRef<mlir::Operation *> ops);

/// Calls `placeOps`, and lowers the vector index ops, which MLIR's own passes don't know.
mlir::FunctionOpInterface prepareToCompile(const FunctionVersion &version);

} // namespace loupe::engine
