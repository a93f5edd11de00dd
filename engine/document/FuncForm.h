// Cost, check and graphs work on functions that MLIR knows. Code may also stand in an op of an unknown
// dialect, such as `util.func`, or outside any function. A part's func form is a copy in which all that is
// `func.func`. Rewrites change the part itself, and never the copy.
#pragma once

#include "engine/document/Part.h"

namespace loupe::engine {

/// Does nothing where the part needs none. Each op of the copy gets the place and origin of its original.
void addFuncForm(Part &part);

} // namespace loupe::engine
