#include "gui/widgets/WelcomePage.h"

#include "gui/widgets/FileCommands.h"
#include "gui/widgets/Theme.h"

#include <QtWidgets>

namespace loupe::gui {
namespace {

constexpr int welcomeWidth = 820;

/// The first sentence of the comment that an example opens with.
QString summaryOf(const QString &path) {
  QFile file(path);
  QString comment;
  if (file.open(QIODevice::ReadOnly))
    for (QString line = file.readLine(); line.startsWith("//"); line = file.readLine())
      comment += line.mid(2);
  return comment.simplified().section(". ", 0, 0, QString::SectionIncludeTrailingSep).trimmed();
}

QLabel *makeHeading(const QString &text, double scale) {
  auto *label = new QLabel(text);
  QFont font = label->font();
  font.setBold(true);
  font.setPointSizeF(font.pointSizeF() * scale);
  label->setFont(font);
  return label;
}

QWidget *makeFileList(const QString &name, FileCommands &files, const QStringList &paths,
                      const std::function<QString(const QString &)> &describe) {
  auto *list = new QTreeWidget;
  list->setObjectName(name);
  list->setColumnCount(2);
  list->setHeaderHidden(true);
  list->setRootIsDecorated(false);
  list->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list->setColumnWidth(0, 190);
  list->setCursor(Qt::PointingHandCursor);
  const int rowHeight = list->fontMetrics().height() + 12;
  for (const QString &path : paths) {
    auto *item = new QTreeWidgetItem(list, {QFileInfo(path).fileName(), describe(path)});
    QFont bold = list->font();
    bold.setBold(true);
    item->setFont(0, bold);
    item->setSizeHint(0, {0, rowHeight});
  }
  list->setFixedHeight(static_cast<int>(paths.size()) * rowHeight + 2 * list->frameWidth());
  for (const auto signal : {&QTreeWidget::clicked, &QTreeWidget::activated})
    QObject::connect(list, signal, &files, [&files, list, paths](const QModelIndex &index) {
      if (list->isVisible())
        files.open(paths[index.row()]);
    });
  return list;
}

} // namespace

QWidget *makeWelcomePage(FileCommands &files, const QStringList &recentFiles) {
  auto *logo = new QLabel;
  logo->setPixmap(QApplication::windowIcon().pixmap(64));
  auto *purpose = new ToneLabel;
  purpose->say(
      QObject::tr("See what a transform changes, whether the result is the same, and what it costs on "
                  "RISC-V Vector cores."),
      Tone::Muted);
  auto *top = new QGridLayout;
  top->setHorizontalSpacing(16);
  top->addWidget(logo, 0, 0, 2, 1);
  top->addWidget(makeHeading(QApplication::applicationDisplayName(), 2), 0, 1);
  top->addWidget(purpose, 1, 1);
  top->setColumnStretch(1, 1);

  auto *buttons = new QHBoxLayout;
  for (const auto &[text, command] : {std::pair{QObject::tr("Open a File…"), &FileCommands::askToOpen},
                                      {QObject::tr("Compare Two Files…"), &FileCommands::askToCompare},
                                      {QObject::tr("New File"), &FileCommands::startNew}}) {
    auto *button = new QPushButton(text);
    button->setMinimumSize(button->sizeHint() + QSize(20, 6));
    QObject::connect(button, &QPushButton::clicked, &files, command);
    buttons->addWidget(button);
  }
  auto *hint = new ToneLabel;
  hint->say(QObject::tr("or drop a .mlir file here"), Tone::Muted);
  buttons->addWidget(hint, 1);

  auto *content = new QWidget;
  content->setMaximumWidth(welcomeWidth);
  auto *column = new QVBoxLayout(content);
  column->setSpacing(10);
  column->addStretch(2);
  column->addLayout(top);
  column->addSpacing(10);
  column->addLayout(buttons);
  column->addSpacing(10);
  column->addWidget(makeHeading(QObject::tr("Examples"), 1.1));
  column->addWidget(makeFileList("examples", files, FileCommands::examples(), summaryOf));
  if (!recentFiles.isEmpty()) {
    column->addWidget(makeHeading(QObject::tr("Recent files"), 1.1));
    column->addWidget(makeFileList("recent", files, recentFiles.mid(0, 5),
                                   [](const QString &path) { return QFileInfo(path).path(); }));
  }
  column->addStretch(3);

  auto *page = new QWidget;
  auto *row = new QHBoxLayout(page);
  row->addStretch();
  row->addWidget(content, 100);
  row->addStretch();
  return page;
}

} // namespace loupe::gui
