#include "engine/document/FunctionVersion.h"

#include "analysis/lowering/Extract.h"
#include "passes/vector-index/VectorIndex.h"

namespace loupe::engine {

using namespace mlir;

void placeOps(const FunctionVersion &version) {
  placeOps(version, analysis::symbolsUsedBy({version.function->op}));
}

void placeOps(const FunctionVersion &version, ArrayRef<Operation *> ops) {
  for (Operation *top : ops)
    top->walk<WalkOrder::PreOrder>([&](Operation *op) {
      const std::optional<Range> range = version.document->rangeOf(op);
      op->setLoc(range ? FileLineColLoc::get(op->getContext(), "input", range->line, range->column)
                       : op->getParentOp()->getLoc());
    });
}

FunctionOpInterface prepareToCompile(const FunctionVersion &version) {
  placeOps(version);
  llvm::for_each(analysis::symbolsUsedBy({version.function->op}), vector_index::lowerLaneByLane);
  return version.function->op;
}

} // namespace loupe::engine
