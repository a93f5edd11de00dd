#pragma once

#include "report/Report.h"

#include <atomic>
#include <thread>

namespace loupe::cli {

/// Reports slow stages on standard error. On a terminal it redraws one line; elsewhere it prints a line for
/// each stage that has run for some seconds.
class Progress {
public:
  Progress();

  void enter(Stage next, StageProgress parts) {
    stage = next;
    progress = parts;
  }

  Stage current() const { return stage; }

private:
  void show(const std::stop_token &stop) const;

  std::atomic<Stage> stage = Stage::Edit;
  std::atomic<StageProgress> progress;
  std::jthread thread;
};

} // namespace loupe::cli
