// Lays out a dataflow graph. The geometry is the same on every machine.
#pragma once

#include "report/Dataflow.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

namespace loupe::viz {

/// Folds, then lays out with libgvc, which may crash, can't be interrupted and can't be shared by threads.
llvm::Expected<Graph> layOut(const Dataflow &flow, llvm::ArrayRef<std::string> openGroups,
                             bool withInsides = false);

/// Initializes libgvc once, so that processes forked afterwards need not.
void warmUpLayout();

} // namespace loupe::viz
