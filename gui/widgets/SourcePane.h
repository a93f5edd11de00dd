// The editor, with its find bar and the list of problems.
#pragma once

#include "gui/widgets/FindBar.h"
#include "gui/widgets/SourceEditor.h"

class QListWidget;

namespace loupe::gui {

class SourcePane : public QWidget {
public:
  SourcePane(EditedFile &source, PreviewSession &session);

  SourceEditor *editor() const { return text; }
  FindBar *finder() const { return findBar; }
  /// Empty unless the selection is within one line.
  QString selectedWords() const;
  void askForLine();

private:
  bool find(const QString &words, FindBar::From from);
  void showProblems();
  void showProblemMenu(QPoint point);

  EditedFile &source;
  PreviewSession &session;
  SourceEditor *text;
  FindBar *findBar;
  QListWidget *problems;
  ReportPtr listing;
};

} // namespace loupe::gui
