#include "analysis/compare/Subsequence.h"

#include <llvm/ADT/DenseMap.h>

#include <algorithm>

namespace loupe::analysis {
namespace {

using Keys = llvm::ArrayRef<uint64_t>;
using Positions = std::vector<std::pair<int, int>>;

constexpr int maxExactEdits = 400;

struct Progress {
  Positions common;
  int leftEnd = 0;
  int rightEnd = 0;
};

/// Myers's algorithm, as far into the lists as `maxExactEdits` edits get.
Progress advanceExactly(Keys left, Keys right) {
  const int leftSize = static_cast<int>(left.size());
  const int rightSize = static_cast<int>(right.size());
  // reach[edits][removals] is how far into `left` that many edits get.
  std::vector<std::vector<int>> reach;
  const auto endsInRemoval = [&](int edits, int removals) {
    return removals == edits ||
           (removals > 0 && reach[edits - 1][removals - 1] >= reach[edits - 1][removals]);
  };
  const auto runStart = [&](int edits, int removals) {
    if (edits == 0)
      return 0;
    return endsInRemoval(edits, removals) ? reach[edits - 1][removals - 1] + 1 : reach[edits - 1][removals];
  };
  const auto traceBack = [&](int edits, int removals) {
    Positions common;
    for (; edits >= 0; --edits) {
      for (int x = reach[edits][removals] - 1; x >= runStart(edits, removals); --x)
        common.emplace_back(x, x + edits - 2 * removals);
      if (endsInRemoval(edits, removals))
        --removals;
    }
    std::ranges::reverse(common);
    return common;
  };
  Progress furthest;
  std::pair furthestPath(0, 0);
  for (int edits = 0; edits <= maxExactEdits; ++edits) {
    reach.emplace_back(edits + 1);
    for (int removals = 0; removals <= edits; ++removals) {
      int x = runStart(edits, removals);
      int y = x + edits - 2 * removals;
      for (; x < leftSize && y < rightSize && left[x] == right[y]; ++x)
        ++y;
      reach[edits][removals] = x;
      if (x >= leftSize && y >= rightSize)
        return {traceBack(edits, removals), leftSize, rightSize};
      x = std::min(x, leftSize);
      y = std::min(y, rightSize);
      if (x + y > furthest.leftEnd + furthest.rightEnd) {
        furthest = {{}, x, y};
        furthestPath = {edits, removals};
      }
    }
  }
  furthest.common = std::apply(traceBack, furthestPath);
  return furthest;
}

Positions keysThatOccurOnceInEach(Keys left, Keys right) {
  struct Occurrences {
    int inLeft = 0;
    int inRight = 0;
    int lastInRight = 0;
  };
  llvm::DenseMap<llvm::hash_code, Occurrences> byKey(right.size());
  for (uint64_t key : left)
    ++byKey[key].inLeft;
  for (size_t y = 0; y < right.size(); ++y) {
    Occurrences &found = byKey[right[y]];
    ++found.inRight;
    found.lastInRight = static_cast<int>(y);
  }
  Positions unique;
  for (size_t x = 0; x < left.size(); ++x)
    if (const Occurrences &found = byKey[left[x]]; found.inLeft == 1 && found.inRight == 1)
      unique.emplace_back(x, found.lastInRight);
  return unique;
}

Positions longestRisingRun(const Positions &candidates) {
  std::vector<int> lastOfLength;
  std::vector<int> previous;
  for (const auto &[x, y] : candidates) {
    const auto place =
        std::ranges::lower_bound(lastOfLength, y, {}, [&](int index) { return candidates[index].second; });
    const int index = static_cast<int>(previous.size());
    previous.push_back(place == lastOfLength.begin() ? -1 : place[-1]);
    if (place == lastOfLength.end())
      lastOfLength.push_back(index);
    else
      *place = index;
  }
  Positions run;
  for (int index = lastOfLength.empty() ? -1 : lastOfLength.back(); index >= 0; index = previous[index])
    run.push_back(candidates[index]);
  std::ranges::reverse(run);
  return run;
}

} // namespace

Positions commonSubsequence(Keys left, Keys right) {
  if (Progress whole = advanceExactly(left, right);
      whole.leftEnd == std::ssize(left) && whole.rightEnd == std::ssize(right))
    return std::move(whole.common);

  // Unique keys hold the two lists together across edits too long for Myers's algorithm.
  Positions anchors = longestRisingRun(keysThatOccurOnceInEach(left, right));
  anchors.emplace_back(left.size(), right.size());
  Positions common;
  int x = 0;
  int y = 0;
  for (const auto &[leftEnd, rightEnd] : anchors) {
    while (x < leftEnd && y < rightEnd) {
      const Progress part = advanceExactly(left.slice(x, leftEnd - x), right.slice(y, rightEnd - y));
      for (const auto &[partX, partY] : part.common)
        common.emplace_back(x + partX, y + partY);
      x += part.leftEnd;
      y += part.rightEnd;
    }
    common.emplace_back(leftEnd, rightEnd);
    x = leftEnd + 1;
    y = rightEnd + 1;
  }
  common.pop_back();
  return common;
}

} // namespace loupe::analysis
