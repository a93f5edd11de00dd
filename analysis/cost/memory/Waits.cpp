// A line that is part of a stream moves while the core works, so a loop takes as long as the slower of the
// two. For any other line, the core stops.
#include "analysis/cost/memory/Waits.h"

namespace loupe::analysis::cost {
namespace {

/// A prefetcher follows this many rows of one access at once.
constexpr int64_t mostRows = 8;
/// It also follows loads that skip up to this many lines. Neither is measured.
constexpr double longestStride = 32;
/// The most that were measured.
constexpr double mostLateStoresPerLoad = 3;

/// The bytes that runs of this length cover without a gap, where one starts at each of the addresses.
double joinedRun(llvm::ArrayRef<uint64_t> addresses, uint64_t own, double run, double line) {
  const uint64_t *first = llvm::lower_bound(addresses, own), *last = first;
  while (first != addresses.begin() && static_cast<double>(first[0] - first[-1]) < run + line)
    --first;
  while (last + 1 != addresses.end() && static_cast<double>(last[1] - last[0]) < run + line)
    ++last;
  return run + static_cast<double>(*last - *first);
}

/// The share of its lines that follow the one before.
double streamedShare(const Stream &stream, const Memory &memory) {
  const Access &access = stream.access;
  const auto line = static_cast<double>(memory.lineBytes);
  auto run = static_cast<double>(access.bytes);
  double span = run, pieces = 1;
  int64_t rows = 1;
  for (const Movement &movement :
       llvm::concat<const Movement>(llvm::ArrayRef(access.elements), access.movements)) {
    const double stride = std::abs(static_cast<double>(movement.stride)),
                 more = static_cast<double>(movement.count - 1);
    if (stride < joinedRun(*stream.alike, access.address, run, line) + line)
      run += stride * more;
    else if (!stream.transfer->isStore && stride < span + longestStride * line &&
             (memory.prefetchesAcrossGaps || run <= line))
      pieces *= 1 + more;
    else if (movement.count <= mostRows / rows)
      rows *= movement.count;
    else
      break;
    span += rows == 1 ? stride * more : 0;
  }
  return std::max(1 - line / (pieces * joinedRun(*stream.alike, access.address, run, line)), 0.0);
}

/// Each line costs what the last cache that it passes says.
double cyclesFor(llvm::ArrayRef<double> lines, const Memory &memory, double Cache::*figure) {
  double cycles = 0;
  for (const auto &[level, cache] : llvm::enumerate(memory.caches))
    cycles += (lines[level] - (level + 1 < lines.size() ? lines[level + 1] : 0)) * cache.*figure;
  return cycles;
}

struct ScopeTime {
  /// With the scopes inside it.
  double core = 0;
  double transfers = 0;
  /// Lines that its own loads and stores stream through the first cache.
  double loaded = 0;
  double stored = 0;
  /// Cycles of waiting for each cycle of a transfer in it.
  double exposed = 0;
};

std::vector<ScopeTime> coreTimes(llvm::ArrayRef<Scope> scopes, llvm::ArrayRef<double> coreCycles) {
  llvm::DenseMap<int, int> sharers;
  for (const Scope &scope : scopes)
    for (const auto &[begin, end] : scope.blocks)
      ++sharers[begin];
  std::vector<ScopeTime> times(scopes.size());
  for (const auto &[scope, time] : llvm::zip_equal(scopes, times))
    for (const auto &[begin, end] : scope.blocks)
      time.core += llvm::sum_of(coreCycles.slice(begin, end - begin)) / sharers[begin];
  return times;
}

} // namespace

std::vector<double> waitsOf(llvm::ArrayRef<Stream> streams, llvm::ArrayRef<Scope> scopes,
                            llvm::ArrayRef<double> coreCycles, const Memory &memory) {
  std::vector<double> waits(coreCycles.size());
  if (memory.caches.empty())
    return waits;
  std::vector<ScopeTime> times = coreTimes(scopes, coreCycles);
  std::vector<double> streamed;
  for (const Stream &stream : streams) {
    const bool isStore = stream.transfer->isStore;
    const bool storesPieces =
        isStore &&
        !llvm::is_contained({Transfer::Kind::Contiguous, Transfer::Kind::Registers}, stream.transfer->kind);
    streamed.push_back(storesPieces || stream.transfer->kind == Transfer::Kind::FirstFault
                           ? 0
                           : streamedShare(stream, memory));
    ScopeTime &time = times[stream.access.scope];
    (isStore ? time.stored : time.loaded) += streamed.back() * stream.misses.front();
  }

  std::vector<double> transfers;
  for (auto [stream, share] : llvm::zip_equal(streams, streamed)) {
    const bool isStore = stream.transfer->isStore;
    ScopeTime &time = times[stream.access.scope];
    double fetched = 1;
    if (isStore && memory.streamsPastCaches && time.stored > 0) {
      share *=
          1 - std::clamp(time.stored - time.loaded, 0.0, mostLateStoresPerLoad * time.loaded) / time.stored;
      fetched = 1 - share;
    }
    const double stall = (1 - share) * (isStore ? stream.misses.front() * memory.storeMiss
                                                : cyclesFor(stream.misses, memory, &Cache::latency));
    transfers.push_back(fetched * cyclesFor(stream.misses, memory, &Cache::fetch) +
                        cyclesFor(stream.writeBacks, memory, &Cache::writeBack));
    waits[stream.access.instruction] += stall;
    time.core += stall;
    time.transfers += transfers.back();
  }

  for (auto [scope, time] : llvm::reverse(llvm::zip_equal(scopes, times))) {
    if (time.transfers > time.core)
      time.exposed = 1 - time.core / time.transfers;
    if (scope.parent >= 0) {
      times[scope.parent].core += std::max(time.core, time.transfers);
      times[scope.parent].transfers += time.transfers;
    }
  }
  for (auto [scope, time] : llvm::zip_equal(scopes, times))
    time.exposed += scope.parent >= 0 ? times[scope.parent].exposed : 0;
  for (const auto &[stream, cycles] : llvm::zip_equal(streams, transfers))
    waits[stream.access.instruction] += cycles * times[stream.access.scope].exposed;
  return waits;
}

} // namespace loupe::analysis::cost
