// The lines that differ between two stretches of text.
#pragma once

#include "report/Report.h"

namespace loupe::analysis {

struct TextLines {
  TextLines(const LineIndex &index, const Range &range)
      : index(index), first(range.line), last(range.endLine) {}

  int size() const { return last - first + 1; }
  std::string_view at(int position) const { return index.textOf(first + position); }

  const LineIndex &index;
  int first;
  int last;
};

/// Past `wholeUpTo` lines, equal ones are left out but for those near a change. A long line is shortened, and
/// keeps the place where it differs. Data is elided, as support/text/ElideData.h defines it.
std::vector<DiffLine> diffLines(const TextLines &before, const TextLines &after, int wholeUpTo);

} // namespace loupe::analysis
