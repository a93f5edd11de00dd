#include "gui/widgets/MainWindow.h"

#include "gui/model/Strings.h"
#include "gui/widgets/Bars.h"
#include "gui/widgets/FigurePanes.h"
#include "gui/widgets/GraphPane.h"
#include "gui/widgets/LayersPane.h"
#include "gui/widgets/ListingPanes.h"
#include "gui/widgets/PlotPane.h"
#include "gui/widgets/SitesPane.h"
#include "gui/widgets/SourcePane.h"
#include "gui/widgets/WelcomePage.h"

#include <QtWidgets>

namespace loupe::gui {
namespace {

QStringList droppedFiles(const QMimeData &data) {
  QStringList paths;
  for (const QUrl &url : data.urls())
    if (url.isLocalFile())
      paths.append(url.toLocalFile());
  return paths;
}

} // namespace

void setUpApplication() {
  QApplication::setApplicationName("mlir-loupe-gui");
  QApplication::setApplicationDisplayName("MLIR Loupe");
  QApplication::setApplicationVersion(LOUPE_GUI_VERSION);
  QApplication::setDesktopFileName("mlir-loupe");
  QApplication::setWindowIcon(QIcon(":/icons/mlir-loupe.svg"));
  QApplication::setStyle(makeStyle());
  view::optionNames = {{"--fast-math", "Fast Math"}, {"--fold-weights", "Fold Weights"}};
  // The offscreen platform says this at each change of layout.
  static const QtMessageHandler next =
      qInstallMessageHandler([](QtMsgType type, const QMessageLogContext &context, const QString &text) {
        if (!text.startsWith("This plugin does not support"))
          next(type, context, text);
      });
}

MainWindow::MainWindow(const Request &options, Settings remembered, const std::optional<Board> &given)
    : settings(std::move(remembered)), firstCpu(options.cpu),
      board(given.value_or(Board{settings.board.toStdString(), settings.boardPrefix.toStdString()})),
      work(source, options), fileCommands(this, source, work, settings.recentFiles) {
  setAcceptDrops(true);
  makePanes();
  makeCommands();
  makeStatusBar();
  if (!restoreGeometry(settings.geometry))
    resize(QSize(1600, 1000).boundedTo(screen()->availableSize()));

  connect(&fileCommands, &FileCommands::opened, this, &MainWindow::showWorkspace);
  connect(&source, &EditedFile::stateChanged, this, &MainWindow::showTitle);
  connect(&source, &EditedFile::stateChanged, this, &MainWindow::updateCommands);
  connect(&work, &PreviewSession::changed, this, &MainWindow::updateCommands);
  updateCommands();
}

// The panes refer to the session and the document, and as children they would outlive both.
MainWindow::~MainWindow() {
  work.blockSignals(true);
  for (QDockWidget *dock : docks.all()) {
    dock->disconnect(this);
    delete dock;
  }
  delete pages;
}

void MainWindow::makePanes() {
  graphPane = new GraphPane(work);
  pages = new QStackedWidget;
  pages->addWidget(makeWelcomePage(fileCommands, settings.recentFiles));
  pages->addWidget(stacked({makeVerdictBar(work), graphPane}, graphPane));
  setCentralWidget(pages);

  auto dock = [this](const char *name, const QString &title, QWidget *content) {
    auto *pane = new QDockWidget(title, this);
    pane->setObjectName(name);
    pane->setWidget(content);
    pane->hide();
    return pane;
  };
  sitesPane = new SitesPane(work);
  sourcePane = new SourcePane(source, work);
  docks = {dock("sitesPane", tr("Sites"), sitesPane),
           dock("sourcePane", tr("Source"), sourcePane),
           dock("diffPane", tr("IR Diff"), makeDiffPane(work)),
           dock("assemblyPane", tr("Assembly"), makeAssemblyPane(work)),
           dock("costPane", tr("Cost"), makeCostPane(work)),
           dock("opsPane", tr("Op Counts"), makeOpCountPane(work)),
           dock("variantsPane", tr("Variants"), makeVariantsPane(work)),
           dock("profilePane", tr("Profile"), makeLayersPane(work)),
           dock("rooflinePane", tr("Roofline"), new PlotPane(work, PlotPane::Kind::Roofline)),
           dock("timingsPane", tr("Timings"), new PlotPane(work, PlotPane::Kind::Timings))};
  connect(&work, &PreviewSession::measured, this, [this] {
    bringForward(docks.timings);
    if (const FunctionReport *function = work.preview().function(); function && function->isModel)
      bringForward(docks.profile);
  });
  connect(&work, &PreviewSession::changed, this, [this, shown = false]() mutable {
    if (!std::exchange(shown, work.showsProfile()) && shown && inWorkspace &&
        !commands.graphsOnly->isChecked())
      showProfilePanes();
  });
  // Variants take many times the work of a preview, so they wait until they are looked at.
  connect(docks.variants, &QDockWidget::visibilityChanged, this,
          [this](bool visible) { work.setVariantsWanted(visible); });
  setDockNestingEnabled(true);
}

void MainWindow::arrangePanes() {
  commands.graphsOnly->setChecked(false);
  for (QDockWidget *dock : docks.all()) {
    dock->setFloating(false);
    removeDockWidget(dock);
  }
  addDockWidget(Qt::LeftDockWidgetArea, docks.sites);
  addDockWidget(Qt::BottomDockWidgetArea, docks.source);
  addDockWidget(Qt::BottomDockWidgetArea, docks.diff);
  addDockWidget(Qt::BottomDockWidgetArea, docks.cost);
  tabifyDockWidget(docks.diff, docks.assembly);
  tabifyDockWidget(docks.diff, docks.profile);
  tabifyDockWidget(docks.cost, docks.ops);
  tabifyDockWidget(docks.cost, docks.variants);
  tabifyDockWidget(docks.cost, docks.roofline);
  tabifyDockWidget(docks.cost, docks.timings);
  for (QDockWidget *dock : docks.all())
    dock->show();
  docks.diff->raise();
  docks.cost->raise();
  const int figures = std::max(420, width() / 4);
  resizeDocks({docks.sites}, {std::max(250, width() / 6)}, Qt::Horizontal);
  resizeDocks({docks.source, docks.diff, docks.cost},
              {(width() - figures) / 2, (width() - figures) / 2, figures}, Qt::Horizontal);
  resizeDocks({docks.source}, {height() * 3 / 10}, Qt::Vertical);
}

void MainWindow::showWorkspace() {
  if (std::exchange(inWorkspace, true))
    return;
  // Left in the stack, the welcome page would set the least size of the graphs.
  QWidget *welcome = pages->widget(0);
  pages->removeWidget(welcome);
  welcome->deleteLater();
  toolBar->show();
  arrangePanes();
  restoreState(settings.panes, Settings::formatVersion);
  if (work.showsProfile())
    showProfilePanes();
  else if (work.options().timings)
    bringForward(docks.timings);
  sourcePane->setFocus();
  showTitle();
  updateCommands();
}

void MainWindow::showGraphsOnly(bool only) {
  if (!only) {
    restoreState(settings.panes, Settings::formatVersion);
    return;
  }
  settings.panes = saveState(Settings::formatVersion);
  for (QDockWidget *dock : docks.all())
    dock->hide();
}

void MainWindow::bringForward(QDockWidget *dock) {
  commands.graphsOnly->setChecked(false);
  dock->show();
  dock->raise();
}

void MainWindow::showProfilePanes() {
  bringForward(work.options().timings ? docks.timings : docks.roofline);
  bringForward(docks.profile);
  // The table needs the room more than the text does.
  constexpr int tableWidth = 720, figuresWidth = 350;
  if (!docks.profile->isFloating() && docks.profile->width() < tableWidth)
    resizeDocks({docks.source, docks.profile, docks.roofline},
                {std::max(1, width() - tableWidth - figuresWidth), tableWidth, figuresWidth}, Qt::Horizontal);
}

void MainWindow::showTitle() {
  setWindowTitle(source.name().replace("[*]", "[*][*]") + "[*]");
  setWindowModified(source.isModified());
}

void MainWindow::makeStatusBar() {
  auto *position = new QLabel;
  auto *format = new QLabel;
  format->setObjectName("format");
  format->setContentsMargins(12, 0, 6, 0);
  statusBar()->setSizeGripEnabled(false);
  statusBar()->addPermanentWidget(makeBusyBar(work, commands.cancel));
  statusBar()->addPermanentWidget(position);
  statusBar()->addPermanentWidget(format);
  connect(sourcePane->editor(), &QPlainTextEdit::cursorPositionChanged, position, [this, position] {
    const QTextCursor cursor = sourcePane->editor()->textCursor();
    if (inWorkspace)
      position->setText(
          tr("Line %1, column %2").arg(cursor.blockNumber() + 1).arg(cursor.positionInBlock() + 1));
  });
  connect(&source, &EditedFile::stateChanged, format,
          [this, format] { format->setText(source.formatName()); });
  connect(&fileCommands, &FileCommands::told, this,
          [this](const QString &message) { statusBar()->showMessage(message, 8000); });
}

void MainWindow::closeEvent(QCloseEvent *event) {
  if (!fileCommands.mayDiscardEdits()) {
    event->ignore();
    return;
  }
  settings.geometry = saveGeometry();
  if (inWorkspace && !commands.graphsOnly->isChecked())
    settings.panes = saveState(Settings::formatVersion);
  if (work.options().cpu != firstCpu)
    settings.cpu = qs(work.options().cpu);
  settings.save();
}

void MainWindow::dragEnterEvent(QDragEnterEvent *event) {
  if (const qsizetype count = droppedFiles(*event->mimeData()).size(); count == 1 || count == 2)
    event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent *event) {
  event->setDropAction(Qt::CopyAction);
  event->accept();
  // Later, so that a question about unsaved edits does not hold up the program that the files came from.
  QTimer::singleShot(0, this, [this, paths = droppedFiles(*event->mimeData())] {
    if (paths.size() == 2)
      fileCommands.compare(paths.first(), paths.last());
    else if (paths.size() == 1)
      fileCommands.open(paths.first());
  });
}

} // namespace loupe::gui
