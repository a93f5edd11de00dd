// Steps that are not our transforms, and the user's own compiler.
#include "test/gui/Suites.h"
#include "test/gui/User.h"

using namespace loupe;
using namespace loupe::gui;

class ReviewTest : public QObject {
  Q_OBJECT

  Folder folder;

  static QString input(const QString &name) {
    return qEnvironmentVariable("LOUPE_SOURCE_DIR") + "/test/review/Inputs/" + name;
  }

  static int64_t countAfter(User &user, const std::string &op) {
    const FunctionReport *function = user.session().preview().function();
    const bool isShown = function && user.session().status().state == Status::Fresh;
    return isShown && function->after.ops.contains(op) ? function->after.ops.at(op) : 0;
  }

private slots:
  void aRunLineIsAnEntry() {
    User user;
    user.open(input("commands.mlir"));
    QVERIFY(user.rowWith("sites", "it runs no opt program", Qt::UserRole + 1) > 0);
    // This one finds its script beside the file.
    user.clickRow("sites", user.rowWith("sites", "RUN 11: "));
    user.wait();
    QCOMPARE(countAfter(user, "arith.addi"), 1);
  }

  void applyAsksUnlessTheResultsAreTheSame() {
    User user;
    user.open(input("../../faults/Inputs/check/nsw-constants-merge.mlir"));
    const QByteArray text = user.bytes();
    user.session().choose({{passesStep("canonicalize")}});
    user.wait();
    user.dialogs.press("Check");
    user.click("apply");
    user.wait();
    user.dialogs.press(QMessageBox::Cancel);
    user.click("apply");
    QVERIFY(user.dialogs.messages[0].contains("not checked") &&
            user.dialogs.messages[1].contains("DIFFERENT"));
    QCOMPARE(user.bytes(), text);

    user.open(input("../../../resources/examples/zero-trip-check.mlir"));
    user.click("check");
    user.wait();
    user.click("apply");
    QVERIFY(user.bytes().contains("scf.if"));
  }

  void theBestIsWinogradOnlyWithFastMath() {
    User user;
    user.open(input("../../../resources/examples/winograd.mlir"));
    user.session().choose({{{.name = std::string(bestStep)}}});
    user.wait();
    QVERIFY(user.label("accounts").contains("With Fast Math, winograd would take"));
    user.click("fastMath");
    user.wait();
    QCOMPARE(user.session().reportOf(0)->steps.front().spec, "winograd");
  }

  void weightsAreFoldedOnlyWithTheSwitch() {
    User user;
    user.open(input("../../../resources/examples/winograd.mlir"));
    user.session().choose({{{.name = "winograd"}}});
    const auto triesToFold = [&] {
      user.wait();
      return user.session().reportOf(0)->steps.front().rewrites.front().sentences.back().starts_with(
          "The filter is transformed");
    };
    QVERIFY(!triesToFold());
    user.trigger("Fold Weights");
    QVERIFY(triesToFold());
  }

  void onlyTheRewrittenTosaOpIsLowered() {
    User user;
    user.open(input("tosa.mlir"));
    user.clickRow("sites", user.rowWith("sites", "Vectorize pooling"));
    user.wait();
    user.applyUnchecked();
    QVERIFY(user.bytes().contains("tosa.conv2d") && user.bytes().contains("vector."));
    QVERIFY(!user.bytes().contains("tosa.max_pool2d") && !user.bytes().contains("linalg.pooling"));
  }

  void aScheduleIsReadAgainEachTimeItIsSaved() {
    const QByteArray test = contentsOf(input("schedule-test.mlir"));
    const qsizetype script = test.indexOf("module attributes");
    User user;
    user.open(folder.write("product.mlir", test.left(script)));
    user.dialogs.pick(folder.write("schedule.mlir", test.mid(script)));
    user.trigger("Schedule");
    QVERIFY(eventually([&] { return countAfter(user, "scf.for") == 3; }));
    for (const auto &[sizes, loops] : {std::pair("[6, 32, 0]", 2), {"[2, 0, 0]", 1}}) {
      folder.write("schedule.mlir",
                   test.mid(script)
                       .replace("[6, 32, 4]", sizes)
                       .replace("loops:3", "loops:" + QByteArray::number(loops))
                       .replace("-> (" + QByteArray("!transform.any_op, ").repeated(3 - loops), "-> ("));
      QVERIFY(eventually([&] { return countAfter(user, "scf.for") == loops; }));
    }
  }

  void theUsersCompilerReadsTheTextAndIsRemembered() {
    {
      User user;
      user.open(folder.write("mixed.mlir", contentsOf(input("mixed.fir"))));
      QCOMPARE(user.session().status().state, Status::TextHasErrors);
      user.dialogs.type("fir-opt-22");
      user.trigger("Your Own Compiler");
      user.wait();
      QCOMPARE(countAfter(user, "arith.remsi"), 1);
      QVERIFY(user.session().canApply());

      user.enter("pipeline", "--canonicalize");
      user.wait();
      QCOMPARE(user.session().status().state, Status::Fresh);
      QVERIFY(!user.find<QAbstractButton>("apply")->isEnabled());
      QVERIFY(user.find<QAbstractButton>("apply")->toolTip().contains("reprinted by"));
      user.window.close();
    }
    QCOMPARE(Settings::load().tool, "fir-opt-22");
  }
};

std::unique_ptr<QObject> makeReviewTest() { return std::make_unique<ReviewTest>(); }

#include "ReviewTest.moc"
