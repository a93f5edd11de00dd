// A loop may run a billion times, and the walk must not. It follows trips one by one until three in a row
// take the same path, and then works out how many more must. Each branch compares two integers. If both moved
// by equal steps over those three trips, they go on so, and the trip in which the outcome flips is a
// division.
//
// Take `for (i = 0; i < 1000; ++i)`. Trips 1 to 3 end by comparing 1, 2 and 3 with 1000. The left side gains
// 1 a trip, so the next 996 go the same way. They are recorded as one `Repeat`, and every register that moved
// evenly is advanced by 996 steps. Trip 1000 is followed again, and leaves: four trips followed in all.
//
// Where trips never repeat, as in a triangular nest, some are followed at even distances and stand for the
// gaps between them. Only then is the count an estimate, and the report says so.
#include "analysis/cost/trace/LoopRun.h"

#include "analysis/shapes/AssumedArguments.h"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace loupe::analysis::cost {
namespace {

constexpr int64_t mostTrips = int64_t{1} << 60;
/// A loop whose trips differ is followed for this many instructions, and for as many again in its samples.
constexpr int64_t sampleAfter = 200'000;
constexpr int64_t samplesPerLoop = 32;
/// Once the walk has followed this many, loops are sampled at once, and coarsely.
constexpr int64_t hurryAfter = 3'000'000;
constexpr int64_t hurriedSamplesPerLoop = 4;
/// The trips of a sample are a multiple of this, and so of the short periods that `i % n` makes.
constexpr int64_t sampleUnit = 24;

} // namespace

void LoopRun::add(int tripStretch, int64_t count) {
  Trace::append(sample, {tripStretch, static_cast<double>(count)});
  tripCount += count;
}

void LoopRun::addLast(int lastStretch) {
  add(lastStretch, 1);
  closeSample(0);
}

bool LoopRun::addAndSkip(const FollowedTrip &trip, IntegerState &state) {
  add(trip.stretch, 1);
  ++followed;
  recent.push_back({trip, state, tripCount});
  if (!sampleStart)
    sampleStart = recent.back();
  if (recent.size() > 3)
    recent.pop_front();
  if (recent.size() < 3)
    return true;

  int64_t equal = equalTripsAhead();
  if (equal > mostTrips - tripCount)
    return false;
  skipToNextSample(state);
  if (!recent.empty() && equal > 0)
    skipEqualTrips(equal, state);
  return true;
}

int64_t LoopRun::equalTripsAhead() const {
  const FollowedTrip &first = recent[0].trip, &second = recent[1].trip, &third = recent[2].trip;
  if (first.stretch != third.stretch || second.stretch != third.stretch)
    return 0;
  auto madeIn = [&](const FollowedTrip &trip) {
    return llvm::ArrayRef(decisions).slice(trip.firstDecision, trip.endDecision - trip.firstDecision);
  };
  int64_t alike = tripsDecidedAlike(madeIn(first), madeIn(second), madeIn(third)).value_or(0);
  return third.mayEndOnData ? std::min(alike, assumedCount - 1 - tripCount) : alike;
}

void LoopRun::skipEqualTrips(int64_t count, IntegerState &state) {
  // An enclosing loop must see both ends of what is skipped.
  const FollowedTrip &second = recent[1].trip, &third = recent[2].trip;
  assert(count > 0 && second.endDecision - second.firstDecision == third.endDecision - third.firstDecision &&
         "trips that go alike make the same decisions");
  for (size_t index = 0; index < third.endDecision - third.firstDecision; ++index) {
    Decision last = decisions[third.firstDecision + index];
    const Decision &previous = decisions[second.firstDecision + index];
    last.left += (last.left - previous.left) * count;
    last.right += (last.right - previous.right) * count;
    decisions.push_back(last);
  }
  add(third.stretch, count);
  state.advance(recent[0].after, recent[1].after, count);
  recent.clear();
}

/// 0 unless the tests for the exit have moved evenly all through the sample.
int64_t LoopRun::tripsBeforeExit() const {
  llvm::ArrayRef<Decision> start = sampleStart->trip.exitDecisions, previous = recent[1].trip.exitDecisions,
                           last = recent[2].trip.exitDecisions;
  int64_t left = tripsDecidedAlike(recent[0].trip.exitDecisions, previous, last).value_or(0);
  if (left > mostTrips - tripCount || recent[2].trip.mayEndOnData || start.size() != last.size())
    return 0;
  int64_t since = tripCount - sampleStart->number;
  for (auto [a, b, c] : llvm::zip(start, previous, last))
    if (c.left - a.left != (c.left - b.left) * since || c.right - a.right != (c.right - b.right) * since)
      return 0;
  return left;
}

/// For a long loop whose trips differ, as in a triangular nest. The samples on either side of a gap each
/// stand for half of it.
void LoopRun::skipToNextSample(IntegerState &state) {
  bool hurried = steps > hurryAfter;
  if (followed < std::max(sampleLength, sampleUnit) || (!hurried && steps - stepsAtStart < sampleAfter))
    return;
  int64_t left = tripsBeforeExit();
  int64_t length =
      sampleLength ? sampleLength : std::max<int64_t>(followed / samplesPerLoop / sampleUnit, 1) * sampleUnit;
  if (left <= 2 * length)
    return;
  sampleLength = length;
  gap = std::max({gap, left / (hurried ? hurriedSamplesPerLoop : samplesPerLoop), length});
  int64_t count = std::min(gap, left - length + 1);

  assert(count > 0 && count <= left && "a gap ends before the loop does");
  state.advanceSteadyParts(sampleStart->after, tripCount - sampleStart->number, recent[1].after, count);
  closeSample(static_cast<double>(count) / 2);
  owed = static_cast<double>(count) / 2;
  tripCount += count;
  sampled = true;
  recent.clear();
}

/// Moves the sample to `parts`. It also stands for what is owed, and its end for `following` trips.
void LoopRun::closeSample(double following) {
  double covered = 0;
  for (const Repeat &part : sample) {
    Trace::append(parts, part);
    covered += part.count;
  }
  if (owed > 0)
    Trace::append(parts, {trace.sequence(sample), std::exchange(owed, 0) / covered});
  if (following > 0) {
    double wanted = std::ceil(covered * static_cast<double>(sampleLength) / static_cast<double>(followed));
    std::vector<Repeat> end;
    double taken = 0;
    for (auto part = sample.rbegin(); part != sample.rend() && taken < wanted; ++part) {
      end.push_back({part->stretch, std::min(part->count, wanted - taken)});
      taken += end.back().count;
    }
    std::ranges::reverse(end);
    Trace::append(parts, {trace.sequence(end), following / taken});
  }
  sample.clear();
  sampleStart.reset();
  followed = 0;
}

} // namespace loupe::analysis::cost
