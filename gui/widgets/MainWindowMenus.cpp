// The window's menus, shortcuts and tool bar.
#include "gui/widgets/MainWindow.h"

#include "gui/model/Strings.h"
#include "gui/widgets/Bars.h"
#include "gui/widgets/BoardDialog.h"
#include "gui/widgets/GraphPane.h"
#include "gui/widgets/SitesPane.h"
#include "gui/widgets/SourcePane.h"
#include "viz/model/Phrases.h"

#include <QtWidgets>

namespace loupe::gui {
namespace {

bool always() { return true; }

void listFiles(QMenu *menu, FileCommands &files, const QStringList &paths, bool withFolder) {
  menu->clear();
  for (const QString &path : paths)
    menu->addAction((withFolder ? QString(path) : QFileInfo(path).fileName()).replace('&', "&&"), &files,
                    [&files, path] { files.open(path); });
  menu->setEnabled(!paths.isEmpty());
}

} // namespace

void MainWindow::makeCommands() {
  makeFileMenu();
  makeEditMenu();
  makeViewMenu();
  makeTransformMenu();
  makeHelpMenu();
  makeToolBar();
}

QAction *MainWindow::when(const std::function<bool()> &condition, QAction *action) {
  conditions.emplace_back(action, condition);
  return action;
}

void MainWindow::updateCommands() {
  for (const auto &[action, condition] : conditions)
    action->setEnabled(inWorkspace && condition());
}

void MainWindow::makeFileMenu() {
  FileCommands *files = &fileCommands;
  QMenu *menu = menuBar()->addMenu(tr("&File"));
  menu->addAction(tr("&New"), QKeySequence::New, files, &FileCommands::startNew);
  commands.open =
      menu->addAction(actionIcon("open"), tr("&Open…"), QKeySequence::Open, files, &FileCommands::askToOpen);
  QMenu *recent = menu->addMenu(tr("Open &Recent"));
  connect(menu, &QMenu::aboutToShow, this,
          [=, this] { listFiles(recent, *files, settings.recentFiles, true); });
  listFiles(menu->addMenu(tr("Open E&xample")), *files, FileCommands::examples(), false);
  menu->addAction(tr("&Compare Two Files…"), tr("Ctrl+Shift+O"), files, &FileCommands::askToCompare);
  when(always, menu->addAction(tr("Open &Timings…"), files, &FileCommands::askForTimings));
  menu->addSeparator();
  auto isText = [this] { return source.form() != EditedFile::Form::Binary; };
  commands.save = when(isText, menu->addAction(actionIcon("save"), tr("&Save"), QKeySequence::Save, files,
                                               &FileCommands::save));
  when(isText, menu->addAction(tr("Save &As…"), tr("Ctrl+Shift+S"), files, &FileCommands::saveAs));
  QMenu *exports = menu->addMenu(tr("&Export"));
  for (const auto &[text, format] : {std::pair{tr("Graphs as &SVG…"), ExportFormat::Svg},
                                     {tr("Graphs as &PNG…"), ExportFormat::Png},
                                     {tr("&Walkthrough as HTML…"), ExportFormat::Html},
                                     {tr("Summary as &Markdown…"), ExportFormat::Markdown}})
    when([this] { return work.canCollect(); },
         exports->addAction(text, files, [=] { files->askToExport(format); }));
  menu->addSeparator();
  menu->addAction(tr("&Quit"), tr("Ctrl+Q"), this, &QWidget::close);
}

void MainWindow::makeEditMenu() {
  SourceEditor *editor = sourcePane->editor();
  auto selected = [editor] { return editor->textCursor().hasSelection(); };
  for (const auto signal :
       {&QPlainTextEdit::undoAvailable, &QPlainTextEdit::redoAvailable, &QPlainTextEdit::copyAvailable})
    connect(editor, signal, this, &MainWindow::updateCommands);

  QMenu *menu = menuBar()->addMenu(tr("&Edit"));
  commands.undo = when(
      [this] { return source.text()->isUndoAvailable(); },
      menu->addAction(actionIcon("undo"), tr("&Undo"), QKeySequence::Undo, editor, &QPlainTextEdit::undo));
  commands.redo = when(
      [this] { return source.text()->isRedoAvailable(); },
      menu->addAction(actionIcon("redo"), tr("&Redo"), QKeySequence::Redo, editor, &QPlainTextEdit::redo));
  commands.redo->setShortcuts({tr("Ctrl+Shift+Z"), tr("Ctrl+Y")});
  menu->addSeparator();
  // With the focus in another pane, these keys are that pane's.
  for (QAction *action :
       {when(selected, menu->addAction(tr("Cu&t"), QKeySequence::Cut, editor, &QPlainTextEdit::cut)),
        when(selected, menu->addAction(tr("&Copy"), QKeySequence::Copy, editor, &QPlainTextEdit::copy)),
        when(always, menu->addAction(tr("&Paste"), QKeySequence::Paste, editor, &QPlainTextEdit::paste)),
        when(always, menu->addAction(tr("Select &All"), QKeySequence::SelectAll, editor,
                                     &QPlainTextEdit::selectAll))})
    action->setShortcutContext(Qt::WidgetShortcut);
  menu->addSeparator();
  // In the pane that has the focus, or else in the source.
  const auto finder = [this] {
    FindBar *own = FindBar::around(QApplication::focusWidget());
    if (!own)
      bringForward(docks.source);
    return own ? own : sourcePane->finder();
  };
  when(always, menu->addAction(tr("&Find…"), QKeySequence::Find, this, [=, this] {
    FindBar *bar = finder();
    bar->start(bar == sourcePane->finder() ? sourcePane->selectedWords() : "");
  }));
  when(always,
       menu->addAction(tr("Find &Next"), Qt::Key_F3, this, [=] { finder()->again(FindBar::From::Next); }));
  when(always, menu->addAction(tr("Find Pre&vious"), tr("Shift+F3"), this,
                               [=] { finder()->again(FindBar::From::Previous); }));
  when(always, menu->addAction(tr("&Go to Line…"), tr("Ctrl+G"), this, [this] {
    bringForward(docks.source);
    sourcePane->askForLine();
  }));
}

void MainWindow::makeViewMenu() {
  QMenu *menu = menuBar()->addMenu(tr("&View"));
  menu->addActions(graphPane->actions());
  menu->addSeparator();
  int number = 0;
  for (QDockWidget *dock : docks.all())
    when(always, menu->addAction(dock->windowTitle(), tr("Alt+%1").arg(++number % 10), this, [this, dock] {
      bringForward(dock);
      dock->widget()->setFocus();
    }));
  commands.graphsOnly = when(always, menu->addAction(tr("&Graphs Only"), Qt::Key_F11));
  commands.graphsOnly->setCheckable(true);
  connect(commands.graphsOnly, &QAction::toggled, this, &MainWindow::showGraphsOnly);
  when(always, menu->addAction(tr("&Reset Panes"), this, &MainWindow::arrangePanes));
  menu->addSeparator();
  QMenu *themes = menu->addMenu(tr("T&heme"));
  auto *group = new QActionGroup(themes);
  for (const auto &[text, theme] : {std::pair{tr("As the &System"), ThemeChoice::System},
                                    {tr("&Light"), ThemeChoice::Light},
                                    {tr("&Dark"), ThemeChoice::Dark}}) {
    QAction *action =
        group->addAction(themes->addAction(text, this, [=, this] { applyTheme(settings.theme = theme); }));
    action->setCheckable(true);
    action->setChecked(theme == settings.theme);
  }
}

void MainWindow::makeTransformMenu() {
  QMenu *menu = menuBar()->addMenu(tr("&Transform"));
  auto add = [&](const char *icon, const QString &text, const QKeySequence &key, const QString &tip,
                 auto command) {
    QAction *action = menu->addAction(*icon ? actionIcon(icon) : QIcon(), text, key, this, command);
    action->setToolTip(tip + " (" + key.toString(QKeySequence::NativeText) + ")");
    return action;
  };
  commands.apply = when([this] { return work.canApply(); },
                        add("apply", tr("&Apply"), tr("Ctrl+Return"),
                            tr("Put the steps up to this one into the text"), [this] { confirmAndApply(); }));
  connect(&work, &PreviewSession::changed, this, [this, usual = commands.apply->toolTip()] {
    const QString loss = work.textLoss();
    commands.apply->setToolTip(loss.isEmpty() ? usual : plainTip(tr("Not applied, as %1.").arg(loss)));
  });
  commands.check = when(
      [this] { return work.status().state == Status::Fresh && !work.isChecking() && !work.showsProfile(); },
      add("run", tr("&Check"), tr("Ctrl+R"), tr("Run both sides in a sandbox and compare their results"),
          [this] { work.runCheck(); }));
  commands.measure =
      when([this] { return work.status().state == Status::Fresh && !work.isMeasuring(); },
           add("clock", tr("M&easure"), tr("Ctrl+M"),
               tr("Run this code on your board through ssh, and time it"), [this] { measure(); }));
  menu->addAction(tr("Your &Board…"), this, [this] { askForBoard(); });
  when(always, menu->addAction(tr("Pro&file"), tr("Ctrl+Shift+P"), this, [this] {
    work.choose({.profile = true});
    showProfilePanes();
  }));
  when(always, menu->addAction(tr("Pass &Pipeline…"), tr("Ctrl+P"), this, [this] {
    bringForward(docks.sites);
    sitesPane->focusPipeline();
  }));
  when(always, menu->addAction(tr("Sche&dule…"), this, [this] {
    const QString path =
        QFileDialog::getOpenFileName(this, tr("Preview a Schedule"), QFileInfo(source.path()).path());
    if (!path.isEmpty())
      work.choose({{scheduleStep(path.toStdString())}});
  }));
  const auto addSwitch = [&](const QString &title, bool Request::*option, const QString &tip) {
    QAction *action =
        menu->addAction(title, this, [this, option](bool allowed) { work.allow(option, allowed); });
    action->setCheckable(true);
    action->setChecked(work.options().*option);
    action->setToolTip(tip);
    return action;
  };
  commands.fastMath =
      addSwitch(tr("&Fast Math"), &Request::fastMath,
                tr("As --fast-math: Apply the Best may approximate exp and its kin, and choose Winograd, in "
                   "which one large or infinite input corrupts nearby outputs"));
  addSwitch(tr("Fold &Weights"), &Request::foldWeights,
            tr("As --fold-weights: a kernel may add a packed copy of its constant operands to the file"));
  menu->addAction(tr("Your &Own Compiler…"), this, [this] {
    bool accepted = false;
    const QString tool = QInputDialog::getText(
        this, tr("Your Own Compiler"),
        tr("The opt program that reads the text and runs the passes: a path, or a name on PATH.\n"
           "Leave it empty for Loupe's own MLIR."),
        QLineEdit::Normal, qs(work.options().tool), &accepted);
    if (accepted)
      work.setTool((settings.tool = tool.trimmed()).toStdString());
  });
  menu->addSeparator();
  auto chained = [this] { return work.comparedName().isEmpty() && work.stepCount() > 1; };
  commands.addStep = when([this] { return work.canAddStep(); },
                          add("plus", tr("Add &Step"), tr("Ctrl+Shift+N"),
                              tr("Run another transform on this step's output"), [this] { work.addStep(); }));
  commands.removeStep = when([=, this] { return chained() && !work.showsWhole(); },
                             add("minus", tr("Re&move Step"), tr("Ctrl+Shift+W"), tr("Remove this step"),
                                 [this] { work.removeStep(); }));
  commands.back = when([=, this] { return chained() && work.currentStep() > 0; },
                       add("back", tr("Pre&vious Step"), tr("Alt+Left"), tr("Previous step"),
                           [this] { work.goToStep(work.currentStep() - 1); }));
  commands.forward = when([=, this] { return chained() && !work.showsWhole(); },
                          add("forward", tr("&Next Step"), tr("Alt+Right"), tr("Next step"),
                              [this] { work.goToStep(work.currentStep() + 1); }));
  menu->addSeparator();
  when(always, menu->addAction(tr("&Run Again"), Qt::Key_F5, &work, &PreviewSession::refresh));
  commands.cancel =
      add("", tr("Cance&l"), tr("Ctrl+."), tr("Stop the work in progress"), [this] { work.cancel(); });
}

bool MainWindow::askForBoard() {
  const std::optional<Board> chosen = runBoardDialog(this, board);
  if (!chosen)
    return false;
  board = *chosen;
  settings.board = qs(board.destination);
  settings.boardPrefix = qs(board.prefix);
  return true;
}

void MainWindow::measure() {
  if (!board.destination.empty() || askForBoard())
    work.measure(board);
}

void MainWindow::confirmAndApply() {
  if (const QString caution = work.cautionBeforeApply(); !caution.isEmpty()) {
    const ReportPtr asked = work.preview().results.report;
    QMessageBox box(QMessageBox::Warning, tr("Apply This Rewrite?"), caution, QMessageBox::Cancel, this);
    box.setTextFormat(Qt::PlainText);
    const QPushButton *anyway = box.addButton(tr("&Apply Anyway"), QMessageBox::DestructiveRole);
    QPushButton *check = work.preview().hasCheck() || work.isChecking()
                             ? nullptr
                             : box.addButton(tr("&Check"), QMessageBox::AcceptRole);
    box.setDefaultButton(check ? check : static_cast<QPushButton *>(box.button(QMessageBox::Cancel)));
    box.exec();
    if (check && box.clickedButton() == check)
      work.runCheck();
    // The file or a schedule may have changed while the question stood.
    if (box.clickedButton() != anyway || !work.canApply() ||
        work.preview().results.report->edits != asked->edits)
      return;
  }
  work.apply();
}

void MainWindow::makeHelpMenu() {
  QMenu *menu = menuBar()->addMenu(tr("&Help"));
  menu->addAction(tr("&About MLIR Loupe"), this, [this] {
    QMessageBox::about(
        this, tr("About"),
        tr("<h3>MLIR Loupe %1</h3><p>Shows what an MLIR transform changes, whether the results are the same "
           "and "
           "whether it is faster on RISC-V Vector cores.</p><p>%2</p><p>Apache-2.0 WITH LLVM-exception</p>")
            .arg(QApplication::applicationVersion(), qs(view::estimateCaveat)));
  });
  menu->addAction(tr("About &Qt"), qApp, &QApplication::aboutQt);
}

void MainWindow::makeToolBar() {
  toolBar = addToolBar(tr("Tool Bar"));
  toolBar->setObjectName("toolBar");
  toolBar->setMovable(false);
  toolBar->setIconSize({16, 16});
  toolBar->toggleViewAction()->setVisible(false);
  auto withText = [this](QAction *action, const char *name) {
    toolBar->addAction(action);
    auto *button = static_cast<QToolButton *>(toolBar->widgetForAction(action));
    button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    button->setObjectName(name);
  };
  toolBar->addActions({commands.open, commands.save, commands.undo, commands.redo});
  toolBar->addSeparator();
  toolBar->addActions({commands.back, commands.forward});
  toolBar->addWidget(makeStepBar(work));
  withText(commands.addStep, "addStep");
  toolBar->addAction(commands.removeStep);
  auto *gap = new QWidget;
  gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  toolBar->addWidget(gap);
  toolBar->addWidget(new QLabel(tr("Core ")));
  toolBar->addWidget(makeCoreChooser(work));
  withText(commands.fastMath, "fastMath");
  toolBar->addSeparator();
  withText(commands.check, "check");
  withText(commands.measure, "measure");
  withText(commands.apply, "apply");
  toolBar->hide();
}

} // namespace loupe::gui
