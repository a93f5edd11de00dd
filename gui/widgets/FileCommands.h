// Opening, saving, exporting and watching files, with prompts before anything is lost.
#pragma once

#include "gui/model/Exports.h"
#include "gui/model/PreviewSession.h"

#include <QFileSystemWatcher>

class QWidget;

namespace loupe::gui {

class FileCommands : public QObject {
  Q_OBJECT
public:
  FileCommands(QWidget *window, EditedFile &document, PreviewSession &session, QStringList &recentFiles);

  static QStringList examples();

  /// These two show no dialog.
  llvm::Error load(const QString &path);
  llvm::Error loadOther(const QString &path);

  // These ask before they drop unsaved edits, and show their errors. False if they did nothing.
  bool open(const QString &path);
  bool compare(const QString &before, const QString &after);
  void startNew();
  void askToOpen();
  void askToCompare();
  void askForTimings();
  bool save();
  bool saveAs();
  void askToExport(ExportFormat format);
  bool mayDiscardEdits();

signals:
  void opened();
  void told(const QString &message);

private:
  bool succeeded(llvm::Error error);
  bool saveTo(const QString &path);
  QString askForFile(const QString &title);
  QString askForTarget(const QString &title, const QString &filter, const QString &suffix);
  void remember();
  void watch();
  void onDiskChange();

  QWidget *window;
  EditedFile &document;
  PreviewSession &session;
  QStringList &recentFiles;
  QFileSystemWatcher watcher;
  /// Other programs write a file in several steps.
  QTimer diskPause;
  /// A file is being read or written, or a question about it is open.
  bool engaged = false;
};

} // namespace loupe::gui
