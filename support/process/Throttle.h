// Paces reports of progress. A model's report takes time to send, so they get at most a tenth of the time.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <algorithm>
#include <chrono>

namespace loupe {

class Throttle {
public:
  static constexpr std::chrono::milliseconds leastPause{300};

  explicit Throttle(std::chrono::milliseconds firstPause = leastPause) : next(Clock::now() + firstPause) {}

  void runIfDue(llvm::function_ref<void()> work) {
    if (const Clock::time_point start = Clock::now(); start >= next) {
      work();
      next = Clock::now() + std::max<Clock::duration>(leastPause, 10 * (Clock::now() - start));
    }
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point next;
};

} // namespace loupe
