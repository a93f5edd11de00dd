// usage: loupe-gui-bench wall|cpu FILE
//
// Opens the file in the real window, previews, pans, types and applies. Prints as JSON the longest time in
// each phase for which the event loop did not turn, and the time of each frame of the pan.
#include "test/gui/User.h"

using namespace loupe;
using namespace loupe::gui;

namespace {

clockid_t clockInUse = CLOCK_MONOTONIC;

double milliseconds() {
  timespec now{};
  clock_gettime(clockInUse, &now);
  return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
}

/// Runs `start` from the event loop, which then turns until the window is idle and painted.
double longestStall(const std::function<void()> &start, const std::function<bool()> &idle) {
  double longest = 0;
  bool started = false;
  int idleBeats = 0;
  QEventLoop loop;
  double lastBeat = milliseconds();
  QTimer beat;
  beat.setTimerType(Qt::PreciseTimer);
  QObject::connect(&beat, &QTimer::timeout, [&] {
    longest = std::max(longest, milliseconds() - lastBeat);
    lastBeat = milliseconds();
    idleBeats = started && idle() ? idleBeats + 1 : 0;
    if (idleBeats == 50)
      loop.quit();
  });
  QTimer::singleShot(0, [&] {
    start();
    started = true;
  });

  beat.start(1);
  loop.exec();
  return longest;
}

/// Drags up and down. A frame is the move and the painting of both views.
QJsonArray panFrames(GraphView &view) {
  QJsonArray frames;
  QPoint point = view.viewport()->rect().center();
  QTest::mousePress(view.viewport(), Qt::LeftButton, {}, point);
  for (int frame = 0; frame < 120; ++frame) {
    point += QPoint(4, 15) * ((frame + 10) / 20 % 2 == 0 ? 1 : -1);
    const double start = milliseconds();
    QTest::mouseMove(view.viewport(), point);
    QApplication::processEvents();
    frames.append(milliseconds() - start);
  }
  QTest::mouseRelease(view.viewport(), Qt::LeftButton, {}, point);
  return frames;
}

} // namespace

int main(int argc, char **argv) {
  const QApplication application(argc, argv);
  require(argc == 3, "usage: loupe-gui-bench wall|cpu FILE");
  if (QApplication::arguments()[1] == "cpu")
    clockInUse = CLOCK_THREAD_CPUTIME_ID;
  const QString path = QApplication::arguments().last();
  setUpApplication();
  applyTheme(ThemeChoice::Light);
  User user;
  user.window.resize(1920, 1080);
  user.wait();

  QJsonObject stalls;
  auto phase = [&](const QString &name, const std::function<void()> &start) {
    stalls[name] = std::max(stalls[name].toDouble(),
                            longestStall(start, [&] { return user.session().activity().isEmpty(); }));
  };
  phase("open", [&] { user.window.files().open(path); });
  phase("preview", [&] { user.session().choose({}); });
  auto *view = user.find<GraphView>("afterGraph");
  require(!view->nodes().empty(), "no transform applies to this file");
  // Folded, the graph would be too easy to draw.
  for (int opened = 0; opened < 12 && view->nodes().size() < 300; ++opened) {
    const auto folds =
        user.nodes("afterGraph", [](const NodeItem *item) { return !item->node().group.empty(); });
    if (folds.empty())
      break;
    phase("preview", [&] {
      const NodeItem *largest =
          std::ranges::max(folds, {}, [](const NodeItem *item) { return item->node().opCount; });
      QTest::mouseDClick(view->viewport(), Qt::LeftButton, {}, user.reach("afterGraph", largest));
    });
  }
  phase("select", [&] { user.clickNode("afterGraph", view->nodes()[view->nodes().size() / 2]); });

  QJsonObject result{{"nodes", static_cast<int>(view->nodes().size())}, {"panClose", panFrames(*view)}};
  phase("select", [&] { user.press("Ctrl+0"); });
  result["panFitted"] = panFrames(*view);

  phase("type", [&] { user.typeAt(user.editor()->blockCount() / 2, " "); });
  phase("apply", [&] { user.applyUnchecked(); });
  require(user.session().status().state == Status::Applied, "nothing was applied");
  phase("apply", [&] { user.editor()->undo(); });
  result["stalls"] = stalls;

  // The peer: Qt's own editor, given the same text.
  QPlainTextEdit plain;
  plain.setLineWrapMode(QPlainTextEdit::NoWrap);
  plain.resize(user.editor()->size());
  plain.show();
  constexpr qint64 mostThatThePeerSurvives = 20 << 20;
  if (QFileInfo(path).size() < mostThatThePeerSurvives)
    result["peer"] = longestStall([&] { plain.setPlainText(contentsOf(path)); }, [] { return true; });
  QTextStream(stdout) << QJsonDocument(result).toJson(QJsonDocument::Compact) << '\n';
}
