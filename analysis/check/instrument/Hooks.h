// The names by which compiled code and the runtime find each other.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace loupe::analysis::check::hooks {

/// `void(void **descriptors)`: calls the function, then reports each output in turn.
inline constexpr llvm::StringLiteral entry = "loupe.entry";
/// `void(int64_t rank, void *descriptor)`.
inline constexpr llvm::StringLiteral output = "loupe.output";
/// `void(int64_t fault)`: ends the run.
inline constexpr llvm::StringLiteral fail = "loupe.fail";
/// `void()`: one trip of a loop that may never end.
inline constexpr llvm::StringLiteral step = "loupe.step";
/// `int64_t()` and `float()`: what stands for undefined values in this run.
inline constexpr llvm::StringLiteral junkInteger = "loupe.junk_integer";
inline constexpr llvm::StringLiteral junkFloat = "loupe.junk_float";

/// `int64_t()`: the seed of this run's rounding noise.
inline constexpr llvm::StringLiteral noiseSeed = "loupe.noise_seed";
/// `void(int64_t)`: unless it is 0, the run now rests on a poison value.
inline constexpr llvm::StringLiteral poison = "loupe.poison";
/// `void(int64_t block)`: one of `CompiledSide::watchedBlocks` was entered.
inline constexpr llvm::StringLiteral reach = "loupe.reach";
/// `void(int64_t address)` and `void(int64_t address, int64_t fault)`: a buffer is allocated, or freed.
inline constexpr llvm::StringLiteral acquire = "loupe.acquire";
inline constexpr llvm::StringLiteral release = "loupe.release";
/// `int64_t()`: the next of the small numbers that declared functions return.
inline constexpr llvm::StringLiteral answer = "loupe.answer";
/// `void(int64_t loop)`, `void()` and `void()`: a parallel loop begins, one of its trips does, and it ends.
inline constexpr llvm::StringLiteral enterLoop = "loupe.enter_loop";
inline constexpr llvm::StringLiteral enterTrip = "loupe.enter_trip";
inline constexpr llvm::StringLiteral leaveLoop = "loupe.leave_loop";
/// `void(void *address, int64_t bytes, Access)`.
inline constexpr llvm::StringLiteral access = "loupe.access";

/// Faults from 0 up are those of `Guards::faults`.
inline constexpr int64_t divisionFault = -1;

} // namespace loupe::analysis::check::hooks
