#include "support/text/Text.h"

#include <algorithm>
#include <cassert>

namespace loupe {

std::vector<std::string_view> editedPieces(std::string_view text, const std::vector<Edit> &edits) {
  std::vector<std::string_view> pieces;
  int64_t done = 0;
  for (const Edit &edit : edits) {
    assert(done <= edit.begin && edit.begin <= edit.end && edit.end <= std::ssize(text) &&
           "edits are sorted, apart and inside the text");
    pieces.push_back(text.substr(done, edit.begin - done));
    pieces.emplace_back(edit.text);
    done = edit.end;
  }
  pieces.push_back(text.substr(done));
  return pieces;
}

std::string applyEdits(std::string_view text, const std::vector<Edit> &edits) {
  std::vector<std::string_view> pieces = editedPieces(text, edits);
  size_t size = 0;
  for (std::string_view piece : pieces)
    size += piece.size();
  std::string result;
  result.reserve(size);
  for (std::string_view piece : pieces)
    result += piece;
  return result;
}

bool spellsTheSame(std::string_view text, const std::vector<Edit> &edits) {
  std::string_view rest = text;
  for (const std::string_view piece : editedPieces(text, edits)) {
    if (piece.data() != rest.data() && !rest.starts_with(piece))
      return false;
    rest.remove_prefix(piece.size());
  }
  return rest.empty();
}

std::vector<Edit> composeEdits(const std::vector<Edit> &first, std::string_view between,
                               const std::vector<Edit> &second) {
  std::vector<Edit> composed;
  size_t nextFirst = 0;
  size_t nextSecond = 0;
  // An offset in `between`, less the same place in the original text.
  int64_t shift = 0;
  auto firstBegin = [&] { return nextFirst < first.size() ? first[nextFirst].begin + shift : INT64_MAX; };
  auto secondBegin = [&] { return nextSecond < second.size() ? second[nextSecond].begin : INT64_MAX; };

  while (nextFirst < first.size() || nextSecond < second.size()) {
    const int64_t begin = std::min(firstBegin(), secondBegin());
    const int64_t originalBegin = begin - shift;
    int64_t end = begin;
    std::vector<Edit> inner;
    while (std::min(firstBegin(), secondBegin()) <= end) {
      if (firstBegin() <= secondBegin()) {
        const Edit &edit = first[nextFirst];
        end = std::max(end, firstBegin() + std::ssize(edit.text));
        shift += std::ssize(edit.text) - (edit.end - edit.begin);
        ++nextFirst;
      } else {
        const Edit &edit = second[nextSecond++];
        end = std::max(end, edit.end);
        inner.push_back({edit.begin - begin, edit.end - begin, edit.text});
      }
    }
    composed.push_back({originalBegin, end - shift, applyEdits(between.substr(begin, end - begin), inner)});
  }
  return composed;
}

size_t endOfLine(std::string_view text, size_t offset) {
  // In windows, as `find` is far quicker on megabytes of weights than `find_first_of`.
  constexpr size_t window = 4096;
  for (; offset < text.size(); offset += window) {
    const std::string_view piece = text.substr(offset, window);
    const size_t feed = piece.find('\n');
    if (const size_t end = std::min(feed, piece.substr(0, feed).find('\r')); end != piece.npos)
      return offset + end;
  }
  return text.size();
}

size_t startOfLine(std::string_view text, size_t offset) {
  return text.substr(0, offset).find_last_of(lineEndBytes) + 1;
}

std::string_view lineEndAt(std::string_view text, size_t offset) {
  const std::string_view rest = text.substr(endOfLine(text, offset));
  return rest.substr(0, rest.starts_with("\r\n") ? 2 : 1);
}

std::string_view lineEndOf(std::string_view text) {
  const std::string_view first = lineEndAt(text, 0);
  return first.empty() ? "\n" : first;
}

LineIndex::LineIndex(std::string_view text) : text(text) {
  starts.push_back(text.starts_with(byteOrderMark) ? std::ssize(byteOrderMark) : 0);
  for (size_t end = endOfLine(text, 0); end < text.size(); end = endOfLine(text, starts.back()))
    starts.push_back(static_cast<int64_t>(end + lineEndAt(text, end).size()));
}

int LineIndex::lineAt(int64_t offset) const {
  return std::max(1, static_cast<int>(std::ranges::upper_bound(starts, offset) - starts.begin()));
}

std::string_view LineIndex::textOf(int line) const {
  const int64_t end = line < lineCount() ? starts[line] - 1 : std::ssize(text);
  std::string_view content = text.substr(startOf(line), end - startOf(line));
  if (content.ends_with('\r'))
    content.remove_suffix(1);
  return content;
}

Range LineIndex::range(int64_t begin, int64_t end) const {
  const int line = lineAt(begin);
  const int column = static_cast<int>(std::max<int64_t>(0, begin - startOf(line))) + 1;
  return {begin, end, line, column, lineAt(std::max(begin, end - 1))};
}

} // namespace loupe
