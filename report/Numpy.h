// NumPy's `.npy` files.
#pragma once

#include "report/Arguments.h"

namespace loupe {

/// Sets the pin's `shape` and `data`, and for an array of no dimensions that holds an integer, its `integer`.
llvm::Error readNumpy(llvm::StringRef path, ArgumentPin &pin);

} // namespace loupe
