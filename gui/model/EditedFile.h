// The open file: its bytes, and the text that the editor shows for them. Saving changes no byte that the user
// did not.
#pragma once

#include "gui/model/Background.h"
#include "gui/model/ElidedRuns.h"
#include "support/text/Text.h"

#include <QDateTime>
#include <QTextDocument>

namespace llvm {
class Error;
} // namespace llvm

namespace loupe::gui {

/// Reads a file, line by line with the line ends, off the UI thread.
llvm::Error readLines(const QString &path, QByteArrayList &lines);
Bytes joinedBytes(const QByteArrayList &lines);

class EditedFile : public QObject {
  Q_OBJECT
public:
  enum class Form {
    Text,
    /// The file is not text, so it is hidden until the worker identifies it.
    Binary,
    /// The text of a bytecode file.
    Decoded,
  };

  EditedFile();
  ~EditedFile() override;

  /// On an error the document stays as it was.
  llvm::Error open(const QString &path);
  void clear();
  /// Shows the text of a `Binary` file.
  void showAsText(const std::string &text, Form form);
  /// Refuses to put text over the file that a `Binary` or `Decoded` document came from.
  llvm::Error save(const QString &path);

  /// Empty until it is opened or saved.
  QString path() const { return filePath; }
  QString name() const;
  Form form() const { return content.form; }
  /// Such as "UTF-8 with BOM · CRLF".
  QString formatName() const;
  bool isModified() const { return content.text->isModified(); }
  /// Whether the file is no longer the one that was last read, saved or acknowledged.
  bool changedOnDisk() const;
  void acknowledgeDisk();

  QTextDocument *text() const { return content.text.get(); }
  const ElidedRuns &elidedRuns() const { return content.elidedRuns; }
  Bytes bytes() const;

  /// Both count from 1, and the column counts bytes.
  int positionOf(int line, int column) const;
  QTextCursor cursorOver(const Range &range) const;
  QByteArray bytesOf(const QTextCursor &selection) const;
  /// Replaces the selection. Line ends become the file's own.
  void paste(QTextCursor cursor, QByteArray bytes);
  /// Each list of edits is for the text that the one before it leaves. All are one undo step.
  void apply(const std::vector<std::vector<Edit>> &rounds);

signals:
  /// `text()` is a new object. `sameFile` is set after a reload, and once bytecode has been decoded.
  void replaced(bool sameFile);
  void edited();
  /// The path or the modified flag changed.
  void stateChanged();

private:
  struct Content {
    Form form = Form::Text;
    bool hasByteOrderMark = false;
    /// CRLF or CR if every line ends so. In a file of mixed line ends, each CR has a placeholder.
    QByteArray lineEnd = "\n";
    /// One for each block, with its line end and without the byte order mark.
    QByteArrayList lines;
    ElidedRuns elidedRuns;
    std::unique_ptr<QTextDocument> text;

    void insert(QTextCursor &cursor, const QByteArrayList &newLines);
  };

  void load(QByteArrayList lines, Form form, bool sameFile);
  void follow(int position, int removed, int added);
  void applyRound(QTextCursor &cursor, const std::vector<Edit> &edits);

  Content content;
  mutable Bytes snapshot;
  QString filePath;
  std::pair<QDateTime, qint64> diskStamp;
};

} // namespace loupe::gui
