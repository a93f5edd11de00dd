// One run of a loop, from entry to exit: records the trips that were followed, and skips as many as it can.
#pragma once

#include "analysis/cost/trace/IntegerState.h"
#include "analysis/cost/trace/Trace.h"

#include <deque>

namespace loupe::analysis::cost {

struct FollowedTrip {
  int stretch = 0;
  /// Its part of the walk's decisions, those of inner loops included.
  size_t firstDecision = 0;
  size_t endDecision = 0;
  /// These are the comparisons of the branches that could have left the loop.
  std::vector<Decision> exitDecisions;
  bool mayEndOnData = false;
};

class LoopRun {
public:
  /// `steps` counts the instructions that the whole walk has followed.
  LoopRun(Trace &trace, std::vector<Decision> &decisions, const int64_t &steps)
      : trace(trace), decisions(decisions), steps(steps), stepsAtStart(steps) {}

  /// Takes a trip that came back to the header with `state`, which it moves past any trips that it skips.
  /// Fails if the loop never ends.
  bool addAndSkip(const FollowedTrip &trip, IntegerState &state);
  void addLast(int lastStretch);

  int64_t trips() const { return tripCount; }
  bool wasSampled() const { return sampled; }
  /// The whole run, after `addLast`.
  int stretch() { return trace.sequence(parts); }

private:
  struct Record {
    FollowedTrip trip;
    IntegerState after;
    int64_t number = 0;
  };

  void add(int tripStretch, int64_t count);
  int64_t equalTripsAhead() const;
  void skipEqualTrips(int64_t count, IntegerState &state);
  int64_t tripsBeforeExit() const;
  void skipToNextSample(IntegerState &state);
  void closeSample(double following);

  Trace &trace;
  std::vector<Decision> &decisions;
  const int64_t &steps;
  int64_t stepsAtStart;

  std::vector<Repeat> parts;
  int64_t tripCount = 0;
  /// The last three trips at most, with none skipped among them.
  std::deque<Record> recent;

  /// All since the last gap, or since the entry.
  std::vector<Repeat> sample;
  std::optional<Record> sampleStart;
  int64_t followed = 0;
  /// Once sampling: the trips to follow and to skip in turn, and those skipped that this sample stands for.
  int64_t sampleLength = 0;
  int64_t gap = 0;
  double owed = 0;
  bool sampled = false;
};

} // namespace loupe::analysis::cost
