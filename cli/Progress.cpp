#include "cli/Progress.h"

#include "cli/Terminal.h"
#include "viz/model/Causes.h"
#include "viz/model/Verdict.h"

#include <condition_variable>

namespace loupe::cli {

using namespace std::chrono_literals;

static std::string barOf(StageProgress progress) {
  constexpr int width = 20;
  const std::string filled = view::barOf(static_cast<double>(progress.done) / progress.total, width);
  return "▕" + filled + std::string(width - widthOf({filled}), ' ') + "▏";
}

Progress::Progress() : thread([this](const std::stop_token &stop) { show(stop); }) {}

void Progress::show(const std::stop_token &stop) const {
  constexpr const char *clearLine = "\r\033[K";
  const bool terminal = llvm::errs().is_displayed();
  const auto start = std::chrono::steady_clock::now();
  std::optional<Stage> shown;

  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any timer;
  while (!timer.wait_for(lock, stop, terminal ? 400ms : 10s, [&] { return stop.stop_requested(); })) {
    const Stage now = stage;
    const StageProgress parts = progress;
    const std::string count = view::countOf(parts), doing = view::activityOf(now, parts);
    if (terminal)
      llvm::errs() << clearLine << doing << ' ' << (count.empty() ? "" : barOf(parts) + " " + count + ", ")
                   << (std::chrono::steady_clock::now() - start) / 1s << " s";
    else if (shown != now || !count.empty())
      llvm::errs() << doing << (count.empty() ? "" : " " + count) << '\n';
    shown = now;
  }
  if (terminal && shown)
    llvm::errs() << clearLine;
}

} // namespace loupe::cli
