// `--function` with a pass. The pass sees the whole module, and then all that it did elsewhere is taken back.
#pragma once

#include "engine/edit/Draft.h"

namespace loupe::engine {

/// Leaves changed only the `selected` functions of the draft's part, the globals that nothing else uses, and
/// the new symbols that those need.
void restrictToFunctions(Draft &draft, llvm::ArrayRef<mlir::Operation *> selected);

} // namespace loupe::engine
