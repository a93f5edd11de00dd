// Turns bytes into an editor's text and back, without loss.
//
// What an editor would choke on or alter (weights, bytes that are not UTF-8, a stray CR) becomes one
// character whose format names the bytes. Formats travel with undo and redo, so the bytes do too.
#pragma once

#include <QByteArray>
#include <QHash>
#include <QTextBlock>
#include <QTextCursor>

#include <vector>

namespace loupe::gui {

class ElidedRuns {
public:
  /// Inserts the first `size` bytes of `line`, which hold no line end.
  void insert(QTextCursor &cursor, const QByteArray &line, qsizetype size);

  /// The bytes of the characters of `block` that lie between two positions of the document.
  QByteArray bytesOf(const QTextBlock &block, int from = 0, int to = INT_MAX) const;

  /// The position in the document of a byte of `block`.
  int positionOf(const QTextBlock &block, qsizetype byte) const;

  /// What a character of this format stands for, in words; empty for plain text.
  QString describe(const QTextCharFormat &format) const;

  static bool isPlaceholder(const QTextCharFormat &format) {
    return format.objectType() >= QTextFormat::UserObject;
  }

private:
  struct Hidden {
    /// Shared with the document, so that weights are held once.
    QByteArray line;
    qsizetype begin = 0;
    qsizetype size = 0;

    QByteArrayView bytes() const { return QByteArrayView(line).sliced(begin, size); }
  };

  void insertVisible(QTextCursor &cursor, const QByteArray &line, qsizetype begin, qsizetype end);
  void hide(QTextCursor &cursor, QChar glyph, const Hidden &stretch);
  const Hidden &hiddenBy(const QTextCharFormat &format) const;

  std::vector<Hidden> hidden;
  QHash<char, int> indexOfByte;
};

} // namespace loupe::gui
