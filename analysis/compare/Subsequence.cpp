#include "analysis/compare/Subsequence.h"

#include <algorithm>
#include <unordered_map>

namespace loupe::analysis {
namespace {

using Keys = llvm::ArrayRef<uint64_t>;
using Positions = std::vector<std::pair<int, int>>;

constexpr int maxExactEdits = 400;
constexpr int maxSplitDepth = 6;

/// Myers's algorithm. Nothing if the lists are more than `maxExactEdits` apart.
std::optional<Positions> exactSubsequence(Keys left, Keys right) {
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
  for (int edits = 0; edits <= maxExactEdits; ++edits) {
    reach.emplace_back(edits + 1);
    for (int removals = 0; removals <= edits; ++removals) {
      int x = runStart(edits, removals);
      int y = x + edits - 2 * removals;
      for (; x < leftSize && y < rightSize && left[x] == right[y]; ++x)
        ++y;
      reach[edits][removals] = x;
      if (x >= leftSize && y >= rightSize)
        return traceBack(edits, removals);
    }
  }
  return std::nullopt;
}

/// Pairs the keys that occur once in each list or, with no such key, each key's occurrences in turn.
Positions anchorCandidates(Keys left, Keys right) {
  struct Occurrences {
    llvm::SmallVector<int, 1> inRight;
    size_t inLeft = 0;
  };
  std::unordered_map<uint64_t, Occurrences> byKey(right.size());
  for (size_t y = 0; y < right.size(); ++y)
    byKey[right[y]].inRight.push_back(static_cast<int>(y));
  Positions inTurn;
  for (size_t x = 0; x < left.size(); ++x)
    if (auto found = byKey.find(left[x]); found != byKey.end())
      if (const size_t turn = found->second.inLeft++; turn < found->second.inRight.size())
        inTurn.emplace_back(x, found->second.inRight[turn]);
  Positions unique;
  for (const auto &[x, y] : inTurn)
    if (const Occurrences &found = byKey[left[x]]; found.inLeft == 1 && found.inRight.size() == 1)
      unique.emplace_back(x, y);
  return unique.empty() ? inTurn : unique;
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

Positions subsequenceAtDepth(Keys left, Keys right, int depth) {
  if (left.empty() || right.empty())
    return {};
  if (std::optional<Positions> exact = exactSubsequence(left, right))
    return *exact;
  Positions anchors = longestRisingRun(anchorCandidates(left, right));
  if (anchors.empty() || depth == maxSplitDepth)
    return anchors;

  Positions common;
  int leftBegin = 0;
  int rightBegin = 0;
  anchors.emplace_back(left.size(), right.size());
  for (const auto &[leftEnd, rightEnd] : anchors) {
    for (const auto &[x, y] : subsequenceAtDepth(left.slice(leftBegin, leftEnd - leftBegin),
                                                 right.slice(rightBegin, rightEnd - rightBegin), depth + 1))
      common.emplace_back(leftBegin + x, rightBegin + y);
    common.emplace_back(leftEnd, rightEnd);
    leftBegin = leftEnd + 1;
    rightBegin = rightEnd + 1;
  }
  common.pop_back();
  return common;
}

} // namespace

Positions commonSubsequence(Keys left, Keys right) { return subsequenceAtDepth(left, right, 0); }

} // namespace loupe::analysis
