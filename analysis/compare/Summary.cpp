// A comparison's figures and its line diff.
#include "analysis/compare/Compare.h"
#include "analysis/compare/Pairing.h"
#include "analysis/compare/Subsequence.h"
#include "report/Phrases.h"
#include "report/Shorten.h"

#include <llvm/Support/xxhash.h>

namespace loupe::analysis {
namespace {

constexpr int wholeDiffLines = 2000;
constexpr int contextLines = 3;
constexpr size_t maxDiffLines = 20'000;
constexpr size_t maxDiffLineBytes = 400;

struct FunctionLines {
  explicit FunctionLines(FunctionText text) : index(text.source->lines()) {
    const Range range = text.source->rangeOf(text.function).value_or(Range{.line = 1});
    first = range.line;
    for (int line = first; line <= range.endLine; ++line)
      hashes.push_back(llvm::xxh3_64bits(index.textOf(line)));
  }

  int size() const { return static_cast<int>(hashes.size()); }
  std::string textAt(int position) const {
    return shortened(index.textOf(first + position), maxDiffLineBytes);
  }

  const LineIndex &index;
  int first = 0;
  std::vector<uint64_t> hashes;
};

std::vector<DiffLine> diffLines(const FunctionLines &before, const FunctionLines &after) {
  const bool whole = std::max(before.size(), after.size()) <= wholeDiffLines;
  const std::vector<std::pair<int, int>> same = commonSubsequence(before.hashes, after.hashes);
  std::vector<DiffLine> diff;
  int x = 0;
  int y = 0;
  int64_t pastLimit = 0;
  const auto take = [&](DiffKind kind) {
    const bool onBefore = kind != DiffKind::Added;
    const bool onAfter = kind != DiffKind::Removed;
    if (diff.size() < maxDiffLines)
      diff.push_back({kind, onBefore ? before.first + x : 0, onAfter ? after.first + y : 0,
                      onAfter ? after.textAt(y) : before.textAt(x)});
    else
      ++pastLimit;
    x += onBefore;
    y += onAfter;
  };
  const auto skip = [&](int count) {
    if (diff.size() < maxDiffLines)
      diff.push_back({DiffKind::Skipped, 0, 0, counted(count, "unchanged line")});
    else
      pastLimit += count;
    x += count;
    y += count;
  };
  const auto takeChangesUpTo = [&](int beforeEnd, int afterEnd) {
    while (x < beforeEnd)
      take(DiffKind::Removed);
    while (y < afterEnd)
      take(DiffKind::Added);
  };

  for (size_t next = 0; next < same.size();) {
    takeChangesUpTo(same[next].first, same[next].second);
    int run = 0;
    for (; next < same.size() && same[next] == std::pair(x + run, y + run); ++next)
      ++run;
    const int hidden = whole || run <= 3 * contextLines ? 0 : run - 2 * contextLines;
    for (int shown = 0; shown < run - hidden; ++shown) {
      if (hidden > 0 && shown == contextLines)
        skip(hidden);
      take(DiffKind::Same);
    }
  }
  takeChangesUpTo(before.size(), after.size());
  if (pastLimit > 0)
    diff.push_back({DiffKind::Skipped, 0, 0, counted(pastLimit, "more line") + ", changed or not"});
  return diff;
}

} // namespace

std::map<std::string, int64_t> countOps(FunctionText text) {
  llvm::StringMap<int64_t> bySpelling;
  text.function->walk([&](mlir::Operation *op) {
    if (op != text.function && text.source->rangeOf(op))
      ++bySpelling[text.source->spellingOf(op)];
  });
  std::map<std::string, int64_t> counts;
  for (const auto &[name, count] : bySpelling)
    counts.emplace(name, count);
  return counts;
}

Comparison summarize(const Matching &matching) {
  const auto &[before, after] = matching.pairing();
  Comparison comparison;
  for (const WrittenOp &op : before) {
    comparison.kept += op.change == Change::Kept;
    comparison.changed += op.change == Change::Changed;
    comparison.removed += op.change == Change::Removed;
    comparison.removedTransposes += op.change == Change::Removed && op.transpose;
  }
  comparison.added = after.size() - comparison.kept - comparison.changed;
  comparison.diff = diffLines(FunctionLines(before.text), FunctionLines(after.text));
  return comparison;
}

} // namespace loupe::analysis
