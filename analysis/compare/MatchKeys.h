// Hashes that are equal for two ops, one on each side, that may be the same op. Many depend on the pairs so
// far.
#pragma once

#include "analysis/compare/Pairing.h"

namespace loupe::analysis {

/// Nothing for an op that can't be paired by this key, or not yet.
using MatchKey = std::optional<uint64_t>;

/// What two ops of one name must share to be paired by their operands, from the most to the least.
enum class Likeness { Identical, Permuted, SameOperands, SameFirstOperand };

/// Hashes the op's name, attributes and result types.
uint64_t signatureOf(const WrittenOp &op);
mlir::Value throughTransposes(mlir::Value value);

/// The op on the before side that stands for this one; `noOp` stands for the function.
std::optional<int> beforeIndexOf(const WrittenOps &side, int index);
MatchKey regionKey(const WrittenOps &side, int index);
/// Equal on both sides for a value that both have. Constants are known by their value alone.
MatchKey valueKey(const WrittenOps &side, mlir::Value value);
MatchKey operandsKey(const WrittenOps &side, int index, Likeness likeness, bool byOrigin);
/// A name such as `%sum` tells which op this is. A printer's `%3` or `%cst_1` does not.
MatchKey keyOfChosenName(const WrittenOps &side, int index);
/// Tells apart the many ops of one signature by what defines their operands, and how far above.
MatchKey keyOfNeighbourhood(const WrittenOps &side, int index);

} // namespace loupe::analysis
