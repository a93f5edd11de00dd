#include "gui/model/Lines.h"

#include <algorithm>

namespace loupe::gui {

LineSet::LineSet(std::vector<LineSpan> spans) {
  std::ranges::sort(spans, {}, &LineSpan::first);
  for (const LineSpan &span : spans) {
    if (!merged.empty() && span.first <= merged.back().last + 1)
      merged.back().last = std::max(merged.back().last, span.last);
    else if (span.first > 0)
      merged.push_back(span);
  }
}

bool LineSet::contains(int line) const {
  const auto span = std::ranges::lower_bound(merged, line, {}, &LineSpan::last);
  return span != merged.end() && span->first <= line;
}

LineMap::LineMap(std::string_view text, const std::vector<Edit> &edits) {
  if (edits.empty())
    return;
  const LineIndex index(text);
  int shift = 0;
  for (const Edit &edit : edits) {
    const int first = index.lineAt(edit.begin);
    const int last = index.lineAt(edit.end);
    const int added = LineIndex(edit.text).lineCount() - 1;
    // An edit of whole lines leaves the line at its end alone.
    const bool wholeLines = edit.end == index.startOf(last) &&
                            (edit.text.empty() ? edit.begin == index.startOf(first)
                                               : lineEndBytes.find(edit.text.back()) != lineEndBytes.npos);
    const int spared = wholeLines ? 1 : 0;
    const LineSpan after{first + shift, first + shift + added - spared};
    shift += added - (last - first);
    hunks.push_back({{first, last - spared}, after, shift});
  }
}

LineSpan LineMap::across(int line, LineSpan Hunk::*from, LineSpan Hunk::*to, int sign) const {
  const auto next =
      std::ranges::upper_bound(hunks, line, {}, [&](const Hunk &hunk) { return (hunk.*from).first; });
  if (next == hunks.begin())
    return {line, line};
  const Hunk &hunk = *std::prev(next);
  if (line > (hunk.*from).last)
    return {line + sign * hunk.shift, line + sign * hunk.shift};
  return {(hunk.*to).first, std::max((hunk.*to).first, (hunk.*to).last)};
}

LineSpan LineMap::forward(LineSpan lines) const {
  return {across(lines.first, &Hunk::before, &Hunk::after, 1).first,
          across(lines.last, &Hunk::before, &Hunk::after, 1).last};
}

LineSpan LineMap::backward(LineSpan lines) const {
  return {across(lines.first, &Hunk::after, &Hunk::before, -1).first,
          across(lines.last, &Hunk::after, &Hunk::before, -1).last};
}

} // namespace loupe::gui
