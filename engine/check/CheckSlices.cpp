#include "engine/check/CheckSlices.h"

#include "analysis/layers/Slices.h"
#include "passes/vector-index/VectorIndex.h"
#include "support/text/Numbers.h"

namespace loupe::engine {

using namespace mlir;

Check checkAlone(const FunctionVersion &before, const FunctionVersion &after,
                 analysis::CheckSettings settings) {
  placeOps(before);
  placeOps(after);
  llvm::Expected<std::vector<analysis::Slice>> slices =
      analysis::slicesOf(before.function->op, after.function->op);
  if (!slices || slices->empty())
    return {Verdict::Unchecked, llvm::toString(slices.takeError())};
  // They are the function's, and a slice has its own.
  settings.arguments.clear();
  Check check;
  for (analysis::Slice &slice : *slices) {
    std::array<func::FuncOp, 2> sides;
    for (const auto &[side, version, function] :
         llvm::zip_equal(slice.sides, std::array{&before, &after}, sides)) {
      // Beside its function, it finds the same symbols.
      function = side.release();
      SymbolTable(version->function->op->getParentOp()).insert(function);
      vector_index::lowerLaneByLane(function);
    }
    check = analysis::checkSame(sides[0], sides[1], settings);
    if (check.verdict == Verdict::Different && slice.mayRelyOnContext)
      return {};
    if (const auto place = dyn_cast<FileLineColLoc>(slice.subject->getLoc());
        place && check.verdict == Verdict::Different)
      check.line = place.getLine();
    if (check.verdict != Verdict::Same)
      return check;
  }
  if (slices->size() > 1)
    check.detail = counted(std::ssize(*slices), "piece") + ", the last with " + check.detail;
  return check;
}

} // namespace loupe::engine
