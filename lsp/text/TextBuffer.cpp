#include "lsp/text/TextBuffer.h"

#include <algorithm>
#include <bit>

namespace loupe::lsp {
namespace {

/// The bytes of the character at `at`. A byte that starts no whole character counts as one.
int64_t characterSize(std::string_view line, int64_t at) {
  const int size = std::countl_one(static_cast<unsigned char>(line[at]));
  if (size < 2 || size > 4 || at + size > std::ssize(line))
    return 1;
  const auto continues = [](char byte) { return (byte & 0xC0) == 0x80; };
  return std::ranges::all_of(line.substr(at + 1, size - 1), continues) ? size : 1;
}

struct Column {
  int64_t bytes = 0;
  int64_t units = 0;
};

/// The last boundary between characters that is within both limits.
Column advance(std::string_view line, Column limit) {
  Column column;
  while (column.bytes < std::ssize(line)) {
    const int64_t size = line[column.bytes] & 0x80 ? characterSize(line, column.bytes) : 1;
    const Column next{column.bytes + size, column.units + (size == 4 ? 2 : 1)};
    if (next.bytes > limit.bytes || next.units > limit.units)
      break;
    column = next;
  }
  return column;
}

} // namespace

TextBuffer::TextBuffer(std::string bytes) : text(std::move(bytes)) {
  lineStarts = findLineStarts(0, std::ssize(text));
  lineStarts.insert(lineStarts.begin(), 0);
}

std::vector<int64_t> TextBuffer::findLineStarts(int64_t after, int64_t last) const {
  const std::string_view searched = std::string_view(text).substr(0, last);
  std::vector<int64_t> starts;
  for (size_t at = searched.find('\n', after); at != searched.npos; at = searched.find('\n', at + 1))
    starts.push_back(static_cast<int64_t>(at) + 1);
  const int64_t lineFeeds = std::ssize(starts);
  for (size_t at = searched.find('\r', after); at != searched.npos; at = searched.find('\r', at + 1))
    if (text[at + 1] != '\n')
      starts.push_back(static_cast<int64_t>(at) + 1);
  std::ranges::inplace_merge(starts, starts.begin() + lineFeeds);
  return starts;
}

int64_t TextBuffer::lineOf(int64_t offset) const {
  return std::ranges::upper_bound(lineStarts, std::max<int64_t>(0, offset)) - lineStarts.begin() - 1;
}

std::string_view TextBuffer::contentOf(int64_t line) const {
  const int64_t end = line + 1 < lineCount() ? lineStarts[line + 1] : std::ssize(text);
  std::string_view content = std::string_view(text).substr(lineStarts[line], end - lineStarts[line]);
  if (content.ends_with('\n'))
    content.remove_suffix(1);
  if (content.ends_with('\r'))
    content.remove_suffix(1);
  return content;
}

std::string_view TextBuffer::lineEnd() const {
  return lineCount() == 1 ? "\n"
                          : std::string_view(text).substr(0, lineStarts[1]).substr(contentOf(0).size());
}

int64_t TextBuffer::offsetOf(Position position) const {
  if (position.line < 0)
    return 0;
  if (position.line >= lineCount())
    return std::ssize(text);
  return lineStarts[position.line] + advance(contentOf(position.line), {INT64_MAX, position.character}).bytes;
}

Position TextBuffer::positionOf(int64_t offset) const {
  offset = std::clamp<int64_t>(offset, 0, std::ssize(text));
  const int64_t line = lineOf(offset);
  return fromByteColumn({line, offset - lineStarts[line]});
}

Position TextBuffer::toByteColumn(Position position) const {
  const int64_t offset = offsetOf(position);
  const int64_t line = lineOf(offset);
  return {line, offset - lineStarts[line]};
}

Position TextBuffer::fromByteColumn(Position position) const {
  if (position.line < 0)
    return {};
  if (position.line >= lineCount())
    position = {lineCount() - 1, INT64_MAX};
  return {position.line, advance(contentOf(position.line), {position.character, INT64_MAX}).units};
}

TextEdit TextBuffer::toTextEdit(const Edit &edit) const {
  const int64_t begin = std::clamp<int64_t>(edit.begin, 0, std::ssize(text));
  const int64_t end = std::clamp<int64_t>(edit.end, begin, std::ssize(text));
  const int64_t wholeBegin = offsetOf(positionOf(begin));
  int64_t wholeEnd = end;
  while (offsetOf(positionOf(wholeEnd)) != wholeEnd)
    ++wholeEnd;
  return {positionOf(wholeBegin), positionOf(wholeEnd),
          text.substr(wholeBegin, begin - wholeBegin) + edit.text + text.substr(end, wholeEnd - end)};
}

void TextBuffer::apply(const TextEdit &edit) {
  const auto [begin, end] = std::minmax({offsetOf(edit.start), offsetOf(edit.end)});
  text.replace(begin, end - begin, edit.text);

  // From one byte early, as the change may join or part a CRLF.
  const int64_t after = std::max<int64_t>(0, begin - 1);
  auto next = lineStarts.erase(std::ranges::upper_bound(lineStarts, after),
                               std::ranges::upper_bound(lineStarts, end));
  const int64_t growth = std::ssize(edit.text) - (end - begin);
  for (auto start = next; start != lineStarts.end(); ++start)
    *start += growth;
  const std::vector<int64_t> starts = findLineStarts(after, end + growth);
  lineStarts.insert(next, starts.begin(), starts.end());
}

} // namespace loupe::lsp
