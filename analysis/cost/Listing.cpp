// An instruction's cause depends on the loop around it. In a loop with no vector instruction, all work is
// scalar, however it stalls, because vectorizing is what would help. In a loop that calls the library, lanes
// are moved and registers are saved for the sake of the calls. In any other, the cycles beyond the
// instructions' reciprocal throughputs are spent waiting for results.
#include "analysis/cost/Listing.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/TargetParser/RISCVTargetParser.h>

#include <cmath>

namespace loupe::analysis::cost {
namespace {

constexpr unsigned stackPointer = 2;

llvm::StringRef mnemonicOf(const Instruction &instruction) {
  return llvm::StringRef(instruction.text).ltrim().split(' ').first;
}

bool isVector(const Instruction &instruction) {
  return mnemonicOf(instruction).starts_with("v") && instruction.vectorType < 0;
}

bool movesLanes(const Instruction &instruction) {
  return instruction.share == Share::Permute ||
         llvm::is_contained({"vmv.x.s", "vmv.s.x", "vfmv.f.s", "vfmv.s.f"}, mnemonicOf(instruction));
}

/// Rounds a series of figures so that the rounded ones keep its sum.
class RunningSum {
public:
  int64_t add(double figure) {
    const int64_t earlier = std::llround(std::exchange(sum, sum + figure));
    return std::llround(sum) - earlier;
  }

private:
  double sum = 0;
};

class ListingBuilder {
public:
  ListingBuilder(const TimedCall &call, const std::map<int, std::string> &remarks)
      : call(call), instructions(call.code.instructions), remarks(remarks), lines(instructions.size()),
        stalls(instructions.size()) {}

  void build(Cost &cost) {
    std::vector<bool> isClaimed(instructions.size());
    const std::vector<Scope> &scopes = call.path.pattern.scopes;
    std::map<int, std::vector<int>> bodies;
    for (const auto &[number, scope] : llvm::enumerate(scopes)) {
      // A function has a scope at each place that calls it.
      std::vector<int> members;
      for (const auto &[begin, end] : scope.blocks)
        for (int index = begin; index < end; ++index)
          if (!isClaimed[index]) {
            isClaimed[index] = true;
            members.push_back(index);
          }
      std::ranges::sort(members);
      classify(members);
      // An inner loop that makes one trip is part of the body of the loop around it.
      int owner = static_cast<int>(number);
      while (scopes[owner].trips <= 1 && scopes[owner].parent >= 0 &&
             sharesFunction(scopes[owner], scopes[scopes[owner].parent]))
        owner = scopes[owner].parent;
      llvm::append_range(bodies[owner], members);
    }
    for (const auto &[owner, members] : bodies)
      if (scopes[owner].trips > 1 && !members.empty())
        addLoop(cost.loops, members, scopes[owner].trips);
    for (const Access &access : call.path.pattern.accesses)
      describeAccess(access);
    list(cost);
  }

private:
  bool sharesFunction(const Scope &inner, const Scope &outer) const {
    return !inner.blocks.empty() && !outer.blocks.empty() &&
           llvm::any_of(call.code.functions, [&](const MachineFunction &function) {
             const auto holds = [&](const Scope &it) {
               return function.begin <= it.blocks.begin()->first && it.blocks.begin()->first < function.end;
             };
             return holds(inner) && holds(outer);
           });
  }

  bool callsLibrary(const Instruction &instruction) const {
    return llvm::is_contained({Action::Call, Action::TailCall}, instruction.action) &&
           call.path.uncountedCallees.contains(instruction.target);
  }

  /// `members` are the instructions of one loop or function, without those of the loops in it.
  void classify(llvm::ArrayRef<int> members) {
    const bool hasVectors = llvm::any_of(members, [&](int index) { return isVector(instructions[index]); });
    double calling = 0, total = 0;
    for (const int index : members) {
      total += call.timing.cycles[index];
      calling += callsLibrary(instructions[index]) ? call.timing.cycles[index] : 0;
    }
    // A call to `malloc` is not why the code around it spills.
    const bool servesCalls = 10 * calling > total;
    for (const int index : members) {
      using enum CauseKind;
      const Instruction &it = instructions[index];
      lines[index].cause = callsLibrary(it) || (servesCalls && (it.isSpill || movesLanes(it))) ? LibraryCalls
                           : it.isSpill                                                        ? Spills
                           : movesLanes(it)                                                    ? Permutes
                           : it.share == Share::Memory && hasVectors                           ? LoadsStores
                           : !isVector(it)                                                     ? Scalar
                           // An ordered sum adds one lane after the other.
                           : mnemonicOf(it).ends_with("redosum.vs") ? Dependencies
                                                                    : Arithmetic;
    }
    addSpillAddresses(members);
    if (hasVectors)
      findStalls(members);
  }

  /// A vector's slot lies a multiple of VLEN from the stack pointer, which takes instructions to compute.
  void addSpillAddresses(llvm::ArrayRef<int> members) {
    llvm::SmallDenseMap<unsigned, CauseKind> needed;
    for (const int index : llvm::reverse(members)) {
      const Instruction &it = instructions[index];
      const auto need = [&](Operand operand) {
        if (operand.reg != 0 && operand.reg != stackPointer)
          needed[operand.reg] = lines[index].cause;
      };
      if (const auto found = needed.find(it.destination); found != needed.end()) {
        const CauseKind cause = found->second;
        needed.erase(found);
        if (it.action == Action::Compute) {
          lines[index].cause = cause;
          need(it.first);
          need(it.second);
        }
      }
      if (it.isSpill && it.transfer)
        need(it.transfer->address);
      if (!it.labels.empty())
        needed.clear();
    }
  }

  /// A cycle is charged to the oldest unfinished instruction, so one may be charged for its neighbour's work.
  /// Only the sum over the loop tells how long nothing was busy.
  void findStalls(llvm::ArrayRef<int> members) {
    double idle = 0, excess = 0;
    for (const int index : members)
      if (!llvm::is_contained({CauseKind::Spills, CauseKind::LibraryCalls, CauseKind::Permutes},
                              lines[index].cause)) {
        const double beyond = call.timing.cycles[index] - call.timing.busy[index];
        idle += beyond;
        excess += stalls[index] = std::max(beyond, 0.0);
      }
    for (const int index : members)
      stalls[index] *= idle > 0 ? idle / excess : 0;
  }

  void addLoop(std::vector<CodeLoop> &loops, llvm::ArrayRef<int> members, int64_t tripsPerRun) {
    CodeLoop loop = {.tripsPerRun = tripsPerRun};
    int firstLine = INT_MAX, lastLine = 0;
    for (const int index : members) {
      if (const int line = instructions[index].line; line > 0) {
        firstLine = std::min(firstLine, line);
        lastLine = std::max(lastLine, line);
      }
      lines[index].loop = static_cast<int>(loops.size());
      loop.trips = std::max<int64_t>(loop.trips, std::llround(call.executions[index]));
    }
    // The op that a remark names may have left no instruction.
    if (const auto remark = remarks.lower_bound(firstLine);
        remark != remarks.end() && remark->first <= lastLine &&
        llvm::none_of(members, [&](int index) { return isVector(instructions[index]); }))
      loop.remark = remark->second;
    loops.push_back(std::move(loop));
  }

  void describeAccess(const Access &access) {
    AssemblyLine &line = lines[access.instruction];
    line.isStore = instructions[access.instruction].transfer->isStore;
    for (const Movement &movement :
         llvm::concat<const Movement>(llvm::ArrayRef(access.elements), access.movements))
      if (access.followed && movement.count > 1 && movement.stride != 0) {
        if (std::abs(movement.stride) > coveredBytes(access, movement))
          line.stride = movement.stride;
        return;
      }
  }

  /// Unrolling splits a contiguous access into several that each skip the others' bytes.
  int64_t coveredBytes(const Access &access, const Movement &movement) {
    if (&movement == &access.elements)
      return access.bytes;
    if (offsets.empty())
      for (const Access &each : call.path.pattern.accesses)
        offsets[{each.scope, each.address}] = each.bytes;
    const auto stride = static_cast<uint64_t>(std::abs(movement.stride));
    int64_t bytes = 0;
    for (auto next = offsets.lower_bound({access.scope, access.address - stride + 1});
         next != offsets.end() && next->first < std::pair(access.scope, access.address + stride) &&
         bytes < std::abs(movement.stride);
         ++next)
      bytes += next->second;
    return bytes;
  }

  double lmulAt(int index) const {
    const int type = call.timing.vectorTypes[index];
    if (type < 0 || !isVector(instructions[index]))
      return 0;
    const auto [factor, isFraction] = llvm::RISCVVType::decodeVLMUL(llvm::RISCVVType::getVLMUL(type));
    return isFraction ? 1.0 / factor : factor;
  }

  void list(Cost &cost) {
    RunningSum core, waits;
    int64_t listedCore = 0;
    for (const MachineFunction &function : call.code.functions) {
      if (function.name == driverName)
        continue;
      std::string label;
      llvm::raw_string_ostream stream(label);
      llvm::printEscapedString(function.name, stream);
      cost.assembly.push_back({label + ":"});
      for (int index = function.begin; index < function.end; ++index) {
        for (const std::string &name : instructions[index].labels)
          cost.assembly.push_back({name + ":"});
        AssemblyLine &line = cost.assembly.emplace_back(std::move(lines[index]));
        line.text = instructions[index].text;
        line.line = instructions[index].line;
        line.executions = std::llround(call.executions[index]);
        line.lmul = lmulAt(index);
        listedCore += line.cycles = core.add(call.timing.cycles[index]);
        line.dependencies = std::min<int64_t>(std::llround(stalls[index]), line.cycles);
        line.cycles += line.waits = waits.add(call.waits[index]);
      }
    }
    AssemblyLine &slowest = *std::ranges::max_element(cost.assembly, {}, &AssemblyLine::cycles);
    const int64_t lacking =
        cost.cycles - llvm::sum_of(llvm::map_range(cost.assembly, std::mem_fn(&AssemblyLine::cycles)));
    slowest.cycles += lacking;
    slowest.waits =
        std::clamp<int64_t>(slowest.waits + lacking - (cost.coreCycles - listedCore), 0, slowest.cycles);
    slowest.dependencies = std::min(slowest.dependencies, slowest.cycles - slowest.waits);
  }

  const TimedCall &call;
  llvm::ArrayRef<Instruction> instructions;
  const std::map<int, std::string> &remarks;
  /// These two are indexed like the instructions.
  std::vector<AssemblyLine> lines;
  std::vector<double> stalls;
  /// The size of each access, by its scope and its first address.
  std::map<std::pair<int, uint64_t>, int64_t> offsets;
};

} // namespace

void addListing(Cost &cost, const TimedCall &call, const std::map<int, std::string> &remarks) {
  ListingBuilder(call, remarks).build(cost);
}

} // namespace loupe::analysis::cost
