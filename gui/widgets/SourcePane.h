// The editor, with its find bar and the list of problems.
#pragma once

#include "gui/widgets/SourceEditor.h"

class QLineEdit;
class QListWidget;
class QToolBar;

namespace loupe::gui {

class ToneLabel;

class SourcePane : public QWidget {
public:
  SourcePane(EditedFile &source, PreviewSession &session);

  SourceEditor *editor() const { return text; }
  void startFind();
  void findAgain(bool backward);
  void askForLine();

private:
  void find(QTextCursor from, bool backward);
  void showProblems();
  void showProblemMenu(QPoint point);

  EditedFile &source;
  PreviewSession &session;
  SourceEditor *text;
  QToolBar *findBar;
  QLineEdit *findField;
  ToneLabel *findResult;
  QListWidget *problems;
  ReportPtr listing;
};

} // namespace loupe::gui
