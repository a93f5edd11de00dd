// Measure, against the sshd that test/board/Inputs/with_sshd.py starts.
#include "gui/widgets/PlotPane.h"
#include "test/gui/Suites.h"
#include "test/gui/User.h"

using namespace loupe;
using namespace loupe::gui;

class BoardTest : public QObject {
  Q_OBJECT

  Folder folder;
  const QDir board{qEnvironmentVariable("BOARD_FOLDER")};
  const Request forQemu{.features = "-zicond", .benchmarkSeconds = 0.01};
  const QString qemu = "qemu-riscv64 -cpu rv64,v=true,vext_spec=v1.0,vlen=256";

  bool boardIsClean() const { return QDir(board.filePath("tmp")).isEmpty(); }

private slots:
  void initTestCase() { QVERIFY2(board.exists("sshd_config"), "run this suite through ctest"); }

  void measureShowsTimingsUntilTheCodeChanges() {
    User user(forQemu, {.board = "board", .boardPrefix = qemu});
    user.open(folder.write("network.mlir", example("network")));
    QVERIFY(!board.exists("started"));
    user.click("measure");
    user.wait();
    QVERIFY2(user.label("headline").contains("measured on an emulator"),
             qPrintable(user.label("measurements")));
    QVERIFY(boardIsClean());
    auto *plot = user.find<PlotPane>("timings");
    const std::vector<viz::PlotPoint> points = plot->drawing().points;
    const auto conv =
        std::ranges::find_if(points, [](const auto &it) { return it.tooltip.starts_with("conv ("); });
    QVERIFY(conv != points.end());
    QTest::mouseClick(plot, Qt::LeftButton, {}, rectOf(conv->box).center().toPoint());
    QCOMPARE(user.find<QTreeView>("layers")->currentIndex().data().toString(), "conv");

    user.typeAt(15, "%z = arith.negf %x : f32 ");
    user.wait();
    QVERIFY(!user.label("headline").contains("measured"));
    QVERIFY(user.label("measurements").contains("1 layer has no timing"));
  }

  void aDifferenceOnTheBoardIsTheVerdict() {
    User user(forQemu, {.board = "board", .boardPrefix = qemu});
    QVERIFY(user.window.files().compare(
        folder.write("before.mlir", example("pooling-2d")),
        folder.write("after.mlir", example("pooling-2d").replace("pooling_nchw_sum", "pooling_nchw_max"))));
    user.wait();
    user.press("Ctrl+M");
    user.wait();
    QVERIFY2(user.label("verdict").contains("in the benchmark, result 0 differs"),
             qPrintable(user.label("verdict")));
  }

  void theFirstMeasureAsksAndARefusalKeepsTheEstimate() {
    User user(forQemu);
    user.open(folder.write("pooling.mlir", example("pooling")));
    user.dialogs.type("locked");
    user.click("measure");
    user.wait();
    QVERIFY(user.label("measurements").contains("ssh could not log in to locked"));
    QVERIFY(user.label("headline").contains("fewer cycles"));
    QVERIFY(user.window.close());
    QCOMPARE(Settings::load().board, "locked");
  }

  void cancelStopsTheProgramAndRemovesIt() {
    User user(forQemu, {.board = "board", .boardPrefix = "sh -c 'touch ~/running; exec sleep 600'"});
    user.open(folder.write("pooling.mlir", example("pooling")));
    user.click("measure");
    QVERIFY(eventually([&] { return board.exists("home/running"); }));
    QVERIFY(!boardIsClean());
    user.click("cancel");
    QVERIFY(eventually([&] { return boardIsClean(); }));
    QVERIFY(!user.session().isMeasuring());
  }
};

std::unique_ptr<QObject> makeBoardTest() { return std::make_unique<BoardTest>(); }

#include "BoardTest.moc"
