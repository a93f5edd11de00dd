#include "analysis/cost/trace/Walk.h"

#include "analysis/cost/riscv/ControlFlow.h"
#include "analysis/cost/trace/LoopRun.h"

#include <llvm/ADT/ScopeExit.h>

namespace loupe::analysis::cost {
namespace {

constexpr int64_t giveUpAfter = 60'000'000;
constexpr unsigned firstArgument = 10, secondArgument = 11;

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
struct Trip : FollowedTrip {
  /// `noBlock` for a function.
  int header = noBlock;
  int64_t number = 0;
  /// Those that left the body, or came back to the header.
  Paths ends;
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
    walkFunction(functions[driverName], 0, state);
    if (!failure.empty())
      return llvm::createStringError(failure);
    result.pattern = accesses.take();
    return std::move(result);
  }

private:
  using Blocks = std::vector<CodeBlock>;

  int walkFunction(const Blocks &blocks, int caller, std::unique_ptr<IntegerState> &state) {
    if (blocks.empty()) {
      failure = "it never returns";
      return 0;
    }
    Trip trip;
    callStack.push_back(&blocks);
    accesses.enter(~caller);
    walkTrip(blocks, trip, std::move(state));
    accesses.endTrip(0, 1);
    accesses.leave();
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
    accesses.addBlock(block.begin, block.end);
    for (int index = block.begin; index < block.end; ++index) {
      const Instruction &instruction = code.instructions[index];
      if (instruction.transfer)
        accesses.add(index, *instruction.transfer, *path.state);
      path.state->execute(instruction, code, decisions);
    }
    steps += block.end - block.begin;
    if (steps > giveUpAfter)
      failure = "its loops are too deeply nested or too irregular to count";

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
      result.root = walkFunction(callee->second, index, path.state);
      Trace::append(parts, {result.root, path.weight});
      return;
    }
    result.uncountedCallees.insert(name);
    bool allocates = name == "malloc" || name == "calloc" || name == "aligned_alloc";
    if (const Word size = path.state->read({name == "aligned_alloc" ? secondArgument : firstArgument});
        allocates && size.known) {
      int64_t &most = result.allocatedBytes[code.instructions[index].line];
      most = std::max(most, static_cast<int64_t>(size.bits));
    }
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
    if (branch.takenAsAssumed)
      return branch.takenAsAssumed;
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
    LoopRun run(result.trace, decisions, steps);
    accesses.enter(header);
    const llvm::scope_exit leave([&] { accesses.leave(); });
    while (true) {
      Trip trip = {.header = header, .number = run.trips()};
      walkTrip(blocks, trip, std::move(state));
      if (!failure.empty())
        return 0;

      // Some ways through the body may go on while others leave.
      auto again = trip.ends.extract(header);
      trip.mayEndOnData |= again && !trip.ends.empty();
      if (trip.mayEndOnData)
        result.loopsOnData.insert(blocks[header].begin);
      if (!again || (!trip.ends.empty() && trip.number + 1 >= assumedCount)) {
        run.addLast(trip.stretch);
        accesses.endTrip(trip.number, run.trips());
        exits = std::move(trip.ends);
        break;
      }
      state = std::move(again.mapped().state);
      if (!run.addAndSkip(trip, *state)) {
        failure = "a loop in it never ends with these arguments; pin others with --arg";
        return 0;
      }
      accesses.endTrip(trip.number, run.trips());
    }

    result.sampledTrips |= run.wasSampled();
    double total = 0;
    for (const auto &[block, path] : exits)
      total += path.weight;
    for (auto &[block, path] : exits)
      path.weight /= total;
    return run.stretch();
  }

  const MachineCode &code;
  /// As `Walk::loopsOnData`. The test for zero trips in front of such a loop is taken to pass.
  std::set<int> loopsToEnter;
  llvm::StringMap<Blocks> functions;
  std::vector<const Blocks *> callStack;
  std::vector<Decision> decisions;
  AccessLog accesses;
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
