// Exploring and applying transforms in the real window, with the real worker.
#include "gui/model/ListingModel.h"
#include "gui/model/SitesModel.h"

#include "gui/widgets/PlotPane.h"
#include "test/gui/Suites.h"
#include "test/gui/User.h"
#include "viz/model/Phrases.h"

#include <QAbstractItemModelTester>

#include <csignal>

using namespace loupe;
using namespace loupe::gui;

class WindowTest : public QObject {
  Q_OBJECT

  Folder folder;

  /// The command line's report on the first function that changed. Its output is in cli.mlir.
  QJsonValue commandLine(QStringList arguments) {
    QProcess process;
    process.start(qs(programPath("mlir-loupe")),
                  arguments << "--no-check" << "--json" << "-" << "-o" << folder.filePath("cli.mlir"));
    require(process.waitForFinished(-1) && process.exitCode() == 0, process.readAllStandardError());
    return QJsonDocument::fromJson(process.readAllStandardOutput())["functions"][0];
  }

  static void compareFigures(User &user, const QJsonValue &expected) {
    auto cycles = [&](const char *side) { return expected[side]["cost"]["cycles"].toInteger(); };
    QVERIFY(user.label("headline").contains(qs(cycleChange(cycles("before"), cycles("after")))));
    int column = 0;
    for (const char *side : {"before", "stock", "direct", "after"}) {
      if (!expected[side].isObject())
        continue;
      ++column;
      const QJsonValue cost = expected[side]["cost"];
      QCOMPARE(user.cell("costs", 0, column), qs(withCommas(cost["cycles"].toInteger(-1))));
      int costRow = 1;
      // Only a core with a known clock has times, and they start at a microsecond.
      const auto secondsOf = [&](const QString &name) {
        return expected[name]["cost"]["seconds"].toDouble();
      };
      if (std::max(secondsOf("before"), secondsOf("after")) >= 1e-6)
        QVERIFY(std::abs(user.cell("costs", costRow++, column).toDouble() / secondsOf(side) - 1000) < 5);
      for (const char *figure : {"coreCycles", "peakBytes", "instructions", "permutes"})
        QCOMPARE(user.cell("costs", costRow++, column), qs(withCommas(cost[figure].toInteger(-1))));
      QJsonObject counts;
      for (int row = 0; !user.cell("opCounts", row, 0).isEmpty(); ++row)
        if (const qint64 count = user.cell("opCounts", row, column).remove(',').toLongLong())
          counts[user.cell("opCounts", row, 0)] = count;
      QCOMPARE(counts, expected[side]["ops"].toObject());
    }
  }

  static QByteArray testCase(const QString &name) {
    return contentsOf(qEnvironmentVariable("LOUPE_SOURCE_DIR") + "/test/cases/" + name + ".mlir");
  }

  /// Those that a walkthrough would have graphs for.
  static int exportedSteps(User &user) {
    int drawn = 0;
    user.session().collect([&](const Report &report) {
      for (const Step &step : report.steps)
        drawn += step.functions.at(0).comparisons.front().graph ? 1 : 0;
    });
    user.wait();
    return drawn;
  }

  static bool isTranspose(const NodeItem *item) { return item->node().removedTranspose; }
  static bool isAdded(const NodeItem *item) { return item->node().change == Change::Added; }

  static void signalPreviewWorker(User &user, int signal) {
    const int pid = user.session().previewWorkerPid();
    require(pid > 0, "there is no worker");
    kill(pid, signal);
  }

private slots:
  void openSelectApplyUndoSave_data() {
    QTest::addColumn<QString>("transform");
    QTest::addColumn<QString>("op");
    QTest::addColumn<int>("transposes");
    QTest::newRow("pooling") << "pooling" << "linalg.pooling_ncw_sum" << 3;
    QTest::newRow("winograd") << "winograd" << "linalg.conv_2d_nhwc_fhwc" << 0;
    QTest::newRow("expand-index") << "expand-index" << "affine.linearize_index" << 0;
    QTest::newRow("zero-trip-check") << "zero-trip-check" << "scf.while" << 0;
  }
  void openSelectApplyUndoSave() {
    QFETCH(QString, transform);
    QFETCH(QString, op);
    QFETCH(int, transposes);
    // The window opens on the first site, so the one to select comes second.
    const QByteArray lead =
        "func.func @lead(%a: index) -> index {\n  %r:2 = affine.delinearize_index %a into (2, 3) "
        ": index, index\n  return %r#1 : index\n}\n";
    const QByteArray text =
        "\xEF\xBB\xBF" + QByteArray(lead + "// Café\n" + example(transform)).replace("\n", "\r\n");
    const QString path = folder.write("modèle 1.mlir", text);
    const int line = static_cast<int>(text.left(text.indexOf(op.toUtf8())).count('\n')) + 1;
    const QJsonValue expected = commandLine({"run", path, "-t", transform, "--line", QString::number(line)});

    User user;
    for (const char *name : {"sites", "diff", "assembly", "opCounts"})
      new QAbstractItemModelTester(user.find<QAbstractItemView>(name)->model(), &user.window);
    user.open(path);
    user.clickRow("sites", user.rowWith("sites", op, SitesModel::DetailRole));
    QVERIFY(user.find<QWidget>("busy")->isVisible());
    user.wait();
    QVERIFY(!user.find<QWidget>("busy")->isVisible());
    compareFigures(user, expected);
    QVERIFY(user.label("verdict").startsWith("Not checked"));

    QCOMPARE(expected["removedTransposes"].toInt(-1), transposes);
    QCOMPARE(user.nodes("beforeGraph", isTranspose).size(), transposes);

    for (const NodeItem *item : user.nodes("beforeGraph", isTranspose)) {
      const QPoint inside =
          user.reach("beforeGraph", item) - QPoint(static_cast<int>(item->node().box.width / 2) - 4, 0);
      QCOMPARE(user.find<GraphView>("beforeGraph")->viewport()->grab().toImage().pixelColor(inside),
               QColor("#cf222e"));
    }

    user.editor()->goTo(user.editor()->blockCount(), 1);
    const NodeItem *made = user.nodes("afterGraph",
                                      [](const NodeItem *item) {
                                        const Node &node = item->node();
                                        return node.change != Change::Kept && !item->isGhost() &&
                                               node.ops.front().after &&
                                               !node.ops.front().after->value.empty();
                                      })
                               .at(0);
    user.clickNode("afterGraph", made);
    QVERIFY(made->isFocused());
    QCOMPARE(user.editor()->textCursor().blockNumber() + 1, line);
    const auto *diff = static_cast<ListingModel *>(user.find<QAbstractItemView>("diff")->model());
    QVERIFY(diff->firstFocused().data().toString().contains(qs(made->node().ops.front().after->value)));

    user.applyUnchecked();
    QCOMPARE(user.bytes(), contentsOf(folder.filePath("cli.mlir")));
    QVERIFY(user.window.isWindowModified());
    QCOMPARE(contentsOf(path), text);
    user.press("Ctrl+Z");
    QCOMPARE(user.bytes(), text);
    QVERIFY(!user.window.isWindowModified());
    user.press("Ctrl+Shift+Z");
    user.press("Ctrl+S");
    QCOMPARE(contentsOf(path), contentsOf(folder.filePath("cli.mlir")));
    QVERIFY(!user.window.isWindowModified());
  }

  void optionsCoresAndVariants() {
    const QString path = folder.write("p.mlir", example("pooling"));
    User user;
    user.open(path);
    user.choose("option-strategy", "direct");
    user.choose("core", "sifive-x280");
    user.wait();
    compareFigures(user, commandLine({"run", path, "-t", "pooling:strategy=direct", "--cpu", "sifive-x280"}));

    QCOMPARE(user.nodes("afterGraph", &NodeItem::isGhost).size(), 3);

    user.press("Alt+6");
    QHeaderView *header = user.find<QTreeView>("opCounts")->header();
    QTest::mouseClick(header->viewport(), Qt::LeftButton, {}, {header->sectionViewportPosition(4) + 20, 5});
    for (int row = 1; row < header->model()->rowCount(); ++row)
      QVERIFY(header->model()->index(row - 1, 4).data(SortRole).toInt() <=
              header->model()->index(row, 4).data(SortRole).toInt());

    user.press("Alt+7");
    QVERIFY(eventually([&] { return user.rowWith("variants", "direct") >= 0; }));
    const int direct = user.rowWith("variants", "direct");
    QCOMPARE(user.cell("variants", direct, 2).remove("★ "), user.cell("costs", 0, 3));
    user.clickRow("variants", user.rowWith("variants", "stock"));
    user.press("Return");
    QCOMPARE(user.find<QComboBox>("option-strategy")->currentText(), "stock");
  }

  void oneSelectionAndTheGraphsControls() {
    User user;
    user.open(folder.write("p.mlir", example("pooling")));
    auto *before = user.find<GraphView>("beforeGraph");
    auto *after = user.find<GraphView>("afterGraph");

    QSet<const NodeItem *> visited;
    for (int press = 0; press < 3; ++press) {
      user.press("Ctrl+T");
      const auto focused = user.nodes("beforeGraph", &NodeItem::isFocused);
      QCOMPARE(focused.size(), 1);
      QVERIFY(isTranspose(focused.front()) && focused.front()->tip().contains("vector&lt;"));
      QVERIFY(user.editor()->textCursor().block().text().contains("linalg.pooling"));
      visited.insert(focused.front());
    }
    QCOMPARE(visited.size(), 3);
    user.enter("graphSearch", "vector.transpose");
    QCOMPARE(user.label("matches"), "2 of 3");

    const double zoom = after->zoom();
    user.press("Ctrl+=");
    QVERIFY(after->zoom() > zoom && after->zoom() == before->zoom());
    user.press("Ctrl+0");
    const QPointF centre = before->centre();
    QTest::mousePress(after->viewport(), Qt::LeftButton, {}, {50, 50});
    QTest::mouseMove(after->viewport(), {90, 80});
    QTest::mouseRelease(after->viewport(), Qt::LeftButton, {}, {90, 80});
    QVERIFY(before->centre().y() < centre.y() && before->centre().y() == after->centre().y());

    user.press("Alt+4");
    user.clickRow("assembly", user.rowWith("assembly", "vfadd"));
    const auto adders = user.nodes("afterGraph", &NodeItem::isFocused);
    QVERIFY(!adders.empty() && adders.front()->tip().contains("arith.addf"));
    user.clickNode("beforeGraph", user.nodes("beforeGraph", isTranspose).front());
    const auto *assembly = static_cast<ListingModel *>(user.find<QAbstractItemView>("assembly")->model());
    QVERIFY(!assembly->firstFocused().isValid());
    user.editor()->goTo(7, 1);
    QVERIFY(assembly->firstFocused().isValid());

    user.choose("base", "As written → after");
    QVERIFY(user.nodes("beforeGraph", isTranspose).empty());
    QVERIFY(user.label("beforeGraphTitle").startsWith("As written"));
    QVERIFY(user.nodes("beforeGraph", isAdded).empty());
    user.press("Ctrl+L");
    QVERIFY(!after->isVisible() && !user.nodes("beforeGraph", isAdded).empty());
  }

  void foldsOpenAndClose() {
    QByteArray text = "func.func @f(%v0: index) -> index {\n";
    for (int op = 1; op <= 400; ++op)
      text += QString("  %v%1 = arith.addi %v%2, %v%2 : index\n").arg(op).arg(op - 1).toUtf8();
    User user;
    user.open(
        folder.write("f.mlir", text + "  %r:2 = affine.delinearize_index %v400 into (4, 8) : index, index\n"
                                      "  return %r#0 : index\n}\n"));
    auto toggle = [&](Qt::KeyboardModifiers keys, std::string Node::*name) {
      auto wanted = [&](const NodeItem *item) { return !(item->node().*name).empty(); };
      const QPoint point = user.reach("afterGraph", user.nodes("afterGraph", wanted).at(0));
      QTest::mouseDClick(user.find<GraphView>("afterGraph")->viewport(), Qt::LeftButton, keys, point);
      user.wait();
      return user.find<GraphView>("afterGraph")->nodes().size();
    };
    const size_t folded = user.find<GraphView>("afterGraph")->nodes().size();
    QVERIFY(toggle({}, &Node::group) > folded);
    QCOMPARE(toggle(Qt::ShiftModifier, &Node::openedFrom), folded);
  }

  void stepsChainAndApplyAsOneUndo() {
    const QString path = folder.write("p.mlir", example("pooling"));
    User user;
    user.open(path);
    user.choose("option-strategy", "stock");
    user.wait();
    const QString first = user.label("subtitle");
    user.click("addStep");
    user.wait();
    user.clickRow("sites", user.rowWith("sites", "vector.transpose", SitesModel::DetailRole));
    user.wait();
    QVERIFY2(user.label("subtitle").startsWith("3 transposes removed"), qPrintable(user.label("subtitle")));
    user.clickNode("beforeGraph", user.nodes("beforeGraph", isTranspose).front());
    QVERIFY(user.editor()->textCursor().block().text().contains("linalg.pooling"));
    const QString line = QString(" at line %1").arg(user.editor()->textCursor().blockNumber() + 1);
    QVERIFY2(first.endsWith("linalg.pooling_ncw_sum" + line), qPrintable(first));
    QVERIFY2(user.label("subtitle").endsWith("vector.transpose" + line), qPrintable(user.label("subtitle")));
    user.press("Alt+Left");
    QCOMPARE(user.label("subtitle"), first);
    user.press("Alt+Right");
    user.press("Alt+Right");
    user.wait();
    const QJsonValue expected =
        commandLine({"run", path, "-t", "pooling:strategy=stock", "-t", "cancel-transposes"});
    QCOMPARE(user.cell("costs", 0, 2), qs(withCommas(expected["after"]["cost"]["cycles"].toInteger())));
    QCOMPARE(exportedSteps(user), 2);
    user.dialogs.press("Apply Anyway");
    user.press("Ctrl+Return");
    QVERIFY(user.bytes().contains("vector.transfer_read") && !user.bytes().contains("vector.transpose"));
    user.press("Ctrl+Z");
    QCOMPARE(user.bytes(), example("pooling"));

    user.press("Alt+Left");
    user.session().removeStep();
    user.session().choose({{transformStep("pooling:strategy=stock"), transformStep("cancel-transposes")}});
    user.wait();
    QCOMPARE(exportedSteps(user), 2);
  }

  void allStepsKeepWhatEachAllows() {
    const QByteArray half = example("winograd").replace("f32", "f16");
    User user;
    user.open(folder.write("half.mlir", half + example("zero-trip-check")));
    user.session().choose({{transformStep("winograd:allow-f16=true")}});
    user.wait();
    user.click("addStep");
    user.wait();
    user.clickRow("sites", user.rowWith("sites", "scf.while", SitesModel::DetailRole));
    user.wait();
    user.press("Alt+Right");
    user.wait();
    QCOMPARE(user.find<QComboBox>("function")->count(), 2);
    user.session().showFunction(0);
    QVERIFY(user.rowWith("costs", "Multiplications") >= 0);
    user.click("check");
    user.wait();
    QVERIFY2(user.label("verdict").startsWith("⚠ Same results, with a caveat") &&
                 user.label("verdict").contains("NaNs spread"),
             qPrintable(user.label("verdict")));
    QCOMPARE(user.find<ToneLabel>("verdict")->tone(), Tone::Mixed);
  }

  void everyFunctionAndStepIsAccountedFor() {
    const QString inputs = qEnvironmentVariable("LOUPE_SOURCE_DIR") + "/test/faults/Inputs/";
    User user;
    user.open(inputs + "other-function-deleted.mlir");
    user.enter("pipeline", "symbol-dce");
    user.wait();
    QVERIFY2(user.label("placeholder").contains("Removed: @other"), qPrintable(user.label("placeholder")));
    user.open(inputs + "idle-pass.mlir");
    user.enter("pipeline", "sccp,cse");
    user.wait();
    QCOMPARE(user.label("accounts"), "Step 1, sccp, changed nothing.");
    QVERIFY(user.window.files().compare(inputs + "diff-global.a.mlir", inputs + "diff-global.b.mlir"));
    user.wait();
    QVERIFY(user.label("accounts").startsWith("The global @lut changed"));
    QVERIFY(user.rowWith("diff", "[1, 2, 5, 4]") >= 0);
  }

  void linesThatEndInALoneCarriageReturn() {
    const QString path = folder.write("cr.mlir", example("zero-trip-check").replace('\n', '\r'));
    commandLine({"run", path});
    User user;
    user.open(path);
    QVERIFY(user.editor()->textCursor().block().text().contains("scf.while"));
    QVERIFY(user.editor()->textCursor().blockNumber() > 0);
    user.applyUnchecked();
    QCOMPARE(user.bytes(), contentsOf(folder.filePath("cli.mlir")));
    QVERIFY(!user.bytes().contains('\n'));
  }

  void theCheckRunsOnlyOnAClickAndSaysWhatItFound() {
    User user;
    user.open(folder.write("w.mlir", testCase("while-duplicate-operands")));
    auto *verdict = user.find<ToneLabel>("verdict");
    user.clickRow("sites", 1);
    QTest::keyClick(user.find<QCheckBox>("option-force"), Qt::Key_Space);
    user.wait();
    QVERIFY(verdict->text().startsWith("Not checked"));
    user.click("check");
    user.wait();
    QVERIFY2(verdict->text().contains("Same results") && verdict->tone() == Tone::Good,
             qPrintable(verdict->text()));

    user.enter("pipeline", "canonicalize");
    user.wait();
    QVERIFY(verdict->text().startsWith("Not checked") && verdict->tone() != Tone::Good);
    user.click("check");
    user.wait();
    QVERIFY2(verdict->text().contains("DIFFERENT results") && verdict->tone() == Tone::Bad,
             qPrintable(verdict->text()));
    QVERIFY2(verdict->text().contains("To repeat it: mlir-loupe run"), qPrintable(verdict->text()));

    user.enter("pipeline", "no-such-pass");
    user.wait();
    QVERIFY(verdict->text().contains("no-such-pass") && !user.find<QWidget>("apply")->isEnabled());
  }

  void theCheckLeadsToTheOpThatDiffers() {
    User user;
    user.open(folder.write("casts.mlir", R"(func.func @fine(%n: index) -> index {
  %zero = arith.constant 0 : index
  %same = arith.addi %n, %zero : index
  return %same : index
}
func.func @cut(%n: index) -> index {
  %short = arith.index_cast %n : index to i8
  %back = arith.index_cast %short : i8 to index
  return %back : index
}
)"));
    user.enter("pipeline", "canonicalize");
    user.wait();
    user.click("check");
    user.wait();
    QVERIFY2(user.label("verdict").startsWith("✕ DIFFERENT results: result 0"),
             qPrintable(user.label("verdict")));
    QCOMPARE(user.editor()->textCursor().blockNumber() + 1, 8);
    QVERIFY(user.label("verdict").contains("arith.index_cast, on line 8"));
  }

  void theCheckCountsItsLayers() {
    User user;
    user.open(folder.write("network.mlir", example("network")));
    user.session().choose({{transformStep("convolution")}});
    user.wait();
    QStringList seen;
    const QObject listener;
    connect(&user.session(), &PreviewSession::changed, &listener, [&] { seen << user.label("verdict"); });
    user.click("check");
    user.wait();
    QVERIFY2(!seen.filter(QRegularExpression(R"(^Checking… \d+ of \d+$)")).isEmpty(),
             qPrintable(seen.join('\n')));
  }

  void aKernelWithNoSiteOpensOnItsCause() {
    User user;
    user.open(qEnvironmentVariable("LOUPE_SOURCE_DIR") + "/test/faults/Inputs/cost/spilling-matmul.mlir");
    QVERIFY2(user.label("causes").contains("spills: the 16×64 block"), qPrintable(user.label("causes")));
    QVERIFY(user.session().preview().badgeAtSource(16).heat > 0.2);
    QCOMPARE(user.session().preview().badgeAtSource(5).heat, 0);
  }

  void aDotOfTheRooflineLeadsToItsLayersHotLoop() {
    User user;
    user.open(folder.write("network.mlir", example("network")));
    QVERIFY(user.label("causes").contains("of its limit"));
    auto *roofline = user.find<PlotPane>("roofline");
    QVERIFY(roofline->isVisible());
    const std::vector<viz::PlotPoint> points = roofline->drawing().points;
    const auto stem =
        std::ranges::find_if(points, [](const auto &it) { return it.tooltip.starts_with("stem"); });
    QVERIFY(stem != points.end());
    QTest::mouseClick(roofline, Qt::LeftButton, {}, rectOf(stem->box).center().toPoint());
    QCOMPARE(user.find<QTreeView>("layers")->currentIndex().data().toString(), "stem");
    const view::LayerRow &row = user.session().preview().functionView()->layerRows[stem->index];
    QCOMPARE(user.label("layerNotes"), qs(row.notes.causeSentence()) + " Winograd needs stride 1.");
    QCOMPARE(user.editor()->textCursor().blockNumber() + 1,
             user.session().focus().source.spans().front().first);

    user.press("Alt+4");
    QVERIFY(user.label("assemblyNote").startsWith("stem. Hot loop"));
    auto *assembly = user.find<QAbstractItemView>("assembly");
    QVERIFY(eventually([&] { return assembly->indexAt({5, 5}).row() == row.layer->hotLoop->begin; }));
  }

  void theBestIsChosenForASite() {
    User user;
    const QString path = folder.write("w.mlir", example("winograd"));
    user.open(path);
    user.click("applyBest");
    user.wait();
    compareFigures(user, commandLine({"run", path, "-t", "best"}));
  }

  void aDeclinedSiteGivesItsReason() {
    User user;
    user.open(folder.write("i1.mlir", testCase("pooling-i1")));
    const int row = user.rowWith("sites", "linalg.pooling", SitesModel::DetailRole);
    const QString reason =
        user.find<QListView>("sites")->model()->index(row, 0).data(SitesModel::ReasonRole).toString();
    QVERIFY(!reason.isEmpty());
    QTest::mouseClick(user.find<QWidget>("gutter"), Qt::LeftButton, {},
                      user.editor()->markPosition(user.session().sourceListing()->sites.front().line));
    user.wait();
    QVERIFY(user.label("placeholder").contains(reason, Qt::CaseInsensitive));
    QVERIFY(!user.find<QWidget>("apply")->isEnabled());
  }

  void anErrorKeepsTheLastGraphAsStale() {
    User user;
    user.open(folder.write("z.mlir", example("zero-trip-check")));
    auto *graph = user.find<GraphView>("afterGraph");
    const size_t nodes = graph->nodes().size();
    const int line = user.editor()->document()->find("scf.while").blockNumber() + 1;
    user.typeAt(line, "?");
    QVERIFY(!user.find<QWidget>("apply")->isEnabled());
    user.wait();
    QVERIFY(graph->isVisible() && graph->isStale() && user.label("afterGraphTitle").startsWith("Stale"));
    QCOMPARE(graph->nodes().size(), nodes);
    QVERIFY(std::abs(user.cell("problems", 0, 0).section(':', 0, 0).toInt() - line) <= 1);
    QVERIFY(!user.editor()->extraSelections().isEmpty());

    QTest::keyClick(user.editor(), Qt::Key_Backspace);
    QTest::keyClick(user.editor(), Qt::Key_Return);
    user.wait();
    QVERIFY(!graph->isStale() && !user.find<QWidget>("problems")->isVisible());
    user.press("Ctrl+F");
    user.enter("find", "%so_far");
    QCOMPARE(user.editor()->textCursor().selectedText(), "%so_far");
    QVERIFY(user.editor()->textCursor().block().text().contains("arith.addi"));
  }

  void aKilledWorkerCostsOneAnswerAndNoText() {
    User user;
    user.open(folder.write("z.mlir", example("zero-trip-check")));
    const QString figures = user.label("headline");
    user.typeAt(1, "// mine ");
    user.wait();

    // A worker that dies before it is asked is replaced without a word, so wait longer until one dies midway.
    for (int pause = 100; pause < 60'000 && user.session().status().state != Status::Failed; pause *= 2) {
      signalPreviewWorker(user, SIGSTOP);
      user.press("F5");
      QVERIFY(eventually([&] { return user.session().activity().startsWith("Transforming"); }));
      QTest::qWait(pause);
      signalPreviewWorker(user, SIGKILL);
      user.wait();
    }
    QVERIFY2(user.label("verdict").contains("worker"), qPrintable(user.label("verdict")));
    QVERIFY(user.find<GraphView>("afterGraph")->isStale());
    QCOMPARE(user.bytes(), "// mine " + example("zero-trip-check"));

    user.press("F5");
    user.wait();
    QCOMPARE(user.label("headline"), figures);
    QVERIFY(!user.find<GraphView>("afterGraph")->isStale());
  }

  void aRowOfTheProfileLeadsToItsLayer() {
    User user;
    user.open(folder.write("network.mlir", example("network")));
    QVERIFY(user.label("headline").startsWith("Slowest: conv "));
    QVERIFY(user.find<QWidget>("layers")->isVisible() && user.find<QWidget>("minimap")->isVisible());
    QVERIFY(!user.find<QWidget>("afterGraph")->isVisible() && !user.session().canApply());
    QCOMPARE(user.cell("layers", 0, 0), "conv");
    QVERIFY(user.rowWith("sites", "× fewer", SitesModel::GainRole) >= 0);

    auto *table = user.find<QTreeView>("layers");
    QTest::mouseClick(table->header()->viewport(), Qt::LeftButton, {}, {10, 5});
    QVERIFY(user.cell("layers", 1, 0) == "conv.fill" && user.cell("layers", 9, 0) == "stem.fill");
    user.clickRow("layers", user.rowWith("layers", "relu2"));
    QVERIFY(user.editor()->textCursor().block().text().contains("%relu2 ="));
    const std::vector<NodeItem *> focused = user.nodes("beforeGraph", &NodeItem::isFocused);
    QCOMPARE(focused.size(), 1U);
    QCOMPARE(focused[0]->node().beforeLabel.front(), "relu2");
    QVERIFY(qs(focused[0]->badge().text).contains("cycles"));
    const auto *view = user.find<GraphView>("beforeGraph");
    QVERIFY(view->zoom() >= 0.6 &&
            view->viewport()->rect().contains(view->mapFromScene(rectOf(focused[0]->node().box).center())));

    const auto titled = [&](const char *side, const std::string &title) {
      return user.nodes(side,
                        [&](const NodeItem *it) { return llvm::is_contained(it->node().afterLabel, title); });
    };
    user.clickNode("beforeGraph", titled("beforeGraph", "conv").at(0));
    QCOMPARE(user.cell("layers", table->currentIndex().row(), 0), "conv");

    user.clickRow("sites", user.rowWith("sites", "Winograd"));
    user.wait();
    QVERIFY(user.label("headline").contains("fewer cycles in conv ("));
    const NodeItem *rewritten = titled("afterGraph", "conv").at(0);
    QVERIFY(qs(rewritten->badge().text).endsWith("× fewer"));
    QTest::mouseDClick(user.find<GraphView>("afterGraph")->viewport(), Qt::LeftButton, {},
                       user.reach("afterGraph", rewritten));
    user.wait();
    QCOMPARE(titled("afterGraph", "batched matmul").size(), 1U);
    user.click("showProfile");
    user.wait();
    QVERIFY(user.label("headline").startsWith("Slowest: conv "));
  }

  void cancelStopsAWorkerThatHangs() {
    User user;
    user.open(folder.write("z.mlir", example("zero-trip-check")));
    signalPreviewWorker(user, SIGSTOP);
    user.enter("pipeline", "cse");
    QTest::qWait(100);
    user.click("cancel");
    QVERIFY(!user.find<QWidget>("busy")->isVisible() && user.label("verdict").startsWith("Cancelled"));
    user.press("F5");
    user.wait();
    QCOMPARE(user.label("placeholder"), "This changes nothing.");
  }
};

std::unique_ptr<QObject> makeWindowTest() { return std::make_unique<WindowTest>(); }

#include "WindowTest.moc"
