#include "engine/steps/MarkRewrite.h"

#include "analysis/layers/DescribeLayer.h"
#include "analysis/layers/LayerMarks.h"
#include "analysis/layers/Layers.h"

#include <mlir/Interfaces/DestinationStyleOpInterface.h>

namespace loupe::engine {

using namespace mlir;

void markRewrite(const Draft &draft, const FileVersion &version, Operation *site) {
  if (!isa<FunctionOpInterface>(site->getParentOp()) || !isa<DestinationStyleOpInterface>(site) ||
      site->getNumRegions() == 0 || draft.copyOf(site))
    return;
  Operation *next = site->getNextNode();
  while (next && !draft.copyOf(next))
    next = next->getNextNode();
  SmallVector<Operation *> ops;
  for (Operation *op = next ? draft.copyOf(next)->getPrevNode() : nullptr; op && draft.sourceOf(op) == site;
       op = op->getPrevNode())
    // A pass may fold the arithmetic on a size away, and the mark with it.
    if (!analysis::isSupport(op) && (op->getNumResults() == 0 || !op->getResult(0).getType().isIntOrIndex()))
      ops.push_back(op);
  if (llvm::none_of(ops, [](Operation *op) { return op->getNumRegions() > 0; }))
    return;
  std::ranges::reverse(ops);
  Layer layer;
  analysis::describeLayer(layer, site, version);
  // The new ops have the site's `loc`, but not its result's name.
  layer.label = analysis::resultLabelOf(site, version);
  analysis::markLayer(ops, layer);
}

} // namespace loupe::engine
