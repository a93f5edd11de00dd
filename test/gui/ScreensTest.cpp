// What is shown is what is meant: after edits, in later steps, in a small window and on Wayland.
#include "gui/model/SitesModel.h"
#include "test/gui/Suites.h"
#include "test/gui/User.h"

using namespace loupe;
using namespace loupe::gui;

class ScreensTest : public QObject {
  Q_OBJECT

  Folder folder;
  const QByteArray poolings =
      contentsOf(qEnvironmentVariable("LOUPE_SOURCE_DIR") + "/test/lsp/Inputs/poolings.mlir");

  static int previewedLine(User &user) {
    user.wait();
    if (user.session().status().state != Status::Fresh)
      return 0;
    return user.session().preview().results.report->steps.front().rewrites.front().line;
  }

  /// The first pooling, and then the one on line 7.
  void chainTwo(User &user) {
    user.open(folder.write("poolings.mlir", poolings));
    user.clickRow("sites", user.rowWith("sites", "line 3 ", Qt::UserRole));
    user.wait();
    user.click("addStep");
    user.wait();
    user.clickRow("sites", user.rowWith("sites", "line 7 ", Qt::UserRole));
    user.wait();
  }

private slots:
  void aPreviewKeepsToItsOpThroughCutAndPaste() {
    User user;
    user.open(folder.write("poolings.mlir", poolings));
    user.clickRow("sites", user.rowWith("sites", "line 3 ", Qt::UserRole));
    QCOMPARE(previewedLine(user), 3);
    user.editor()->goTo(3, 1);
    user.press("Shift+Down");
    user.press("Ctrl+X");
    QCOMPARE(previewedLine(user), 0);
    QVERIFY(!user.session().canApply());
    user.editor()->goTo(6, 1);
    user.press("Ctrl+V");
    QCOMPARE(previewedLine(user), 6);
  }

  void aLaterStepSpeaksOfTheTextThatCanBeSeen() {
    User user;
    chainTwo(user);
    QVERIFY(previewedLine(user) > 20);
    QCOMPARE(user.find<QAbstractItemView>("sites")->currentIndex().data(Qt::UserRole).toString(),
             "line 7 · linalg.pooling_ncw_max");
    QCOMPARE(user.find<QComboBox>("assemblySide")->itemText(0), "Before this step");
  }

  void undoBringsTheStepsBack() {
    User user;
    chainTwo(user);
    user.applyUnchecked();
    const QByteArray applied = user.bytes();
    user.wait();
    user.editor()->setFocus();
    user.press("Ctrl+Z");
    user.wait();
    QCOMPARE(user.bytes(), poolings);
    QCOMPARE(user.find<QTabBar>("steps")->count(), 3);
    user.applyUnchecked();
    QCOMPARE(user.bytes(), applied);
  }

  void anotherFileStartsAfresh() {
    QByteArray many;
    for (int number = 0; number < 40; ++number)
      many += example("zero-trip-check").replace("@halvings", "@f" + QByteArray::number(number));
    User user;
    user.open(folder.write("many.mlir", many));
    QTest::keyClicks(user.find<QLineEdit>("graphSearch"), "arith");
    QVERIFY(user.label("matches").contains(" of "));
    QScrollBar *bar = user.find<QAbstractItemView>("sites")->verticalScrollBar();
    QVERIFY(eventually([&] { return bar->maximum() > 1000; }));
    bar->setValue(bar->maximum());
    user.open(
        folder.write("other.mlir", "func.func @first() {\n  return\n}\n" + many.replace("ne, ", "ne,  ")));
    QCOMPARE(user.label("matches").trimmed(), "");
    QCOMPARE(bar->value(), 0);
  }

  void findSearchesThePaneThatHasTheFocus() {
    User user;
    user.open(folder.write("pooling.mlir", example("pooling")));
    user.press("Alt+4");
    user.press("Ctrl+F");
    QTest::keyClicks(QApplication::focusWidget(), "vfadd");
    auto *assembly = user.find<QAbstractItemView>("assembly");
    const QModelIndex first = assembly->currentIndex();
    QVERIFY(first.data().toString().contains("vfadd"));
    user.press("F3");
    QVERIFY(assembly->currentIndex().row() > first.row() &&
            assembly->currentIndex().data().toString().contains("vfadd"));
    QVERIFY(!user.find<QLineEdit>("find")->isVisible());
  }

  void variantNamesAreWholeInASmallWindow() {
    User user;
    user.window.resize(1366, 740);
    user.open(folder.write("pooling.mlir", example("pooling")));
    user.press("Alt+7");
    QVERIFY(eventually([&] { return user.rowWith("variants", "strategy=direct") >= 0; }));
    QApplication::processEvents();
    auto *table = user.find<QTreeView>("variants");
    QVERIFY(table->columnWidth(0) > table->fontMetrics().horizontalAdvance("strategy=direct"));
    QVERIFY(table->columnWidth(0) >= static_cast<QAbstractItemView *>(table)->sizeHintForColumn(0));
  }

  void aModelIsAListOfLayersInASmallWindow() {
    User user;
    user.window.resize(1366, 740);
    user.open(folder.write("lenet.mlir", example("lenet/lenet")));
    auto *table = user.find<QTreeView>("layers");
    int transform = 0;
    while (table->model()->headerData(transform, Qt::Horizontal) != "Transform")
      ++transform;
    QVERIFY(!table->isColumnHidden(transform) && table->horizontalScrollBar()->maximum() == 0);
    QVERIFY(user.cell("layers", 0, transform).startsWith("convolution: "));

    const QAbstractItemModel *sites = user.find<QAbstractItemView>("sites")->model();
    const int first = user.rowWith("sites", "line ", SitesModel::DetailRole);
    QCOMPARE(sites->index(first, 0).data(SitesModel::LayerRole), user.cell("layers", 0, 0));
    QCOMPARE(sites->index(first, 0).data(), "Vectorize convolution");
    QVERIFY(sites->index(first + 1, 0).data(SitesModel::AlternativeRole).toBool());

    user.clickRow("sites", user.rowWith("sites", bestTitle));
    user.wait();
    QCOMPARE(user.find<QTabBar>("steps")->tabText(0), "1. Apply the best");
    user.press("Alt+5");
    QVERIFY(user.find<QWidget>("chart")->toolTip().contains("enlarged 10×"));
    QCOMPARE(user.label("costError"), "");
    user.applyUnchecked();
    user.wait();
    QCOMPARE(user.find<QTabBar>("steps")->tabText(0), "1. applied");
    QVERIFY(sites->rowCount() > 0);
  }

  void layersThatShareALocationHaveNamesOfTheirOwn() {
    User user;
    user.open(folder.write(
        "shared.mlir",
        example("network").replace("\"conv.fill\"", "\"conv\"").replace("\"conv.pad\"", "\"conv\"")));
    QStringList titles;
    for (const NodeItem *item : user.find<GraphView>("beforeGraph")->nodes())
      titles.append(qs(item->node().beforeLabel.front()));
    QVERIFY2(titles.count("conv") == 1 && titles.contains("fill of conv"), qPrintable(titles.join(", ")));
  }

  void theCheckCountsItsLayers() {
    User user;
    user.open(folder.write("network.mlir", example("network")));
    user.clickRow("sites", user.rowWith("sites", bestTitle));
    user.wait();
    QStringList verdicts;
    QObject watcher;
    connect(&user.session(), &PreviewSession::changed, &watcher,
            [&] { verdicts.append(user.label("verdict")); });
    user.click("check");
    user.wait();
    QVERIFY2(verdicts.contains("Checking… 1 of 4"), qPrintable(verdicts.join('|')));
  }

  void aRunLineIsFollowedAsOthersAreAdded() {
    User user;
    user.open(folder.write("test.mlir",
                           "// RUN: mlir-opt %s --convert-linalg-to-loops --linalg-generalize-named-ops\n" +
                               example("pooling")));
    user.clickRow("sites", user.rowWith("sites", "RUN 1"));
    user.wait();
    user.typeAt(1, "// RUN: mlir-opt %s --cse");
    QTest::keyClick(user.editor(), Qt::Key_Return);
    user.wait();
    QVERIFY(
        user.find<QAbstractItemView>("sites")->currentIndex().data().toString().startsWith("RUN 2: convert"));
    QCOMPARE(user.find<QTabBar>("steps")->tabText(0), "1. RUN 2");
    QVERIFY(!user.session().canApply() && user.session().textLoss().contains("overwrite the test's input"));
  }

  void aFileNameKeepsItsCase() {
    User user;
    user.open(folder.write("lower.mlir", example("pooling")));
    user.enter("pipeline", "transform-interpreter");
    user.wait();
    QVERIFY2(user.session().status().message.startsWith("lower.mlir:"),
             qPrintable(user.session().status().message));
  }

  void itStartsWithOnlyWayland() {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.remove("DISPLAY");
    environment.remove("QT_QPA_PLATFORM");
    QProcess compositor;
    compositor.setProcessEnvironment(environment);
    compositor.start("weston", {"--backend=headless-backend.so", "--socket=loupe", "--no-config"});
    QVERIFY(eventually([&] { return QFileInfo::exists(environment.value("XDG_RUNTIME_DIR") + "/loupe"); }));

    environment.insert("WAYLAND_DISPLAY", "loupe");
    environment.insert("WAYLAND_DEBUG", "client");
    QProcess app;
    app.setProcessEnvironment(environment);
    app.start(qs(programPath("mlir-loupe-gui")), {folder.write("shown.mlir", example("pooling"))});
    QByteArray messages;
    const auto hasTitle = [&] {
      return (messages += app.readAllStandardError()).contains("set_title(\"shown.mlir");
    };
    QVERIFY(eventually([&] { return hasTitle() || app.state() == QProcess::NotRunning; }));
    QVERIFY2(hasTitle(), messages.right(500).constData());
    for (QProcess *process : {&app, &compositor}) {
      process->terminate();
      process->waitForFinished();
    }
    QVERIFY(contentsOf(qs(programPath("../CPackConfig.cmake"))).contains("qt6-wayland"));
  }
};

std::unique_ptr<QObject> makeScreensTest() { return std::make_unique<ScreensTest>(); }

#include "ScreensTest.moc"
