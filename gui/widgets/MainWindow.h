// The window: its panes and what it remembers. MainWindowMenus.cpp has its commands.
#pragma once

#include "gui/widgets/FileCommands.h"
#include "gui/widgets/Settings.h"

#include <QMainWindow>

class QStackedWidget;

namespace loupe::gui {

class GraphPane;
class SitesPane;
class SourcePane;

/// Names the application, and gives it its icon and style.
void setUpApplication();

class MainWindow : public QMainWindow {
  Q_OBJECT
public:
  MainWindow(const Request &options, Settings remembered, const std::optional<Board> &given = {});
  ~MainWindow() override;

  EditedFile &document() { return source; }
  PreviewSession &session() { return work; }
  FileCommands &files() { return fileCommands; }

protected:
  void closeEvent(QCloseEvent *event) override;
  void dragEnterEvent(QDragEnterEvent *event) override;
  void dropEvent(QDropEvent *event) override;

private:
  void makePanes();
  void arrangePanes();
  void showWorkspace();
  void showGraphsOnly(bool only);
  void showTitle();
  void makeStatusBar();

  void bringForward(QDockWidget *dock);
  void showProfilePanes();
  void makeCommands();
  void makeFileMenu();
  void makeEditMenu();
  void makeViewMenu();
  void makeTransformMenu();
  void confirmAndApply();
  void measure();
  /// Returns false if the user cancels.
  bool askForBoard();
  void makeHelpMenu();
  void makeToolBar();
  /// Enables the action while `condition` holds.
  QAction *when(const std::function<bool()> &condition, QAction *action);
  void updateCommands();

  Settings settings;
  /// A core from the command line is for this run only.
  std::string firstCpu;
  /// It comes from the command line, for this run only, or from the settings.
  Board board;
  EditedFile source;
  PreviewSession work;
  FileCommands fileCommands;

  QStackedWidget *pages = nullptr;
  SourcePane *sourcePane = nullptr;
  SitesPane *sitesPane = nullptr;
  GraphPane *graphPane = nullptr;
  QToolBar *toolBar = nullptr;
  struct {
    QDockWidget *sites, *source, *diff, *assembly, *cost, *ops, *variants, *profile, *roofline, *timings;

    auto all() const {
      return std::array{sites, source, diff, assembly, cost, ops, variants, profile, roofline, timings};
    }
  } docks{};
  struct {
    QAction *open, *save, *undo, *redo, *back, *forward, *addStep, *removeStep, *check, *apply, *cancel,
        *graphsOnly, *fastMath, *measure;
  } commands{};
  std::vector<std::pair<QAction *, std::function<bool()>>> conditions;
  bool inWorkspace = false;
};

} // namespace loupe::gui
