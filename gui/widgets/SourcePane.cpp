#include "gui/widgets/SourcePane.h"

#include "gui/model/Strings.h"
#include "gui/widgets/Theme.h"
#include "support/text/Shorten.h"

#include <QtWidgets>

namespace loupe::gui {

SourcePane::SourcePane(EditedFile &source, PreviewSession &session)
    : source(source), session(session), text(new SourceEditor(source, session)),
      findBar(new FindBar("find", text,
                          [this](const QString &words, FindBar::From from) { return find(words, from); })),
      problems(new QListWidget) {
  problems->setObjectName("problems");
  problems->setAccessibleName(tr("Problems"));
  problems->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  problems->setContextMenuPolicy(Qt::CustomContextMenu);
  problems->setIconSize({14, 14});
  problems->hide();
  for (const auto signal : {&QListWidget::itemClicked, &QListWidget::itemActivated})
    connect(problems, signal, this, [this](const QListWidgetItem *item) {
      if (const Diagnostic &problem = listing->diagnostics[problems->row(item)];
          problem.file == listing->file)
        text->goTo(problem.range.line, problem.range.column);
    });
  connect(problems, &QWidget::customContextMenuRequested, this, &SourcePane::showProblemMenu);
  connect(&session, &PreviewSession::changed, this, &SourcePane::showProblems);

  stacked({text, findBar, problems}, text, this);
  setFocusProxy(text);
}

QString SourcePane::selectedWords() const {
  const QString selected = text->textCursor().selectedText();
  return selected.contains(QChar::ParagraphSeparator) ? "" : selected;
}

bool SourcePane::find(const QString &words, FindBar::From from) {
  const bool backward = from == FindBar::From::Previous;
  const QTextDocument::FindFlags flags = backward ? QTextDocument::FindBackward : QTextDocument::FindFlags();
  QTextCursor start = text->textCursor();
  if (from == FindBar::From::Here)
    start.setPosition(start.selectionStart());
  QTextCursor found = source.text()->find(words, start, flags);
  if (found.isNull()) {
    start.movePosition(backward ? QTextCursor::End : QTextCursor::Start);
    found = source.text()->find(words, start, flags);
  }
  if (!found.isNull())
    text->setTextCursor(found);
  return !found.isNull();
}

void SourcePane::askForLine() {
  bool accepted = false;
  const int line =
      QInputDialog::getInt(this, tr("Go to Line"), tr("Line:"), text->textCursor().blockNumber() + 1, 1,
                           text->blockCount(), 1, &accepted);
  if (accepted)
    text->goTo(line, 1);
}

void SourcePane::showProblems() {
  constexpr int mostListed = 500;
  constexpr int mostRowsInView = 3;
  const ReportPtr latest = session.sourceListing();
  if (!latest || latest == listing)
    return;
  listing = latest;
  problems->clear();
  for (const Diagnostic &problem : listing->diagnostics) {
    if (problems->count() == mostListed)
      break;
    const QString message = qs(shortened(problem.message, 2000));
    QString place = problem.file == listing->file ? "" : qs(problem.file) + ":";
    if (problem.range.line > 0)
      place += QString("%1:%2  ").arg(problem.range.line).arg(problem.range.column);
    const auto icon = problem.severity == Severity::Error     ? QStyle::SP_MessageBoxCritical
                      : problem.severity == Severity::Warning ? QStyle::SP_MessageBoxWarning
                                                              : QStyle::SP_MessageBoxInformation;
    auto *item = new QListWidgetItem(style()->standardIcon(icon), place + message.simplified(), problems);
    item->setToolTip(plainTip(problem.fix ? message + tr("\nRight-click for a fix.") : message));
  }
  problems->setVisible(problems->count() > 0);
  if (problems->count() > 0)
    problems->setFixedHeight(std::min(problems->count(), mostRowsInView) * problems->sizeHintForRow(0) + 4);
}

void SourcePane::showProblemMenu(QPoint point) {
  const QListWidgetItem *item = problems->itemAt(point);
  if (!item)
    return;
  const ReportPtr asked = listing;
  const Diagnostic &problem = asked->diagnostics[problems->row(item)];
  QMenu menu;
  if (problem.fix)
    menu.addAction(qs(problem.fix->title).replace('&', "&&"), this, [&] {
      // Its offsets are for one version of the text.
      if (asked == session.sourceListing())
        source.apply({problem.fix->edits});
    });
  menu.addAction(tr("Copy Message"), this, [&] { QApplication::clipboard()->setText(qs(problem.message)); });
  menu.exec(problems->viewport()->mapToGlobal(point));
}

} // namespace loupe::gui
