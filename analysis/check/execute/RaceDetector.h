// Finds races while the trips of parallel loops run one after another.
//
// A clock ticks at the start of each trip. An earlier access is concurrent with the present one if, for some
// loop that is running, it was made after that loop began and before its current trip did.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <optional>

namespace loupe::analysis::check {

enum class Access : int64_t { Read, Write, Allocate };

class RaceDetector {
public:
  void enterLoop(int64_t number) { loops.push_back({number, clock + 1, clock + 1}); }
  void enterTrip() { loops.back().tripStart = ++clock; }
  void leaveLoop() { loops.pop_back(); }
  bool isInLoop() const { return !loops.empty(); }

  /// The number of the loop in which this access races with an earlier one, if it does.
  std::optional<int64_t> record(uint64_t address, int64_t bytes, Access access) {
    for (uint64_t end = address + bytes; address < end;) {
      std::unique_ptr<Page> &page = pages[address / pageBytes];
      if (!page)
        page = std::make_unique<Page>();
      for (const uint64_t stop = std::min(end, (address | (pageBytes - 1)) + 1); address < stop; ++address) {
        History &byte = (*page)[address % pageBytes];
        if (access == Access::Allocate)
          byte = {};
        const Loop *reader = loopConcurrentWith(byte.read), *writer = loopConcurrentWith(byte.write);
        if (writer || (reader && access == Access::Write))
          return (writer ? writer : reader)->number;
        // A concurrent read is kept, since a write in this trip would race with it.
        if (access != Access::Allocate && !reader)
          (access == Access::Write ? byte.write : byte.read) = clock;
      }
    }
    return std::nullopt;
  }

private:
  struct Loop {
    int64_t number;
    uint32_t start;
    uint32_t tripStart;
  };
  struct History {
    uint32_t read = 0;
    uint32_t write = 0;
  };
  static constexpr uint64_t pageBytes = 1024;
  using Page = std::array<History, pageBytes>;

  const Loop *loopConcurrentWith(uint32_t time) const {
    for (const Loop &loop : loops)
      if (loop.start <= time && time < loop.tripStart)
        return &loop;
    return nullptr;
  }

  uint32_t clock = 0;
  llvm::SmallVector<Loop> loops;
  llvm::DenseMap<uint64_t, std::unique_ptr<Page>> pages;
};

} // namespace loupe::analysis::check
