// The cost of a function on an RVV core, from real code generation and LLVM's MCA.
#pragma once

#include "analysis/codegen/Compile.h"
#include "cores/Cores.h"
#include "report/Arguments.h"
#include "report/Cost.h"

#include <llvm/Support/Error.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

namespace loupe::analysis {

/// For a layer: the rest of its function, which runs between one call and the next.
struct Surroundings {
  int64_t bytes = 0;
  /// `argumentBit` of each argument that the layers before have just written.
  uint32_t freshArguments = 0;
};

struct CostOptions {
  cost::FirstPasses firstPasses;
  /// This is the value of any size that no op constrains. All sides of a comparison get the same.
  int64_t assumedSize = assumedCount;
  Surroundings surroundings;
};

/// One call of `function`, with the symbols that it uses. Each op's location is a `FileLineColLoc` of its
/// place in the text. LLVM may crash or hang, so call this in a child process.
///
/// `original` is the first side of a comparison. Its ops decide which arguments and sizes are assumed, so
/// that all sides assume the same. By default it is `function`.
llvm::Expected<Cost> estimateCost(mlir::FunctionOpInterface function, const Core &core,
                                  const PinnedArguments &arguments, mlir::FunctionOpInterface original = {},
                                  const CostOptions &options = {});

namespace cost {
/// The second half of `estimateCost`, for a test that also runs the code.
llvm::Expected<Cost> measure(CompiledFunction compiled, llvm::ArrayRef<AssumedArgument> arguments,
                             llvm::TargetMachine &target, const Core &core, Surroundings surroundings = {});
} // namespace cost

} // namespace loupe::analysis
