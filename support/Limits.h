// Every limit of the product, each well above real use. docs/limits.md lists them.
#pragma once

#include <chrono>
#include <cstdint>

namespace loupe::limits {

inline constexpr int64_t mebibyte = int64_t{1} << 20;

inline constexpr int64_t fileBytes = 2048 * mebibyte;
inline constexpr int64_t messageBytes = 2 * fileBytes + 64 * mebibyte;
inline constexpr int64_t editorMessageBytes = 512 * mebibyte;
/// Bounds the nesting of all brackets, because MLIR's parser, verifier and printer recurse.
inline constexpr int nesting = 1000;
/// MLIR recurses once for each level of nesting and each term of an affine expression.
inline constexpr unsigned stackBytes = 256 * mebibyte;
inline constexpr int64_t addedOpsPerSite = 100'000;

inline constexpr std::chrono::seconds editTime{300};
/// Bounds one run of the user's own `opt`.
inline constexpr std::chrono::seconds toolTime{60};
inline constexpr std::chrono::seconds layoutTime{30};
inline constexpr std::chrono::seconds costTime{120};
inline constexpr std::chrono::seconds checkTime{120};
/// Bounds the compilation of one whole function, for an object or a benchmark.
inline constexpr std::chrono::seconds codeTime{900};
/// Bounds a benchmark's copy to the board and its run there, besides the time that it is told to take.
inline constexpr std::chrono::seconds boardTime{3600};

/// What one start of the user's own `opt` may print, besides 16 times its input.
inline constexpr int64_t toolOutputBytes = 256 * mebibyte;
inline constexpr int64_t workerMemory = 16'384 * mebibyte;
/// The address space that a worker takes at its start. The heap may grow past it.
inline constexpr int64_t reservedHeap = 1024 * mebibyte;
/// What a layout, cost or check process may add to the worker's memory.
inline constexpr int64_t stageMemory = 4096 * mebibyte;
/// These bound the estimates that a worker keeps between requests, and those on disk.
inline constexpr int64_t costCacheBytes = 64 * mebibyte;
inline constexpr int64_t diskCacheBytes = 512 * mebibyte;
inline constexpr std::chrono::days cacheAge{30};
/// Bounds the arguments of one run of the check, and also its results.
inline constexpr int64_t checkedBytes = 512 * mebibyte;
/// The characters and numbers that one run of the check may print.
inline constexpr int64_t printedItems = 16'000'000;

} // namespace loupe::limits
