// A line is still in a cache if less than the cache holds was touched since its last use. So for each access,
// from its innermost loop outwards, this counts the lines that are new in one trip and those that are new in
// the whole loop. The difference was reused from trip to trip, with one trip's lines in between. Lines that
// an earlier part of the same trip touched have those parts in between, and what is left at the end was last
// used by the previous call.
//
// Take `C[i][j] += A[i][k] * B[k][j]` on 100×100 floats, with `k` innermost. The `k` loop touches 100 lines
// of B. The `j` loop does that 100 times but touches only 625 lines, so 9,375 are reused with about 7 KB in
// between. The `i` loop reuses all 625 with 41 KB in between, so those miss a cache of 32 KB.
//
// Whether two accesses share lines is found by looking for a few of one's lines in the other's footprint. No
// step depends on how many trips there are.
#include "analysis/cost/memory/Traffic.h"

#include "analysis/cost/memory/Footprint.h"

#include <llvm/ADT/Sequence.h>

#include <cmath>

namespace loupe::analysis::cost {
namespace {

constexpr int samples = 32;
/// How many earlier streams are searched for one that is in the same buffer, and how many of those for a
/// line.
constexpr size_t mostSearched = 2048;
constexpr size_t mostNeighbours = 96;
constexpr int64_t sameBuffer = int64_t{1} << 31;

int64_t distanceBetween(const Access &from, const Access &to) {
  return static_cast<int64_t>(to.address - from.address);
}

std::vector<Stream> streamsOf(const AccessPattern &pattern, const MachineCode &code, const Memory &memory) {
  std::map<std::vector<int64_t>, std::vector<size_t>> alike;
  for (const auto &[index, access] : llvm::enumerate(pattern.accesses)) {
    const Transfer &transfer = *code.instructions[access.instruction].transfer;
    std::vector<int64_t> key = {access.scope, transfer.isStore, static_cast<int64_t>(transfer.kind),
                                access.elements.stride, access.elements.count};
    for (const Movement &movement : access.movements)
      key.insert(key.end(), {movement.stride, movement.count, movement.start});
    if (access.followed)
      alike[key].push_back(index);
  }
  const std::vector<double> none(memory.caches.size());
  std::map<size_t, Stream> byFirstRun;
  for (auto &[key, members] : alike) {
    const auto addresses = std::make_shared<std::vector<uint64_t>>();
    std::ranges::sort(members, {}, [&](size_t index) { return pattern.accesses[index].address; });
    for (auto next = members.begin(); next != members.end();) {
      size_t first = *next;
      Access joined = pattern.accesses[first];
      for (; next != members.end() && pattern.accesses[*next].address - joined.address <
                                          static_cast<uint64_t>(joined.bytes + memory.lineBytes);
           ++next) {
        joined.bytes = std::max(joined.bytes, distanceBetween(joined, pattern.accesses[*next]) +
                                                  pattern.accesses[*next].bytes);
        first = std::min(first, *next);
      }
      addresses->push_back(joined.address);
      byFirstRun[first] = {joined, &*code.instructions[joined.instruction].transfer, addresses, none, none};
    }
  }
  const auto streams = llvm::make_second_range(byFirstRun);
  return {streams.begin(), streams.end()};
}

class ReuseCounter {
public:
  ReuseCounter(const AccessPattern &pattern, const Memory &memory, std::vector<Stream> &streams)
      : scopes(pattern.scopes), memory(memory), streams(streams), tripLines(scopes.size()),
        runLines(scopes.size()) {}

  /// A line is written back once for each store that finds it clean. So stores are counted like misses, but
  /// only an earlier store makes a hit. That needs the distances from a count of all accesses.
  void count(bool storesOnly, llvm::function_ref<double(uint64_t)> bytesBetweenCalls) {
    this->storesOnly = storesOnly;
    std::vector<std::vector<Member>> members(scopes.size());
    untold.assign(streams.size(), 0);
    kept.assign(streams.size(), 0);
    for (const auto &[index, stream] : llvm::enumerate(streams)) {
      if (storesOnly && !stream.transfer->isStore)
        continue;
      size_t depth = 0;
      for (int scope = stream.access.scope, part = noPart; scope >= 0;
           part = std::exchange(scope, scopes[scope].parent))
        members[scope].push_back({index, depth++, part});
    }
    for (const size_t scope : llvm::reverse(llvm::seq(scopes.size())))
      countTrip(static_cast<int>(scope), members[scope]);
    for (const Member &member : members.front()) {
      const Access &access = streams[member.stream].access;
      tell(member.stream, 0, std::max(tripLines.front(), bytesBetweenCalls(access.address) / lineBytes()),
           Footprint(access, member.depth, memory.lineBytes));
    }
  }

private:
  static constexpr int noPart = -1;

  /// A stream, as seen from one scope around it.
  struct Member {
    size_t stream;
    /// Its movements inside that scope.
    size_t depth;
    /// The scope just inside that holds it.
    int part;
  };

  struct Placed {
    Footprint footprint;
    /// Its address in each sampled trip.
    std::array<uint64_t, samples> addresses;
    /// The shares of its lines that are new in its part, and that are new in the trip.
    double newInPart = 0;
    double newInTrip = 0;
    /// The member that last touched each sampled line that is new only in the part.
    llvm::SmallVector<size_t, 0> sources;
  };

  double lineBytes() const { return static_cast<double>(memory.lineBytes); }

  Placed place(int scope, const Member &member) const {
    const Access &access = streams[member.stream].access;
    Placed placed = {Footprint(access, member.depth, memory.lineBytes)};
    placed.addresses.fill(access.address);
    constexpr size_t firstAxis = 5;
    for (size_t depth = member.depth; scope >= 0; scope = scopes[scope].parent, ++depth)
      if (const Movement &movement = access.movements[depth]; movement.stride != 0)
        for (const auto &[sample, address] : llvm::enumerate(placed.addresses))
          address +=
              static_cast<uint64_t>(movement.stride) *
              (spreadIndex(static_cast<int>(sample), firstAxis + depth - member.depth, scopes[scope].trips) -
               movement.start);
    return placed;
  }

  void findSources(llvm::ArrayRef<Member> members, std::vector<Placed> &placed) const {
    const size_t last = placed.size() - 1;
    const Member &member = members[last];
    Placed &own = placed.back();
    llvm::SmallVector<size_t> neighbours;
    for (const size_t other : llvm::reverse(llvm::seq(last - std::min<size_t>(last, mostSearched - 1), last)))
      if (const int64_t apart =
              distanceBetween(streams[members[other].stream].access, streams[member.stream].access);
          apart > -sameBuffer && apart < sameBuffer && neighbours.size() < mostNeighbours)
        neighbours.push_back(other);
    for (const int sample : llvm::seq(samples)) {
      const uint64_t line =
          llvm::alignDown(own.addresses[sample] + own.footprint.offsetOf(sample), memory.lineBytes);
      const auto *source = llvm::find_if(neighbours, [&](size_t other) {
        return placed[other].footprint.touches(static_cast<int64_t>(line - placed[other].addresses[sample]));
      });
      if (source == neighbours.end())
        own.newInTrip += 1.0 / samples;
      else if (member.part == noPart || members[*source].part != member.part)
        own.sources.push_back(*source);
    }
    own.newInPart = own.newInTrip + static_cast<double>(own.sources.size()) / samples;
  }

  void countTrip(int scope, llvm::ArrayRef<Member> members) {
    std::vector<Placed> placed;
    for (const Member &member : members) {
      placed.push_back(place(scope, member));
      findSources(members, placed);
    }
    if (!storesOnly)
      measure(scope, members, placed);

    for (const auto &[member, own] : llvm::zip_equal(members, placed)) {
      const Access &access = streams[member.stream].access;
      double lines = own.footprint.lines();
      for (const Movement &movement : llvm::drop_begin(access.movements, member.depth))
        lines *= static_cast<double>(movement.count);
      if (member.part == noPart)
        untold[member.stream] = lines;
      else
        countAcrossTrips(member, lines * own.newInPart);
      double share = own.newInPart;
      for (const size_t source : own.sources) {
        share -= 1.0 / samples;
        const double between = middles[{scope, member.stream}] - middles[{scope, members[source].stream}];
        tell(member.stream, lines * share, std::min(std::abs(between), tripLines[scope]), own.footprint);
      }
    }
  }

  /// In the member's part.
  void countAcrossTrips(const Member &member, double left) {
    const Access &access = streams[member.stream].access;
    const double distance = tripLines[member.part] - kept[member.stream];
    tell(member.stream, left, distance, Footprint(access, member.depth - 1, memory.lineBytes));
    kept[member.stream] =
        access.movements[member.depth - 1].stride == 0 ? runLines[member.part] - distance : 0;
  }

  /// Sets the distances that reuse in this scope spans.
  void measure(int scope, llvm::ArrayRef<Member> members, llvm::ArrayRef<Placed> placed) {
    for (const auto &[member, own] : llvm::zip_equal(members, placed)) {
      tripLines[scope] += own.footprint.lines() * own.newInTrip;
      if (member.part != noPart)
        runLines[member.part] += own.footprint.lines() * own.newInPart;
    }
    double passed = 0;
    llvm::DenseMap<int, double> middleOfPart;
    for (const auto &[member, own] : llvm::zip_equal(members, placed)) {
      if (member.part == noPart || !middleOfPart.contains(member.part)) {
        const double lines = member.part == noPart ? own.footprint.lines() : runLines[member.part];
        middleOfPart[member.part] = passed + lines / 2;
        passed += lines;
      }
      middles[{scope, member.stream}] = middleOfPart[member.part];
    }
  }

  /// Of the stream's lines that are not yet accounted for, all but `left` were last used `distance` lines
  /// ago.
  void tell(size_t index, double left, double distance, const Footprint &footprint) {
    const double reused = std::max(untold[index] - std::max(left, 0.0), 0.0);
    untold[index] -= reused;
    Stream &stream = streams[index];
    double chance = 1;
    for (const auto &[cache, lines] :
         llvm::zip_equal(memory.caches, storesOnly ? stream.writeBacks : stream.misses)) {
      const double crowding = footprint.crowding(std::max<int64_t>(cache.bytes / cache.ways, 1));
      const double between = std::max(distance * lineBytes(), crowding);
      const double fitting = std::min(static_cast<double>(cache.bytes) / between, 1.0);
      chance = std::min(chance, 1 - std::pow(fitting, memory.sharpness));
      lines += reused * chance;
    }
  }

  const std::vector<Scope> &scopes;
  const Memory &memory;
  std::vector<Stream> &streams;
  bool storesOnly = false;
  /// For each scope: the lines of one trip, and of one run.
  std::vector<double> tripLines;
  std::vector<double> runLines;
  /// For a scope and a stream: the lines that a trip has touched when the stream's part is half done.
  llvm::DenseMap<std::pair<int, size_t>, double> middles;
  /// For each stream: the lines that it touches in a call, and whose last use is still to be found.
  std::vector<double> untold;
  /// For each stream: the lines of a trip that pass while it comes back to its own all the time.
  std::vector<double> kept;
};

} // namespace

std::vector<Stream> trafficOf(const AccessPattern &pattern, const MachineCode &code, const Memory &memory,
                              llvm::function_ref<double(uint64_t)> bytesBetweenCalls) {
  std::vector<Stream> streams = streamsOf(pattern, code, memory);
  ReuseCounter counter(pattern, memory, streams);
  counter.count(false, bytesBetweenCalls);
  counter.count(true, bytesBetweenCalls);
  return streams;
}

} // namespace loupe::analysis::cost
