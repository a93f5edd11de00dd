// Files as they come, the questions that guard them, exports, settings and the program's flags.
#include "test/gui/Suites.h"
#include "test/gui/User.h"

using namespace loupe;
using namespace loupe::gui;

class FilesTest : public QObject {
  Q_OBJECT

  Folder folder;
  const QByteArray loop = example("zero-trip-check");

  static std::pair<int, QString> runProgram(const QStringList &arguments) {
    QProcessEnvironment bare = QProcessEnvironment::systemEnvironment();
    for (const char *name : {"QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"})
      bare.remove(name);
    QProcess process;
    process.setProcessEnvironment(bare);
    process.start(qs(programPath("mlir-loupe-gui")), arguments);
    require(process.waitForFinished(240'000) && process.exitStatus() == QProcess::NormalExit,
            "the program did not exit");
    return {process.exitCode(), process.readAllStandardError()};
  }

private slots:
  void theFirstStartOffersTheExamples() {
    User user;
    user.clickRow("examples", user.rowWith("examples", "zero-trip-check"));
    user.wait();
    QCOMPARE(user.bytes(), loop);
    QVERIFY(!user.find<GraphView>("afterGraph")->nodes().empty());
  }

  void twoDroppedFilesAreBeforeAndAfter() {
    User user;
    QMimeData data;
    data.setUrls({QUrl::fromLocalFile(folder.write("a.mlir", loop)),
                  QUrl::fromLocalFile(folder.write("b.mlir", QByteArray(loop).replace("addi", "subi")))});
    QDragEnterEvent enter({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&user.window, &enter);
    QVERIFY(enter.isAccepted());
    QDropEvent drop({9, 9}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(&user.window, &drop);
    QVERIFY(eventually([&] { return !user.session().comparedName().isEmpty(); }));
    user.wait();
    QVERIFY(user.rowWith("diff", "arith.subi") > user.rowWith("diff", "arith.addi"));
    QVERIFY(!user.find<QWidget>("apply")->isEnabled());
  }

  void closingWithUnsavedEditsAsks() {
    const QString path = folder.write("a.mlir", "// a\n");
    User user;
    user.open(path);
    user.typeAt(2, "// b");
    user.dialogs.press(QMessageBox::Cancel);
    user.press("Ctrl+Q");
    QVERIFY(user.window.isVisible() && user.dialogs.allAnswered());
    QCOMPARE(contentsOf(path), "// a\n");
    user.dialogs.press(QMessageBox::Save);
    user.press("Ctrl+Q");
    QVERIFY(!user.window.isVisible());
    QCOMPARE(contentsOf(path), "// a\n// b");
  }

  void aFileChangedOnDiskReloadsOrAsks() {
    User user;
    user.open(folder.write("a.mlir", "// 1\n"));
    folder.write("a.mlir", "// 22\n");
    QVERIFY(eventually([&] { return user.bytes() == "// 22\n"; }));

    user.typeAt(2, "// mine");
    user.dialogs.press(QMessageBox::No);
    folder.write("a.mlir", "// 333\n");
    QVERIFY(eventually([&] { return user.dialogs.allAnswered(); }));
    QCOMPARE(user.bytes(), "// 22\n// mine");
    user.dialogs.press(QMessageBox::Yes);
    folder.write("a.mlir", "// 4444\n");
    QVERIFY(eventually([&] { return user.bytes() == "// 4444\n"; }));

    QFile::remove(folder.filePath("a.mlir"));
    QVERIFY(eventually([&] { return user.window.isWindowModified(); }));
  }

  void copiedWeightsArePastedWhole() {
    const QByteArray line = "// \xE9 " + QByteArray(50'000, '1') + "\n";
    User user;
    user.open(folder.write("a.mlir", line));
    for (const char *keys : {"Ctrl+A", "Ctrl+C", "Ctrl+End", "Ctrl+V"})
      user.press(keys);
    QCOMPARE(user.bytes(), line + line);
    QVERIFY(user.editor()->document()->characterCount() < 200);
  }

  void bytecodeOpensAsTextAndIsNeverOverwritten() {
    const QString path = folder.filePath("z.mlirbc");
    QCOMPARE(QProcess::execute(MLIR_OPT, {folder.write("z.mlir", loop), "--emit-bytecode", "-o", path}), 0);
    const QByteArray bytecode = contentsOf(path);
    User user;
    user.open(path);
    QVERIFY(user.editor()->toPlainText().contains("scf.while") && user.label("format").contains("Bytecode"));
    user.applyUnchecked();

    user.dialogs.pick(path);
    user.dialogs.press(QMessageBox::Yes);
    user.dialogs.press(QMessageBox::Ok);
    user.press("Ctrl+S");
    QVERIFY(user.dialogs.messages.last().contains("not a text file"));
    user.dialogs.pick(folder.filePath("text.mlir"));
    user.press("Ctrl+S");
    QVERIFY(contentsOf(folder.filePath("text.mlir")).contains("scf.if"));
    QCOMPARE(contentsOf(path), bytecode);
  }

  void utf16AndBinaryFilesShowTheCause() {
    User user;
    QStringEncoder utf16(QStringEncoder::Utf16LE, QStringEncoder::Flag::WriteBom);
    for (const auto &[bytes, cause] : {std::pair{QByteArray(utf16(QString(loop))), "UTF-16"},
                                       {contentsOf(MLIR_OPT).left(5000), "binary"}}) {
      const QString path = folder.write(QString::number(bytes.size()), bytes);
      user.open(path);
      QVERIFY2(user.label("placeholder").contains(cause), qPrintable(user.label("placeholder")));
      user.typeAt(1, "x");
      user.press("Ctrl+S");
      QCOMPARE(contentsOf(path), bytes);
    }
  }

  void exportsHoldThePreviewAndNamesStayText() {
    const QString name = "<img src=x>&amp;";
    User user;
    user.open(
        folder.write("p.mlir", example("pooling").replace("@sliding_sum", "@\"" + name.toUtf8() + "\"")));
    QCOMPARE(user.cell("sites", 0, 0), "@" + name);
    QCOMPARE(QTextDocumentFragment::fromHtml(
                 user.find<QListView>("sites")->model()->index(0, 0).data(Qt::ToolTipRole).toString())
                 .toPlainText(),
             "@" + name);
    user.click("check");
    user.wait();
    QCOMPARE(user.session().preview().check().verdict, Verdict::Same);
    for (const auto &[command, file] : {std::pair{"as SVG", "e.svg"},
                                        {"as PNG", "e.png"},
                                        {"as HTML", "e.html"},
                                        {"as Markdown", "e.md"}}) {
      user.dialogs.pick(folder.filePath(file));
      user.trigger(command);
    }
    QVERIFY(
        contentsOf(folder.filePath("e.svg")).contains(user.label("headline").section(" · ", 0, -2).toUtf8()));
    QVERIFY(contentsOf(folder.filePath("e.html")).contains("vector.transpose"));
    QVERIFY(contentsOf(folder.filePath("e.md"))
                .contains(qs(view::detailOf(user.session().preview().check())).toUtf8()));
    const QImage picture = QImage(folder.filePath("e.png")).convertToFormat(QImage::Format_RGB32);
    const auto *pixels = reinterpret_cast<const QRgb *>(picture.constBits());
    QVERIFY(std::count(pixels, pixels + picture.sizeInBytes() / 4, QColor("#cf222e").rgb()) > 10'000);
  }

  void panesThemeAndRecentFilesAreRemembered() {
    const QString path = folder.write("a.mlir", "");
    {
      User user;
      user.open(path);
      user.find<QDockWidget>("diffPane")->close();
      user.trigger("Dark");
      user.wait();
      QVERIFY(user.editor()->palette().base().color().lightness() < 50);
      user.window.close();
    }
    applyTheme(ThemeChoice::Light);
    QCOMPARE(Settings::load().theme, ThemeChoice::Dark);
    User user({}, Settings::load());
    user.clickRow("recent", 0);
    QCOMPARE(user.window.document().path(), path);
    QVERIFY(user.find<QWidget>("diffPane")->isHidden() && user.find<QWidget>("sitesPane")->isVisible());

    QSettings("mlir-loupe", "gui").setValue("version", Settings::formatVersion + 1);
    QVERIFY(Settings::load().recentFiles.isEmpty());
    Settings().save();
    QCOMPARE(QSettings("mlir-loupe", "gui").value("recentFiles").toStringList(), QStringList{path});
  }

  void aReleasesSettingsOpenWhole() {
    const QString stored = qEnvironmentVariable("LOUPE_SOURCE_DIR") + "/test/release/23f13fb/gui.conf";
    const QString path = QSettings("mlir-loupe", "gui").fileName();
    QVERIFY(QDir().mkpath(QFileInfo(path).path()));
    QFile::remove(path);
    QVERIFY(QFile::copy(stored, path));
    const Settings settings = Settings::load();
    QCOMPARE(settings.cpu, "sifive-x280");
    QCOMPARE(settings.theme, ThemeChoice::Dark);
    QCOMPARE(settings.recentFiles, QStringList{"/models/modèle.mlir"});
    User user({}, settings);
    QCOMPARE(user.window.size(), QSize(700, 600));
    user.open(folder.write("a.mlir", loop));
    QVERIFY(user.find<QWidget>("diffPane")->isHidden() && user.find<QWidget>("sitesPane")->isVisible());
    // A pane that the stored layout does not know has a place too.
    user.open(folder.write("network.mlir", example("network")));
    auto *profile = user.find<QDockWidget>("profilePane");
    QVERIFY(profile->isVisible() && user.window.dockWidgetArea(profile) != Qt::NoDockWidgetArea);
    user.press("Alt+0");
    auto *timings = user.find<QDockWidget>("timingsPane");
    QVERIFY(timings->isVisible() && user.window.dockWidgetArea(timings) != Qt::NoDockWidgetArea);
  }

  void theProgramTakesScreenshotsAndDialects() {
    const QString png = folder.filePath("shot.png");
    const QString dialect = folder.write("toy.irdl.mlir", "irdl.dialect @toy { irdl.operation @mark }");
    const QString wrong =
        folder.write("toy.mlir", "func.func @f() {\n  \"toy.other\"() : () -> ()\n  return\n}\n");
    QCOMPARE(runProgram({wrong, "--screenshot", png, "--size", "1366x768"}).first, 0);
    QCOMPARE(QImage(png).size(), QSize(1366, 768));
    const auto [status, message] = runProgram({wrong, "--irdl-file", dialect, "--screenshot", png});
    QVERIFY2(status == 1 && message.contains("toy.other"), qPrintable(message));

    for (const char *flag : {"--load-dialect-plugin", "--load-pass-plugin"})
      QVERIFY(runProgram({wrong, flag, folder.filePath("none.so"), "--screenshot", png})
                  .second.contains("none.so"));
    QCOMPARE(runProgram({wrong, "-t", "nonsense", "--screenshot", png}).first, 2);
    QCOMPARE(runProgram({folder.filePath("none.mlir"), "--screenshot", png}).first, 1);
    QVERIFY(runProgram({wrong}).second.contains("no display"));
  }
};

std::unique_ptr<QObject> makeFilesTest() { return std::make_unique<FilesTest>(); }

#include "FilesTest.moc"
