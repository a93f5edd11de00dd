#include "analysis/cost/Walk.h"

#include "analysis/cost/ControlFlow.h"
#include "analysis/cost/IntegerState.h"

#include <deque>

namespace loupe::analysis::cost {
namespace {

constexpr int64_t unbounded = std::numeric_limits<int64_t>::max();
constexpr int64_t mostTrips = int64_t{1} << 60;
/// Instructions followed, after which loops are sampled sooner and more coarsely, and after which we give up.
constexpr int64_t hurryAfter = 2'000'000;
constexpr int64_t giveUpAfter = 60'000'000;
/// A loop whose trips differ is followed for this many instructions, and as many again in its samples.
constexpr int64_t sampleAfter = 300'000;
constexpr int64_t samplesPerLoop = 32;
/// The trips of a sample are a multiple of this, and so of the short periods that `i % n` makes.
constexpr int64_t sampleUnit = 24;

/// Where control may be, and how likely that is.
struct Path {
  std::unique_ptr<IntegerState> state;
  double weight = 1;
};

/// By block; `noBlock` for having returned.
using Paths = std::map<int, Path>;

void addPath(Paths &paths, int block, Path path) {
  Path &there = paths[block];
  if (!there.state) {
    there = std::move(path);
    return;
  }
  there.state->merge(*path.state);
  there.weight += path.weight;
}

/// One pass through a loop's body, or through a function's.
struct Trip {
  /// `noBlock` for a function.
  int header = noBlock;
  int64_t number = 0;

  int stretch = 0;
  /// Those that left the body, or came back to the header.
  Paths ends;
  /// Its part of `Walker::decisions`.
  size_t firstDecision = 0;
  size_t endDecision = 0;
  /// Of the branches that could have left the loop.
  std::vector<Decision> exitDecisions;
  bool mayEndOnData = false;
};

/// The state of `Walker::walkLoop`.
struct LoopRun {
  std::vector<Repeat> parts;
  /// The last three trips at most, with none skipped among them.
  std::deque<Trip> recent;
  int64_t trips = 0;
  /// The trips since the last skip.
  std::vector<Repeat> sample;
  int64_t sampleTrips = 0;
  int64_t stepsAtStart = 0;
  /// Once sampling: the trips to follow and to skip in turn, and those skipped that the next sample stands
  /// for.
  int64_t sampleLength = 0;
  int64_t gap = 0;
  double owed = 0;
};

class Walker {
public:
  Walker(const MachineCode &code, std::set<int> loopsToEnter)
      : code(code), loopsToEnter(std::move(loopsToEnter)) {
    for (const MachineFunction &function : code.functions)
      functions[function.name] = findBlocks(code, function);
  }

  llvm::Expected<Walk> run(llvm::ArrayRef<Parameter> parameters) {
    auto state = std::make_unique<IntegerState>();
    if (auto table = code.addresses.find(parameterTableName); table != code.addresses.end())
      for (auto [index, parameter] : llvm::enumerate(parameters))
        if (parameter.value)
          state->storeSlot(table->second + index * 8, 8,
                           {static_cast<uint64_t>(*parameter.value), true,
                            parameter.isAddress ? 0 : argumentBit(parameter.argument)});
    walkFunction(functions[driverName], state);
    if (!failure.empty())
      return llvm::createStringError(failure);
    return std::move(result);
  }

private:
  using Blocks = std::vector<CodeBlock>;

  int walkFunction(const Blocks &blocks, std::unique_ptr<IntegerState> &state) {
    if (blocks.empty()) {
      failure = "it never returns";
      return 0;
    }
    Trip trip;
    callStack.push_back(&blocks);
    walkTrip(blocks, trip, std::move(state));
    callStack.pop_back();
    state = std::move(trip.ends[noBlock].state);
    return trip.stretch;
  }

  /// Blocks are taken in order, so the two sides of a branch on data are both walked before they join.
  void walkTrip(const Blocks &blocks, Trip &trip, std::unique_ptr<IntegerState> state) {
    trip.firstDecision = decisions.size();
    std::vector<Repeat> parts;
    Paths pending;
    pending[std::max(trip.header, 0)] = {std::move(state)};
    while (!pending.empty() && failure.empty()) {
      auto current = pending.extract(pending.begin());
      Path &path = current.mapped();
      double weight = path.weight;
      Paths next;
      if (current.key() != trip.header && !blocks[current.key()].loop.empty())
        Trace::append(parts, {walkLoop(blocks, current.key(), std::move(path.state), next), weight});
      else
        next = walkBlock(blocks, blocks[current.key()], trip, std::move(path), parts);
      for (auto &[block, onward] : next) {
        onward.weight *= weight;
        addPath(block == trip.header || leaves(blocks, trip, block) ? trip.ends : pending, block,
                std::move(onward));
      }
    }
    trip.endDecision = decisions.size();
    if (failure.empty())
      trip.stretch = result.trace.sequence(parts);
  }

  static bool leaves(const Blocks &blocks, const Trip &trip, int block) {
    return block == noBlock || (trip.header != noBlock && !blocks[trip.header].loop[block]);
  }

  Paths walkBlock(const Blocks &blocks, const CodeBlock &block, Trip &trip, Path path,
                  std::vector<Repeat> &parts) {
    Trace::append(parts,
                  {result.trace.straight(block.begin, block.end, path.state->vectorType()), path.weight});
    for (int index = block.begin; index < block.end; ++index)
      path.state->execute(code.instructions[index], code, decisions);
    steps += block.end - block.begin;
    if (steps > giveUpAfter)
      failure = "its loops are too irregular to count";

    const Instruction &last = code.instructions[block.end - 1];
    if (last.action == Action::Call || last.action == Action::TailCall)
      call(block.end - 1, path, parts);

    Paths next;
    if (block.taken == noBlock || block.next == noBlock) {
      next[std::max(block.taken, block.next)] = {std::move(path.state)};
    } else if (std::optional<bool> taken = decideBranch(blocks, block, trip, *path.state)) {
      next[*taken ? block.taken : block.next] = {std::move(path.state)};
    } else {
      result.branchedOnData = true;
      addPath(next, block.taken, {std::make_unique<IntegerState>(*path.state), 0.5});
      addPath(next, block.next, {std::move(path.state), 0.5});
    }
    return next;
  }

  void call(int index, Path &path, std::vector<Repeat> &parts) {
    const std::string &name = code.instructions[index].target;
    auto callee = functions.find(name);
    if (callee != functions.end() && !llvm::is_contained(callStack, &callee->second)) {
      // The last call to end is the driver's.
      result.root = walkFunction(callee->second, path.state);
      Trace::append(parts, {result.root, path.weight});
      return;
    }
    result.uncountedCallees.insert(name);
    bool allocates = name == "malloc" || name == "calloc" || name == "aligned_alloc";
    path.state->returnFromLibrary({(uint64_t{1} << 60) + (static_cast<uint64_t>(index) << 36), allocates});
  }

  /// Whether the branch that ends `block` is taken; none if it goes both ways.
  std::optional<bool> decideBranch(const Blocks &blocks, const CodeBlock &block, Trip &trip,
                                   const IntegerState &state) {
    const Instruction &branch = code.instructions[block.end - 1];
    bool takenLeaves = leaves(blocks, trip, block.taken);
    bool isExit = takenLeaves != leaves(blocks, trip, block.next);
    if (Word taken = state.evaluate(branch, decisions); taken.known) {
      result.decidingArguments |= taken.arguments;
      if (isExit)
        trip.exitDecisions.push_back(decisions.back());
      return taken.bits != 0;
    }
    if (branch.takenWithoutOverlap)
      return branch.takenWithoutOverlap;
    if (isExit) {
      trip.mayEndOnData = true;
      return takenLeaves == (trip.number + 1 >= assumedCount);
    }
    bool takenEnters = entersLoopOnData(blocks, trip, block.taken);
    if (takenEnters != entersLoopOnData(blocks, trip, block.next))
      return takenEnters;
    return std::nullopt;
  }

  bool entersLoopOnData(const Blocks &blocks, const Trip &trip, int block) const {
    while (block != noBlock && blocks[block].loop.empty()) {
      if (blocks[block].taken != noBlock && blocks[block].next != noBlock)
        return false;
      block = std::max(blocks[block].taken, blocks[block].next);
    }
    return block > trip.header && loopsToEnter.contains(blocks[block].begin);
  }

  int walkLoop(const Blocks &blocks, int header, std::unique_ptr<IntegerState> state, Paths &exits) {
    LoopRun run = {.stepsAtStart = steps};
    while (true) {
      Trip trip = {header, run.trips++};
      walkTrip(blocks, trip, std::move(state));
      if (!failure.empty())
        return 0;
      Trace::append(run.sample, {trip.stretch, 1});
      ++run.sampleTrips;

      // Some ways through the body may go on while others leave.
      auto again = trip.ends.extract(header);
      trip.mayEndOnData |= again && !trip.ends.empty();
      if (trip.mayEndOnData)
        result.loopsOnData.insert(blocks[header].begin);
      if (!again || (!trip.ends.empty() && run.trips >= assumedCount)) {
        exits = std::move(trip.ends);
        break;
      }
      state = std::make_unique<IntegerState>(*again.mapped().state);
      trip.ends.insert(std::move(again));
      run.recent.push_back(std::move(trip));
      if (run.recent.size() > 3)
        run.recent.pop_front();
      if (run.recent.size() == 3 && !skipEqualTrips(run, *state))
        skipBetweenSamples(run, *state);
    }

    closeSample(run, 0);
    double total = 0;
    for (const auto &[block, path] : exits)
      total += path.weight;
    for (auto &[block, path] : exits)
      path.weight /= total;
    return result.trace.sequence(run.parts);
  }

  llvm::ArrayRef<Decision> decisionsOf(const Trip &trip) const {
    return llvm::ArrayRef(decisions).slice(trip.firstDecision, trip.endDecision - trip.firstDecision);
  }

  static int64_t tripsBeforeAssumedEnd(const LoopRun &run) {
    return run.recent.back().mayEndOnData ? assumedCount - 1 - run.trips : unbounded;
  }

  /// Skips the trips that provably go as the last three did.
  bool skipEqualTrips(LoopRun &run, IntegerState &state) {
    const Trip &first = run.recent[0], &second = run.recent[1], &third = run.recent[2];
    if (first.stretch != third.stretch || second.stretch != third.stretch)
      return false;
    std::optional<int64_t> alike =
        tripsDecidedAlike(decisionsOf(first), decisionsOf(second), decisionsOf(third));
    int64_t trips = std::min(alike.value_or(0), tripsBeforeAssumedEnd(run));
    if (trips > mostTrips - run.trips)
      failure = "a loop in it never ends with these arguments; pin others with --arg";
    if (trips <= 0 || !failure.empty())
      return false;

    // An enclosing loop must see both ends of what is skipped.
    for (size_t index = 0; index < third.endDecision - third.firstDecision; ++index) {
      Decision last = decisions[third.firstDecision + index];
      const Decision &previous = decisions[second.firstDecision + index];
      last.left += (last.left - previous.left) * trips;
      last.right += (last.right - previous.right) * trips;
      decisions.push_back(last);
    }
    closeSample(run, 0);
    Trace::append(run.parts, {third.stretch, static_cast<double>(trips)});
    skip(run, state, trips);
    return true;
  }

  /// For a long loop whose trips differ, as in a triangular nest. The samples on either side of a gap each
  /// stand for half of it.
  void skipBetweenSamples(LoopRun &run, IntegerState &state) {
    bool hurried = steps > hurryAfter;
    if (run.sampleTrips < std::max(run.sampleLength, sampleUnit) ||
        (!hurried && steps - run.stepsAtStart < sampleAfter))
      return;
    std::optional<int64_t> left = tripsDecidedAlike(run.recent[0].exitDecisions, run.recent[1].exitDecisions,
                                                    run.recent[2].exitDecisions);
    if (!left || *left > mostTrips - run.trips || run.recent.back().mayEndOnData)
      return;
    if (!run.sampleLength)
      run.sampleLength = std::max<int64_t>(run.sampleTrips / samplesPerLoop / sampleUnit, 1) * sampleUnit;
    run.gap = std::max({run.gap, *left / (hurried ? 2 : samplesPerLoop), run.sampleLength});
    int64_t trips = std::min(run.gap, *left - run.sampleLength + 1);
    if (trips <= 0)
      return;
    result.sampledTrips = true;
    closeSample(run, static_cast<double>(trips) / 2);
    run.owed = static_cast<double>(trips) / 2;
    skip(run, state, trips);
  }

  /// Moves the sample to the loop's parts. Its first trips also stand for what is owed, and its last for
  /// `following` trips.
  void closeSample(LoopRun &run, double following) {
    auto standFor = [&](auto trips, double count) {
      if (count == 0)
        return;
      std::vector<Repeat> nearest;
      double taken = 0;
      for (auto trip = trips.begin(); trip != trips.end() && taken < run.sampleLength; ++trip) {
        nearest.push_back({trip->stretch, std::min(trip->count, run.sampleLength - taken)});
        taken += nearest.back().count;
      }
      Trace::append(run.parts, {result.trace.sequence(nearest), count / taken});
    };
    standFor(llvm::ArrayRef(run.sample), std::exchange(run.owed, 0));
    for (const Repeat &part : run.sample)
      Trace::append(run.parts, part);
    standFor(llvm::reverse(run.sample), following);
    run.sample.clear();
    run.sampleTrips = 0;
  }

  static void skip(LoopRun &run, IntegerState &state, int64_t trips) {
    int header = run.recent[0].header;
    state.advance(*run.recent[0].ends[header].state, *run.recent[1].ends[header].state, trips);
    run.trips += trips;
    run.recent.clear();
  }

  const MachineCode &code;
  /// As `Walk::loopsOnData`. The test for zero trips in front of such a loop is taken to pass.
  std::set<int> loopsToEnter;
  llvm::StringMap<Blocks> functions;
  std::vector<const Blocks *> callStack;
  std::vector<Decision> decisions;
  int64_t steps = 0;
  std::string failure;
  Walk result;
};

} // namespace

llvm::Expected<Walk> walk(const MachineCode &code, llvm::ArrayRef<Parameter> parameters) {
  llvm::Expected<Walk> first = Walker(code, {}).run(parameters);
  if (!first || first->loopsOnData.empty())
    return first;
  return Walker(code, first->loopsOnData).run(parameters);
}

} // namespace loupe::analysis::cost
