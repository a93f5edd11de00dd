#include "cli/Progress.h"

#include <llvm/Support/raw_ostream.h>

#include <array>
#include <condition_variable>

namespace loupe::cli {

using namespace std::chrono_literals;

Progress::Progress() : thread([this](const std::stop_token &stop) { show(stop); }) {}

void Progress::show(const std::stop_token &stop) const {
  constexpr std::array doing = {"Reading and rewriting", "Laying out graphs", "Estimating cost",
                                "Checking results", "Comparing variants"};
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
    if (terminal)
      llvm::errs() << clearLine << doing[static_cast<size_t>(now)] << "… " << seconds << " s";
    else if (shown != now)
      llvm::errs() << doing[static_cast<size_t>(now)] << "…\n";
    shown = now;
  }
  if (terminal && shown)
    llvm::errs() << clearLine;
}

} // namespace loupe::cli
