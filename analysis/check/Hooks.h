// The names by which compiled code and the runtime find each other.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace loupe::analysis::check::hooks {

/// `void(void **descriptors)`: calls the function, then reports each output in turn.
inline constexpr llvm::StringLiteral entry = "loupe.entry";
/// `void(int64_t rank, void *descriptor)`.
inline constexpr llvm::StringLiteral output = "loupe.output";
/// `void(void *elements)`, for an output whose shape is known beforehand.
inline constexpr llvm::StringLiteral outputAt = "loupe.output_at";
/// `void(int64_t fault)`: ends the run.
inline constexpr llvm::StringLiteral fail = "loupe.fail";
/// `void()`: one trip of a loop that may never end.
inline constexpr llvm::StringLiteral step = "loupe.step";
/// `int64_t()` and `float()`: what stands for undefined values in this run.
inline constexpr llvm::StringLiteral junkInteger = "loupe.junk_integer";
inline constexpr llvm::StringLiteral junkFloat = "loupe.junk_float";

/// Faults from 0 up are those of `Guards::faults`.
inline constexpr int64_t divisionFault = -1;

} // namespace loupe::analysis::check::hooks
