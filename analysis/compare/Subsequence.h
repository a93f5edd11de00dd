// A long common subsequence of two lists of hashes, for lines and for ops.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <vector>

namespace loupe::analysis {

/// Pairs of positions with equal keys, rising in both lists. It is the longest such list where the two
/// differ in a few hundred places, and otherwise a good one found in near-linear time.
std::vector<std::pair<int, int>> commonSubsequence(llvm::ArrayRef<uint64_t> left,
                                                   llvm::ArrayRef<uint64_t> right);

} // namespace loupe::analysis
