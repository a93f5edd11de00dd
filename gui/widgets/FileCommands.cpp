#include "gui/widgets/FileCommands.h"

#include "client/Files.h"
#include "gui/model/Strings.h"

#include <QtWidgets>

namespace loupe::gui {
namespace {

QMessageBox::StandardButton showBox(QWidget *window, QMessageBox::Icon icon, const QString &text,
                                    QMessageBox::StandardButtons buttons,
                                    QMessageBox::StandardButton safest) {
  QMessageBox box(icon, QApplication::applicationDisplayName(), text, buttons, window);
  box.setTextFormat(Qt::PlainText);
  box.setDefaultButton(safest);
  return static_cast<QMessageBox::StandardButton>(box.exec());
}

} // namespace

FileCommands::FileCommands(QWidget *window, EditedFile &document, PreviewSession &session,
                           QStringList &recentFiles)
    : window(window), document(document), session(session), recentFiles(recentFiles) {
  diskPause.setSingleShot(true);
  diskPause.setInterval(150);
  connect(&watcher, &QFileSystemWatcher::fileChanged, &diskPause, qOverload<>(&QTimer::start));
  connect(&watcher, &QFileSystemWatcher::directoryChanged, this, [this] {
    if (watcher.files().isEmpty() && !diskPause.isActive())
      diskPause.start();
  });
  connect(&diskPause, &QTimer::timeout, this, &FileCommands::onDiskChange);
}

QStringList FileCommands::examples() {
  QStringList paths;
  for (const QFileInfo &file : QDir(qs(examplesFolder())).entryInfoList({"*.mlir"}, QDir::Files, QDir::Name))
    paths.append(file.absoluteFilePath());
  return paths;
}

bool FileCommands::succeeded(llvm::Error error) {
  if (!error)
    return true;
  showBox(window, QMessageBox::Critical, asSentence(qs(llvm::toString(std::move(error)))), QMessageBox::Ok,
          QMessageBox::Ok);
  return false;
}

llvm::Error FileCommands::load(const QString &path) {
  const QScopedValueRollback guard(engaged, true);
  QApplication::setOverrideCursor(Qt::WaitCursor);
  llvm::Error error = document.open(path);
  QApplication::restoreOverrideCursor();
  if (error)
    return error;
  remember();
  emit opened();
  return llvm::Error::success();
}

llvm::Error FileCommands::loadOther(const QString &path) {
  QByteArrayList lines;
  if (llvm::Error error = readLines(path, lines))
    return error;
  session.compareWith(QFileInfo(path).fileName(), joinedBytes(lines));
  return llvm::Error::success();
}

bool FileCommands::open(const QString &path) { return mayDiscardEdits() && succeeded(load(path)); }

bool FileCommands::compare(const QString &before, const QString &after) {
  return (QFileInfo(before) == QFileInfo(document.path()) || open(before)) && succeeded(loadOther(after));
}

void FileCommands::startNew() {
  if (!mayDiscardEdits())
    return;
  document.clear();
  watch();
  emit opened();
}

QString FileCommands::askForFile(const QString &title) {
  return QFileDialog::getOpenFileName(window, title, document.path(),
                                      tr("MLIR (*.mlir *.mlirbc);;All files (*)"));
}

QString FileCommands::askForTarget(const QString &title, const QString &filter, const QString &suffix) {
  const QFileInfo file(document.path().isEmpty() ? document.name() : document.path());
  QFileDialog dialog(window, title, file.dir().filePath(file.completeBaseName() + "." + suffix), filter);
  dialog.setAcceptMode(QFileDialog::AcceptSave);
  dialog.setDefaultSuffix(suffix);
  return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().first() : QString();
}

void FileCommands::askToOpen() {
  if (const QString path = askForFile(tr("Open")); !path.isEmpty())
    open(path);
}

void FileCommands::askToCompare() {
  const QString before = askForFile(tr("Compare: the File Before"));
  if (const QString after = before.isEmpty() ? "" : askForFile(tr("Compare: the File After"));
      !after.isEmpty())
    compare(before, after);
}

bool FileCommands::save() {
  // The examples belong to the installation.
  if (document.path().isEmpty() || document.form() != EditedFile::Form::Text ||
      examples().contains(document.path()))
    return saveAs();
  if (document.changedOnDisk() && QFileInfo::exists(document.path()) &&
      showBox(window, QMessageBox::Warning,
              tr("%1 has changed on disk. Save over those changes?").arg(document.name()),
              QMessageBox::Save | QMessageBox::Cancel, QMessageBox::Cancel) != QMessageBox::Save)
    return false;
  return saveTo(document.path());
}

bool FileCommands::saveAs() {
  const bool decoded = document.form() == EditedFile::Form::Decoded;
  const QString path = askForTarget(decoded ? tr("Save the Bytecode's Text As") : tr("Save As"),
                                    tr("MLIR text (*.mlir);;All files (*)"), "mlir");
  return !path.isEmpty() && saveTo(path);
}

bool FileCommands::saveTo(const QString &path) {
  const QScopedValueRollback guard(engaged, true);
  if (!succeeded(document.save(path)))
    return false;
  remember();
  emit told(tr("Saved %1").arg(path));
  return true;
}

void FileCommands::askToExport(ExportFormat format) {
  const QString suffix = std::array{"svg", "png", "html", "md"}[static_cast<size_t>(format)];
  const QString path = askForTarget(tr("Export"), tr("%1 (*.%2)").arg(suffix.toUpper(), suffix), suffix);
  if (path.isEmpty())
    return;
  if (!session.canCollect()) {
    succeeded(llvm::createStringError("the preview has changed in the meantime, so nothing was exported"));
    return;
  }
  session.collect([this, format, path, base = session.preview().comparison()->base](const Report &report) {
    std::optional<llvm::Error> outcome;
    whilePainting([&] { outcome.emplace(exportReport(report, base, format, path)); });
    if (succeeded(std::move(*outcome)))
      emit told(tr("Exported %1").arg(path));
  });
}

void FileCommands::askForTimings() {
  const QString path =
      QFileDialog::getOpenFileName(window, tr("Open Timings"), QFileInfo(document.path()).path(),
                                   tr("A benchmark's output (*.json);;All files (*)"));
  if (Timings timings; !path.isEmpty() && succeeded(readTimings(path.toStdString()).moveInto(timings)))
    session.setTimings(std::make_shared<Timings>(std::move(timings)));
}

bool FileCommands::mayDiscardEdits() {
  if (!document.isModified())
    return true;
  const auto answer =
      showBox(window, QMessageBox::Warning, tr("%1 has unsaved edits. Save them?").arg(document.name()),
              QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Save);
  return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

void FileCommands::remember() {
  constexpr int mostRecent = 10;
  recentFiles.removeAll(document.path());
  recentFiles.prepend(document.path());
  recentFiles = recentFiles.mid(0, mostRecent);
  watch();
}

// A file that is replaced drops out of the watcher. Its folder tells when it is back.
void FileCommands::watch() {
  if (const QStringList watched = watcher.files() + watcher.directories(); !watched.isEmpty())
    watcher.removePaths(watched);
  if (!document.path().isEmpty())
    watcher.addPaths({document.path(), QFileInfo(document.path()).path()});
}

void FileCommands::onDiskChange() {
  if (engaged || QApplication::activeModalWidget()) {
    diskPause.start();
    return;
  }
  watch();
  if (!document.changedOnDisk())
    return;
  const QScopedValueRollback guard(engaged, true);
  if (!QFileInfo::exists(document.path())) {
    // This is now the only copy, so closing must ask.
    document.text()->setModified(document.form() != EditedFile::Form::Binary);
    document.acknowledgeDisk();
    emit told(tr("%1 is no longer on disk").arg(document.name()));
    return;
  }
  if (document.isModified() &&
      showBox(window, QMessageBox::Question,
              tr("%1 has changed on disk, and you have edited it here. Reload it and lose your edits?")
                  .arg(document.name()),
              QMessageBox::Yes | QMessageBox::No, QMessageBox::No) != QMessageBox::Yes) {
    document.acknowledgeDisk();
    return;
  }
  if (succeeded(load(document.path())))
    emit told(tr("Reloaded %1").arg(document.name()));
}

} // namespace loupe::gui
