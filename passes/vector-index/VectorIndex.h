// `affine.delinearize_index` and `affine.linearize_index` on vectors, which MLIR 22 can't parse. Just those
// ops get the name of our own dialect before parsing. Delete this folder with MLIR 23.
#pragma once

#include <string>
#include <string_view>

namespace mlir {
class Operation;
} // namespace mlir

namespace loupe::vector_index {

/// As long as `affine`, so that every position holds.
inline constexpr std::string_view dialectName = "affvec";

/// Renames the vector forms in place. Linear in the text, and quick where there are none.
void swapIn(std::string &text);

/// Spells our ops as the user does, in printed IR, an op name or a message.
std::string swapOut(std::string text);

/// Replaces each of our ops under `root` by MLIR's scalar op on each lane, for cost and check.
void lowerLaneByLane(mlir::Operation *root);

} // namespace loupe::vector_index
