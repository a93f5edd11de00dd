#include "cli/Progress.h"

#include "viz/model/Verdict.h"

#include <llvm/Support/raw_ostream.h>

#include <array>
#include <condition_variable>

namespace loupe::cli {

using namespace std::chrono_literals;

Progress::Progress() : thread([this](const std::stop_token &stop) { show(stop); }) {}

void Progress::show(const std::stop_token &stop) const {
  constexpr std::array doing = {"Reading and rewriting", "Laying out graphs",  "Estimating cost",
                                "Checking results",      "Comparing variants", "Compiling"};
  constexpr const char *clearLine = "\r\033[K";
  const bool terminal = llvm::errs().is_displayed();
  const auto start = std::chrono::steady_clock::now();
  std::optional<Stage> shown;

  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any timer;
  while (!timer.wait_for(lock, stop, terminal ? 400ms : 10s, [&] { return stop.stop_requested(); })) {
    const Stage now = stage;
    const auto seconds = (std::chrono::steady_clock::now() - start) / 1s;
    const std::string count = view::countOf(progress);
    const std::string text = doing[static_cast<size_t>(now)] + (count.empty() ? "…" : ", " + count + "…");
    if (terminal)
      llvm::errs() << clearLine << text << ' ' << seconds << " s";
    else if (shown != now || !count.empty())
      llvm::errs() << text << '\n';
    shown = now;
  }
  if (terminal && shown)
    llvm::errs() << clearLine;
}

} // namespace loupe::cli
