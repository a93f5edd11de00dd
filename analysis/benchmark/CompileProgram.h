// Compiles one side of a function for a benchmark: the code of its object, its inputs, and the description
// that runtime/Program.h defines.
#pragma once

#include "analysis/cost/Estimate.h"
#include "analysis/layers/Layers.h"

namespace loupe::analysis {

struct BenchmarkProgram {
  std::string function;
  /// It tells apart functions of one name.
  int functionNumber = 0;
  std::string side;
  std::string key;
  /// The layers that it times, and their keys. Several need `markLayers`.
  llvm::ArrayRef<Layer> layers;
  llvm::ArrayRef<std::string> layerKeys;
  /// As in `Request`.
  std::optional<double> tolerance;
  double seconds = 0;
};

/// Makes each layer start with a call that tells the runtime. This changes the function and its module.
void markLayers(mlir::FunctionOpInterface function, const Layering &layering);

/// Returns an object. The other parameters are those of `estimateCost`, so the code gets the sizes and the
/// integers that it is estimated with. LLVM may crash or hang, so call this in a child process.
llvm::Expected<EmittedCode> compileProgram(const BenchmarkProgram &program,
                                           mlir::FunctionOpInterface function, const Core &core,
                                           const PinnedArguments &pins, mlir::FunctionOpInterface original,
                                           const CostOptions &options);

} // namespace loupe::analysis
