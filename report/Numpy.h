// NumPy's `.npy` files.
#pragma once

#include "report/Arguments.h"

#include <llvm/ADT/ArrayRef.h>

namespace loupe {

/// Sets the pin's `shape` and `data`, and for an array of no dimensions that holds an integer, its `integer`.
llvm::Error readNumpy(llvm::StringRef path, ArgumentPin &pin);

/// The bytes of a file that holds this array.
std::string writeNumpy(llvm::ArrayRef<int64_t> shape, const NumpyData &data);

} // namespace loupe
