#include "analysis/compare/LineDiff.h"

#include "analysis/compare/Subsequence.h"
#include "support/text/ElideData.h"
#include "support/text/Numbers.h"
#include "support/text/Shorten.h"

#include <llvm/Support/xxhash.h>

namespace loupe::analysis {
namespace {

constexpr int contextLines = 3;
constexpr size_t maxDiffLines = 20'000;
constexpr size_t maxDiffLineBytes = 400;

class ElidedLines {
public:
  explicit ElidedLines(const TextLines &lines)
      : lines(lines), text(lines.at(0).begin(), lines.at(lines.size() - 1).end()),
        elisions(dataElisionsIn(text)) {}

  std::string at(int position) const {
    const std::string_view line = lines.at(position);
    const int64_t begin = line.data() - text.data(), end = begin + std::ssize(line);
    std::vector<Edit> own;
    // A literal may span many lines.
    for (auto it = std::ranges::upper_bound(elisions, begin, {}, &Edit::end);
         it != elisions.end() && it->begin < end; ++it)
      own.push_back({std::max(it->begin, begin) - begin, std::min(it->end, end) - begin, it->text});
    return applyEdits(line, own);
  }

private:
  const TextLines &lines;
  std::string_view text;
  std::vector<Edit> elisions;
};

/// Those of one side of a hunk, by how they start. Lines that differ sooner show that anyway.
using LongLines = std::map<std::string, std::string>;

std::string openingOf(const std::string &line) { return line.substr(0, maxDiffLineBytes / 4); }

LongLines longLines(const ElidedLines &lines, int begin, int end) {
  LongLines found;
  for (int position = begin; position < end; ++position)
    if (const std::string line = lines.at(position); line.size() > maxDiffLineBytes / 2)
      found.emplace(openingOf(line), line);
  return found;
}

std::string shown(const std::string &line, const LongLines &counterparts) {
  const auto other = counterparts.find(openingOf(line));
  return shortenedAroundDifference(line, other == counterparts.end() ? "" : other->second, maxDiffLineBytes);
}

std::vector<uint64_t> hashesOf(const TextLines &lines) {
  std::vector<uint64_t> hashes(lines.size());
  for (int position = 0; position < lines.size(); ++position)
    hashes[position] = llvm::xxh3_64bits(lines.at(position));
  return hashes;
}

} // namespace

std::vector<DiffLine> diffLines(const TextLines &before, const TextLines &after, int wholeUpTo) {
  const bool whole = std::max(before.size(), after.size()) <= wholeUpTo;
  const std::vector<std::pair<int, int>> same = commonSubsequence(hashesOf(before), hashesOf(after));
  const ElidedLines shownBefore(before), shownAfter(after);
  std::vector<DiffLine> diff;
  int x = 0;
  int y = 0;
  int64_t pastLimit = 0;
  const auto take = [&](DiffKind kind, const LongLines &counterparts = {}) {
    const bool onBefore = kind != DiffKind::Added;
    const bool onAfter = kind != DiffKind::Removed;
    if (diff.size() < maxDiffLines)
      diff.push_back({kind, onBefore ? before.first + x : 0, onAfter ? after.first + y : 0,
                      shown(onAfter ? shownAfter.at(y) : shownBefore.at(x), counterparts)});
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
    const LongLines removed = longLines(shownBefore, x, beforeEnd);
    const LongLines added = longLines(shownAfter, y, afterEnd);
    while (x < beforeEnd)
      take(DiffKind::Removed, added);
    while (y < afterEnd)
      take(DiffKind::Added, removed);
  };

  for (size_t next = 0; next < same.size();) {
    takeChangesUpTo(same[next].first, same[next].second);
    int run = 0;
    for (; next < same.size() && same[next] == std::pair(x + run, y + run); ++next)
      ++run;
    const int hidden = whole || run <= 3 * contextLines ? 0 : run - 2 * contextLines;
    for (int row = 0; row < run - hidden; ++row) {
      if (hidden > 0 && row == contextLines)
        skip(hidden);
      take(DiffKind::Same);
    }
  }
  takeChangesUpTo(before.size(), after.size());
  if (pastLimit > 0)
    diff.push_back({DiffKind::Skipped, 0, 0, counted(pastLimit, "more line") + ", changed or not"});
  return diff;
}

} // namespace loupe::analysis
