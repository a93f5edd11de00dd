#include "gui/widgets/SourceEditor.h"

#include "gui/model/Strings.h"
#include "gui/widgets/Syntax.h"
#include "gui/widgets/Theme.h"

#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

namespace loupe::gui {
namespace {

constexpr int markWidth = 16;
constexpr int mostUnderlines = 200;
/// The clipboard's text can't hold bytes that are not UTF-8.
constexpr const char *exactBytesType = "application/x-mlir-loupe-bytes";

QColor severityColour(Severity severity) {
  return colourOf(severity == Severity::Error     ? Tone::Bad
                  : severity == Severity::Warning ? Tone::Unknown
                                                  : Tone::Muted);
}

} // namespace

SourceEditor::SourceEditor(EditedFile &source, PreviewSession &session)
    : source(source), session(session), gutter(new QWidget(this)) {
  setObjectName("editor");
  setAccessibleName(tr("Source"));
  setFrameShape(NoFrame);
  setLineWrapMode(NoWrap);
  setFont(codeFont());
  gutter->setObjectName("gutter");
  gutter->installEventFilter(this);

  connect(this, &QPlainTextEdit::blockCountChanged, this, &SourceEditor::placeGutter);
  connect(this, &QPlainTextEdit::updateRequest, gutter, qOverload<>(&QWidget::update));
  connect(this, &QPlainTextEdit::cursorPositionChanged, this, [this] {
    cursorLine = textCursor().blockNumber() + 1;
    if (!movingCursor)
      this->session.focusOnSource(cursorLine, this);
  });
  connect(&source, &EditedFile::replaced, this, &SourceEditor::adoptText);
  connect(&session, &PreviewSession::changed, this, &SourceEditor::showListing);
  connect(&session, &PreviewSession::changed, gutter, qOverload<>(&QWidget::update));
  connect(&session, &PreviewSession::focusChanged, this, &SourceEditor::showFocus);
  adoptText(false);
}

void SourceEditor::adoptText(bool sameFile) {
  const QScopedValueRollback moving(movingCursor, true);
  const int line = cursorLine;
  const int top = verticalScrollBar()->value();
  setExtraSelections({});
  marks.clear();
  if (source.text()->defaultFont() != font())
    source.text()->setDefaultFont(font());
  setDocument(source.text());
  setTabStopDistance(4 * fontMetrics().horizontalAdvance(' '));
  const bool binary = source.form() == EditedFile::Form::Binary;
  setReadOnly(binary);
  setPlaceholderText(binary ? tr("This file is not text.") : tr("Type or paste MLIR here."));
  placeGutter();
  if (sameFile) {
    QTextCursor cursor = textCursor();
    cursor.setPosition(source.positionOf(line, 1));
    setTextCursor(cursor);
    verticalScrollBar()->setValue(top);
  }
}

void SourceEditor::goTo(int line, int column) {
  QTextCursor cursor = textCursor();
  cursor.setPosition(source.positionOf(line, column));
  setTextCursor(cursor);
  centerCursor();
  setFocus();
}

void SourceEditor::showListing() {
  const ReportPtr latest = session.sourceListing();
  if (!latest || latest == listing)
    return;
  listing = latest;
  marks.clear();
  for (const Site &site : listing->sites)
    if (const Site *&marked = marks[site.line].site; !marked || (site.applies && !marked->applies))
      marked = &site;
  for (const Diagnostic &diagnostic : listing->diagnostics)
    if (const Diagnostic *&marked = marks[diagnostic.range.line].diagnostic;
        diagnostic.file == listing->file && (!marked || diagnostic.severity < marked->severity))
      marked = &diagnostic;
  underlineDiagnostics();
  gutter->update();
}

void SourceEditor::underlineDiagnostics() {
  QList<QTextEdit::ExtraSelection> underlines;
  for (const auto &[line, mark] : marks) {
    if (!mark.diagnostic || line == 0 || underlines.size() == mostUnderlines)
      continue;
    QTextEdit::ExtraSelection underline{source.cursorOver(mark.diagnostic->range), {}};
    if (underline.cursor.selectedText().size() < 2)
      underline.cursor.movePosition(QTextCursor::EndOfWord, QTextCursor::KeepAnchor);
    if (!underline.cursor.hasSelection())
      underline.cursor.select(QTextCursor::LineUnderCursor);
    underline.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
    underline.format.setUnderlineColor(severityColour(mark.diagnostic->severity));
    underlines.append(underline);
  }
  setExtraSelections(underlines);
}

void SourceEditor::showFocus(const QObject *origin) {
  viewport()->update();
  const LineSet &lines = session.focus().source;
  if (origin == this || lines.empty())
    return;
  const QScopedValueRollback moving(movingCursor, true);
  QTextCursor cursor = textCursor();
  cursor.setPosition(source.positionOf(lines.spans().front().first, 1));
  const bool inView =
      viewport()->rect().adjusted(-INT16_MAX, 0, 0, -2 * fontMetrics().height()).contains(cursorRect(cursor));
  setTextCursor(cursor);
  if (!inView)
    centerCursor();
}

template <typename Visit> void SourceEditor::forVisibleBlocks(Visit visit) {
  QTextBlock block = firstVisibleBlock();
  for (double top = blockBoundingGeometry(block).translated(contentOffset()).top();
       block.isValid() && top < viewport()->height(); block = block.next()) {
    const double height = blockBoundingRect(block).height();
    visit(block, top, height);
    top += height;
  }
}

// `QSyntaxHighlighter` colours the whole text at once, which takes seconds for a model.
void SourceEditor::colourVisibleLines() {
  const QSignalBlocker notAnEdit(document());
  forVisibleBlocks([&](QTextBlock block, double, double) {
    const QString text = block.text();
    const int stamp = static_cast<int>(qHash(text, colourOf(viz::palette::ink).rgb()) & INT_MAX);
    if (block.userState() == stamp)
      return;
    block.setUserState(stamp);
    QList<QTextLayout::FormatRange> ranges = highlight(text, Language::Mlir);
    QTextCharFormat placeholder;
    placeholder.setBackground(colourOf(viz::palette::changedFill));
    for (const QTextLayout::FormatRange &range : block.textFormats())
      if (ElidedRuns::isPlaceholder(range.format))
        ranges.append({range.start, range.length, placeholder});
    block.layout()->setFormats(ranges);
    document()->markContentsDirty(block.position(), block.length());
  });
}

void SourceEditor::paintEvent(QPaintEvent *event) {
  colourVisibleLines();
  QPainter painter(viewport());
  forVisibleBlocks([&](const QTextBlock &block, double top, double height) {
    if (session.focus().source.contains(block.blockNumber() + 1))
      painter.fillRect(QRectF(0, top, viewport()->width(), height), colourOf(viz::palette::accentFill));
  });
  painter.end();
  QPlainTextEdit::paintEvent(event);
}

void SourceEditor::placeGutter() {
  const int width =
      markWidth + fontMetrics().horizontalAdvance(QString::number(std::max(99, blockCount()))) + 8;
  setViewportMargins(width, 0, 0, 0);
  gutter->setGeometry(0, 0, width, height());
}

void SourceEditor::paintGutter() {
  QPainter painter(gutter);
  painter.fillRect(gutter->rect(), palette().alternateBase());
  painter.setClipRect(0, 0, gutter->width(), viewport()->height());
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setFont(font());
  forVisibleBlocks([&](const QTextBlock &block, double top, double) {
    const int line = block.blockNumber() + 1;
    const QRectF row(0, top, gutter->width() - 5, fontMetrics().height());
    const double heat = badgeAt(line).heat;
    painter.fillRect(row.adjusted(0, 0, 5, 0), shadeOf(heat));
    painter.setPen(colourOf(line == cursorLine || heat > 0.3 ? Tone::Neutral : Tone::Muted));
    painter.drawText(row, Qt::AlignRight, QString::number(line));
    const auto mark = marks.find(line);
    if (mark == marks.end())
      return;
    const QPointF centre(markWidth / 2.0 + 1, row.center().y());
    if (const Diagnostic *diagnostic = mark->second.diagnostic) {
      painter.setPen(Qt::NoPen);
      painter.setBrush(severityColour(diagnostic->severity));
      painter.drawEllipse(centre, 4.5, 4.5);
    } else if (const Site *site = mark->second.site) {
      painter.setPen(site->applies ? colourOf(viz::palette::accent) : colourOf(Tone::Muted));
      painter.setBrush(site->applies ? QBrush(colourOf(viz::palette::accent)) : Qt::NoBrush);
      painter.drawPolygon(QPolygonF({{-3.5, -4.5}, {4, 0}, {-3.5, 4.5}}).translated(centre));
    }
  });
}

QPoint SourceEditor::markPosition(int line) const {
  return {markWidth / 2, cursorRect(QTextCursor(document()->findBlockByNumber(line - 1))).center().y()};
}

view::Badge SourceEditor::badgeAt(int line) const {
  return session.status().state == Status::Fresh ? session.preview().badgeAtSource(line) : view::Badge();
}

SourceEditor::Marks SourceEditor::marksAt(QPoint point) const {
  const auto mark = marks.find(cursorForPosition(point).blockNumber() + 1);
  return mark == marks.end() ? Marks{} : mark->second;
}

QString SourceEditor::tipFor(const Marks &lineMarks) const {
  if (lineMarks.diagnostic)
    return qs(lineMarks.diagnostic->message);
  if (const Site *site = lineMarks.site)
    return qs(site->transform) + ": " + (site->reason ? qs(*site->reason) : tr("click to preview"));
  return {};
}

bool SourceEditor::eventFilter(QObject *watched, QEvent *event) {
  if (watched != gutter)
    return QPlainTextEdit::eventFilter(watched, event);
  if (event->type() == QEvent::Paint) {
    paintGutter();
  } else if (event->type() == QEvent::ToolTip) {
    const auto *help = static_cast<QHelpEvent *>(event);
    QToolTip::showText(help->globalPos(), plainTip(tipFor(marksAt({0, help->pos().y()}))), gutter);
  } else if (event->type() == QEvent::MouseButtonPress) {
    const Site *site = marksAt({0, static_cast<QMouseEvent *>(event)->pos().y()}).site;
    if (site && listing == session.sourceListing()) {
      const StepChoice choice = choiceFor(*listing, *site);
      session.goToStep(0);
      session.choose(choice);
    }
  } else {
    return false;
  }
  return true;
}

bool SourceEditor::viewportEvent(QEvent *event) {
  if (event->type() != QEvent::ToolTip)
    return QPlainTextEdit::viewportEvent(event);
  const auto *help = static_cast<QHelpEvent *>(event);
  // A cursor has the format of the character before it.
  const QPoint pastCharacter = help->pos() + QPoint(fontMetrics().averageCharWidth() / 2, 0);
  QString tip = source.elidedRuns().describe(cursorForPosition(pastCharacter).charFormat());
  if (tip.isEmpty())
    tip = tipFor({.diagnostic = marksAt(help->pos()).diagnostic});
  if (tip.isEmpty())
    tip = qs(badgeAt(cursorForPosition(help->pos()).blockNumber() + 1).text);
  QToolTip::showText(help->globalPos(), plainTip(tip), viewport());
  return true;
}

void SourceEditor::resizeEvent(QResizeEvent *event) {
  // The list of problems takes its room from the editor, and must not cover the line being typed.
  const int cursorTop = cursorRect().top();
  QPlainTextEdit::resizeEvent(event);
  if (hasFocus() && cursorTop >= 0 && cursorTop < event->oldSize().height())
    ensureCursorVisible();
  placeGutter();
}

void SourceEditor::changeEvent(QEvent *event) {
  QPlainTextEdit::changeEvent(event);
  if (event->type() == QEvent::PaletteChange)
    underlineDiagnostics();
}

void SourceEditor::keyPressEvent(QKeyEvent *event) {
  // Also with Shift, for which Qt would insert U+2028.
  if (isReadOnly() || (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter)) {
    QPlainTextEdit::keyPressEvent(event);
    return;
  }
  const QString before = textCursor().block().text().left(textCursor().positionInBlock());
  const auto code = std::ranges::find_if(before, [](QChar each) { return each != ' ' && each != '\t'; });
  source.paste(textCursor(), '\n' + before.left(code - before.begin()).toUtf8());
  ensureCursorVisible();
}

QMimeData *SourceEditor::createMimeDataFromSelection() const {
  auto *data = new QMimeData;
  const QByteArray bytes = source.bytesOf(textCursor());
  data->setData("text/plain", bytes);
  data->setData(exactBytesType, bytes);
  return data;
}

// A dropped file is the window's to open.
bool SourceEditor::canInsertFromMimeData(const QMimeData *data) const {
  return data->hasText() && !data->hasUrls();
}

void SourceEditor::insertFromMimeData(const QMimeData *data) {
  if (isReadOnly())
    return;
  source.paste(textCursor(),
               data->hasFormat(exactBytesType) ? data->data(exactBytesType) : data->text().toUtf8());
  ensureCursorVisible();
}

} // namespace loupe::gui
