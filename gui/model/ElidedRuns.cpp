#include "gui/model/ElidedRuns.h"

#include "gui/model/Strings.h"
#include "support/text/Numbers.h"

#include <llvm/Support/ConvertUTF.h>

namespace loupe::gui {
namespace {

/// Shorter lines are shown whole.
constexpr qsizetype longLine = 1000;
constexpr qsizetype longData = 200;
constexpr qsizetype dataLead = 24;
/// Of a line that is long even without its data. Laying out more would stall each keystroke.
constexpr qsizetype mostShown = 8000;
constexpr qsizetype shownTail = 200;

constexpr auto dataBytes = [] {
  std::array<bool, 256> table{};
  for (const unsigned char byte : std::string_view("0123456789abcdefABCDEFx.,+-[] "))
    table[byte] = true;
  return table;
}();

/// The length of the character at `at`, or 0 if `QTextDocument` would not give it back as it is.
qsizetype editableLength(const char *at, const char *end) {
  const auto *first = reinterpret_cast<const llvm::UTF8 *>(at);
  if (*first < 0x80)
    return *first >= ' ' || *first == '\t' ? 1 : 0;
  if (!llvm::isLegalUTF8Sequence(first, reinterpret_cast<const llvm::UTF8 *>(end)))
    return 0;
  const std::string_view character(at, llvm::getNumBytesForUTF8(*first));
  for (const std::string_view special : {"\u2028", "\u2029", "\uFDD0", "\uFDD1", "\uFEFF", "\uFFFC"})
    if (character == special)
      return 0;
  return std::ssize(character);
}

} // namespace

void ElidedRuns::insert(QTextCursor &cursor, const QByteArray &line, qsizetype size) {
  const char *bytes = line.constData();
  qsizetype done = 0;
  qsizetype shown = 0;
  auto fold = [&](qsizetype begin, qsizetype end) {
    insertVisible(cursor, line, done, begin);
    hide(cursor, u'…', {line, begin, end - begin});
    shown += begin - done;
    done = end;
  };
  for (qsizetype at = 0; size > longLine && at < size; ++at) {
    if (shown + at - done > mostShown && size - at > 2 * shownTail) {
      fold(at, size - shownTail);
      break;
    }
    const qsizetype begin = at;
    while (at < size && dataBytes[static_cast<unsigned char>(bytes[at])])
      ++at;
    if (at - begin > longData)
      fold(begin + dataLead, at - dataLead / 3);
  }
  insertVisible(cursor, line, done, size);
}

void ElidedRuns::insertVisible(QTextCursor &cursor, const QByteArray &line, qsizetype begin, qsizetype end) {
  const char *bytes = line.constData();
  while (begin < end) {
    qsizetype at = begin;
    while (at < end) {
      const qsizetype length = editableLength(bytes + at, bytes + end);
      if (length == 0)
        break;
      at += length;
    }
    cursor.insertText(QString::fromUtf8(bytes + begin, at - begin), QTextCharFormat());
    if (at < end)
      hide(cursor, bytes[at] == '\r' ? u'¶' : u'\uFFFD', {line, at, 1});
    begin = at + 1;
  }
}

void ElidedRuns::hide(QTextCursor &cursor, QChar glyph, const Hidden &stretch) {
  int index = static_cast<int>(hidden.size());
  if (stretch.size == 1) {
    const char byte = stretch.bytes().front();
    index = indexOfByte.value(byte, index);
    indexOfByte.insert(byte, index);
  }
  if (index == std::ssize(hidden))
    hidden.push_back(stretch);
  // Text that is typed next to it takes on its format, but never its object type.
  QTextCharFormat format;
  format.setObjectType(QTextFormat::UserObject + index);
  cursor.insertText(glyph, format);
}

const ElidedRuns::Hidden &ElidedRuns::hiddenBy(const QTextCharFormat &format) const {
  return hidden[format.objectType() - QTextFormat::UserObject];
}

QByteArray ElidedRuns::bytesOf(const QTextBlock &block, int from, int to) const {
  QByteArray bytes;
  for (auto at = block.begin(); !at.atEnd(); ++at) {
    const QTextFragment fragment = at.fragment();
    const int begin = std::max(from, fragment.position());
    const int end = std::min(to, fragment.position() + fragment.length());
    if (begin >= end)
      continue;
    if (const QTextCharFormat format = fragment.charFormat(); isPlaceholder(format))
      for (int position = begin; position < end; ++position)
        bytes += hiddenBy(format).bytes();
    else
      bytes += fragment.text().mid(begin - fragment.position(), end - begin).toUtf8();
  }
  return bytes;
}

int ElidedRuns::positionOf(const QTextBlock &block, qsizetype byte) const {
  for (auto at = block.begin(); !at.atEnd(); ++at) {
    const QTextFragment fragment = at.fragment();
    if (const QTextCharFormat format = fragment.charFormat(); isPlaceholder(format)) {
      const qsizetype each = hiddenBy(format).size;
      if (byte < each * fragment.length())
        return fragment.position() + static_cast<int>(byte / each);
      byte -= each * fragment.length();
    } else {
      const QByteArray bytes = fragment.text().toUtf8();
      if (byte < bytes.size())
        return fragment.position() + static_cast<int>(QString::fromUtf8(bytes.left(byte)).size());
      byte -= bytes.size();
    }
  }
  return block.position() + block.length() - 1;
}

QString ElidedRuns::describe(const QTextCharFormat &format) const {
  if (!isPlaceholder(format))
    return {};
  const QByteArrayView bytes = hiddenBy(format).bytes();
  const QString what = bytes.size() > 1        ? qs(counted(bytes.size(), "byte")) + ", folded away"
                       : bytes.front() == '\r' ? "A carriage return"
                                               : "The byte 0x" + bytes.toByteArray().toHex().toUpper();
  return what + ". Saved and copied unchanged.";
}

} // namespace loupe::gui
