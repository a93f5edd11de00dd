#include "gui/model/EditedFile.h"

#include "client/Files.h"
#include "gui/model/Strings.h"
#include "support/Limits.h"
#include "support/text/Numbers.h"

#include <QFileInfo>
#include <QPlainTextDocumentLayout>

namespace loupe::gui {
namespace {

/// The last has no line end, and may be empty.
QByteArrayList splitLines(QByteArrayView bytes, char last) {
  QByteArrayList lines;
  qsizetype begin = 0;
  for (qsizetype end = 0; (end = bytes.indexOf(last, begin) + 1) > 0; begin = end)
    lines.append(bytes.sliced(begin, end - begin).toByteArray());
  lines.append(bytes.sliced(begin).toByteArray());
  return lines;
}

QByteArrayList splitFile(QByteArrayView bytes) {
  return splitLines(bytes, bytes.contains('\n') ? '\n' : '\r');
}

std::pair<QDateTime, qint64> stampOf(const QString &path) {
  const QFileInfo info(path);
  return {info.lastModified(), info.size()};
}

QByteArray markBytes() { return QByteArrayView(byteOrderMark).toByteArray(); }

} // namespace

llvm::Error readLines(const QString &path, QByteArrayList &lines) {
  auto failure = [&](const std::string &cause) {
    return llvm::createStringError("cannot read " + path.toStdString() + ": " + cause);
  };
  if (const QFileInfo info(path); info.exists() && !info.isFile())
    return failure(info.isDir() ? "it is a folder" : "it is not a regular file");
  QFile file(path);
  if (!file.open(QIODevice::ReadOnly))
    return failure(file.errorString().toStdString());
  if (file.size() > limits::fileBytes)
    return failure("it is larger than the limit of " + withCommas(limits::fileBytes / limits::mebibyte) +
                   " MiB");
  whilePainting([&] { lines = splitFile(file.readAll()); });
  if (file.error() != QFile::NoError)
    return failure(file.errorString().toStdString());
  return llvm::Error::success();
}

Bytes joinedBytes(const QByteArrayList &lines) {
  return lazyBytes([lines] {
    size_t size = 0;
    for (const QByteArray &line : lines)
      size += line.size();
    std::string bytes;
    bytes.reserve(size);
    for (const QByteArray &line : lines)
      bytes.append(line.constData(), line.size());
    return bytes;
  });
}

EditedFile::EditedFile() { clear(); }
EditedFile::~EditedFile() = default;

void EditedFile::clear() {
  filePath.clear();
  load({QByteArray()}, Form::Text, false);
}

llvm::Error EditedFile::open(const QString &path) {
  const auto stamp = stampOf(path);
  QByteArrayList lines;
  if (llvm::Error error = readLines(path, lines))
    return error;
  const QString absolute = QFileInfo(path).absoluteFilePath();
  const bool sameFile = std::exchange(filePath, absolute) == absolute;
  diskStamp = stamp;
  const bool binary =
      std::ranges::any_of(lines.first(std::min<qsizetype>(lines.size(), 16)),
                          [](const QByteArray &line) { return line.left(4096).contains('\0'); });
  load(std::move(lines), binary ? Form::Binary : Form::Text, sameFile);
  return llvm::Error::success();
}

void EditedFile::showAsText(const std::string &text, Form form) {
  QByteArrayList lines;
  whilePainting([&] { lines = splitFile(text); });
  load(std::move(lines), form, true);
}

void EditedFile::load(QByteArrayList lines, Form form, bool sameFile) {
  Content next{.form = form, .lines = std::move(lines)};
  // Each setting costs the editor a walk over all lines, so the new text starts with those of the old.
  const QFont font = content.text ? text()->defaultFont() : QFont();
  const QTextOption option = content.text ? text()->defaultTextOption() : QTextOption();
  auto build = [&, home = thread()] {
    next.text = std::make_unique<QTextDocument>();
    next.text->setDefaultFont(font);
    next.text->setDefaultTextOption(option);
    next.text->setUndoRedoEnabled(false);
    if (form != Form::Binary) {
      next.hasByteOrderMark = next.lines.first().startsWith(markBytes());
      if (next.hasByteOrderMark)
        next.lines.first().remove(0, std::ssize(byteOrderMark));
      for (const char *lineEnd : {"\r\n", "\r"})
        if (next.lines.size() > 1 && std::all_of(next.lines.cbegin(), next.lines.cend() - 1,
                                                 [&](const auto &line) { return line.endsWith(lineEnd); }))
          next.lineEnd = lineEnd;
      QTextCursor cursor(next.text.get());
      cursor.beginEditBlock();
      next.insert(cursor, next.lines);
      cursor.endEditBlock();
    }
    next.text->setDocumentLayout(new QPlainTextDocumentLayout(next.text.get()));
    next.text->setUndoRedoEnabled(true);
    next.text->setModified(false);
    next.text->moveToThread(home);
  };
  if (next.lines == QByteArrayList{QByteArray()})
    build();
  else
    whilePainting(build);

  // The editor lets go of the old text during the signal.
  std::swap(content, next);
  snapshot = {};
  connect(text(), &QTextDocument::contentsChange, this, &EditedFile::follow);
  connect(text(), &QTextDocument::modificationChanged, this, &EditedFile::stateChanged);
  emit replaced(sameFile);
  emit stateChanged();
}

void EditedFile::Content::insert(QTextCursor &cursor, const QByteArrayList &newLines) {
  for (const QByteArray &line : newLines) {
    const qsizetype ending = line.endsWith(lineEnd) ? lineEnd.size() : line.endsWith(lineEnd.back()) ? 1 : 0;
    elidedRuns.insert(cursor, line, line.size() - ending);
    if (ending > 0)
      cursor.insertBlock(QTextBlockFormat(), QTextCharFormat());
  }
}

void EditedFile::follow(int position, int, int added) {
  if (content.form == Form::Binary)
    return;
  const int end = text()->characterCount() - 1;
  const QTextBlock first = text()->findBlock(std::min(position, end));
  const QTextBlock last = text()->findBlock(std::min(position + added, end));
  QByteArrayList fresh;
  for (QTextBlock block = first; block != last.next(); block = block.next()) {
    fresh.append(content.elidedRuns.bytesOf(block));
    if (block.next().isValid())
      fresh.last() += content.lineEnd;
  }
  QByteArrayList &lines = content.lines;
  const qsizetype at = first.blockNumber();
  const qsizetype growth = text()->blockCount() - lines.size();
  if (growth == 0 && std::equal(fresh.cbegin(), fresh.cend(), lines.cbegin() + at))
    return;
  if (growth > 0)
    lines.insert(at, growth, QByteArray());
  else
    lines.remove(at, -growth);
  std::ranges::move(fresh, lines.begin() + at);
  snapshot = {};
  emit edited();
}

Bytes EditedFile::bytes() const {
  if (!snapshot.valid())
    snapshot =
        joinedBytes(content.hasByteOrderMark ? QByteArrayList{markBytes()} + content.lines : content.lines);
  return snapshot;
}

llvm::Error EditedFile::save(const QString &path) {
  if (content.form != Form::Text && QFileInfo(path) == QFileInfo(filePath))
    return llvm::createStringError(path.toStdString() + " is not a text file. Save under another name.");
  std::optional<std::string> failure;
  whilePainting([&, all = bytes()] {
    if (llvm::Error error = writeAtomically(path.toStdString(), {all.get()}))
      failure = llvm::toString(std::move(error));
  });
  if (failure)
    return llvm::createStringError(*failure);
  filePath = QFileInfo(path).absoluteFilePath();
  if (content.form == Form::Decoded)
    content.form = Form::Text;
  acknowledgeDisk();
  text()->setModified(false);
  emit stateChanged();
  return llvm::Error::success();
}

QString EditedFile::name() const {
  return filePath.isEmpty() ? tr("untitled.mlir") : QFileInfo(filePath).fileName();
}

QString EditedFile::formatName() const {
  if (content.form != Form::Text)
    return content.form == Form::Decoded ? tr("Bytecode, shown as text") : tr("Not text");
  return (content.hasByteOrderMark ? tr("UTF-8 with BOM") : "UTF-8") + " · " +
         QString(content.lineEnd).replace('\r', "CR").replace('\n', "LF");
}

bool EditedFile::changedOnDisk() const { return !filePath.isEmpty() && stampOf(filePath) != diskStamp; }

void EditedFile::acknowledgeDisk() { diskStamp = stampOf(filePath); }

int EditedFile::positionOf(int line, int column) const {
  const QTextBlock block = text()->findBlockByNumber(std::clamp(line, 1, text()->blockCount()) - 1);
  return content.elidedRuns.positionOf(block, std::max(0, column - 1));
}

QTextCursor EditedFile::cursorOver(const Range &range) const {
  const int64_t length = range.endLine > range.line ? limits::fileBytes : range.end - range.begin;
  QTextCursor cursor(text());
  cursor.setPosition(positionOf(range.line, range.column));
  cursor.setPosition(
      positionOf(range.line, static_cast<int>(std::min<int64_t>(INT_MAX, range.column + length))),
      QTextCursor::KeepAnchor);
  return cursor;
}

QByteArray EditedFile::bytesOf(const QTextCursor &selection) const {
  QByteArrayList lines;
  for (QTextBlock block = text()->findBlock(selection.selectionStart());
       block.isValid() && block.position() <= selection.selectionEnd(); block = block.next())
    lines.append(content.elidedRuns.bytesOf(block, selection.selectionStart(), selection.selectionEnd()));
  return lines.join('\n');
}

void EditedFile::paste(QTextCursor cursor, QByteArray bytes) {
  cursor.beginEditBlock();
  cursor.removeSelectedText();
  content.insert(cursor, splitLines(bytes.replace("\r\n", "\n").replace('\n', content.lineEnd.back()),
                                    content.lineEnd.back()));
  cursor.endEditBlock();
}

void EditedFile::apply(const std::vector<std::vector<Edit>> &rounds) {
  QTextCursor cursor(text());
  bool begun = false;
  for (const std::vector<Edit> &edits : rounds) {
    if (edits.empty())
      continue;
    // `lines` catches up at the end of each edit block.
    if (std::exchange(begun, true))
      cursor.joinPreviousEditBlock();
    else
      cursor.beginEditBlock();
    applyRound(cursor, edits);
    cursor.endEditBlock();
  }
}

// Whole lines are replaced, as an edit may begin or end inside a placeholder or a CRLF.
void EditedFile::applyRound(QTextCursor &cursor, const std::vector<Edit> &edits) {
  const QByteArrayList lines = content.lines;
  std::vector<int64_t> starts{content.hasByteOrderMark ? std::ssize(byteOrderMark) : 0};
  for (qsizetype index = 0; index + 1 < lines.size(); ++index)
    starts.push_back(starts.back() + lines[index].size());
  auto lineAt = [&](int64_t offset) {
    return std::max(0, static_cast<int>(std::ranges::upper_bound(starts, offset) - starts.begin()) - 1);
  };

  for (size_t end = edits.size(); end > 0;) {
    size_t begin = end - 1;
    while (begin > 0 && lineAt(edits[begin - 1].end) == lineAt(edits[begin].begin))
      --begin;
    const int first = lineAt(edits[begin].begin);
    const int last = lineAt(edits[end - 1].end);
    std::vector<Edit> local;
    for (size_t index = begin; index < end; ++index)
      local.push_back({std::max<int64_t>(0, edits[index].begin - starts[first]),
                       std::max<int64_t>(0, edits[index].end - starts[first]), edits[index].text});
    const std::string result = applyEdits(lines.mid(first, last - first + 1).join().toStdString(), local);

    const QTextBlock following = text()->findBlockByNumber(last + 1);
    cursor.setPosition(text()->findBlockByNumber(first).position());
    cursor.setPosition(following.isValid() ? following.position() : text()->characterCount() - 1,
                       QTextCursor::KeepAnchor);
    cursor.removeSelectedText();
    content.insert(cursor, splitLines(result, content.lineEnd.back()));
    end = begin;
  }
}

} // namespace loupe::gui
