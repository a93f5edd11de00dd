// Sets of lines, and where lines go when a text is edited.
#pragma once

#include "support/text/Text.h"

namespace loupe::gui {

/// Lines count from 1, and both ends are included.
struct LineSpan {
  int first = 0;
  int last = 0;

  bool operator==(const LineSpan &) const = default;
};

class LineSet {
public:
  LineSet() = default;
  explicit LineSet(std::vector<LineSpan> spans);

  bool contains(int line) const;
  bool empty() const { return merged.empty(); }
  /// The spans are sorted and disjoint.
  const std::vector<LineSpan> &spans() const { return merged; }

private:
  std::vector<LineSpan> merged;
};

class LineMap {
public:
  LineMap() = default;
  LineMap(std::string_view text, const std::vector<Edit> &edits);

  /// Maps lines to the edited text. A line that was rewritten gives all the lines that replaced it.
  LineSpan forward(LineSpan lines) const;
  /// Maps lines back to the original text.
  LineSpan backward(LineSpan lines) const;

private:
  struct Hunk {
    LineSpan before;
    LineSpan after;
    /// How far the lines after this hunk moved.
    int shift = 0;
  };

  LineSpan across(int line, LineSpan Hunk::*from, LineSpan Hunk::*to, int sign) const;

  std::vector<Hunk> hunks;
};

} // namespace loupe::gui
