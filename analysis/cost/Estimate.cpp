#include "analysis/cost/Estimate.h"

#include "analysis/codegen/Target.h"
#include "analysis/cost/Listing.h"
#include "analysis/cost/memory/Waits.h"
#include "analysis/cost/pipeline/Timing.h"
#include "analysis/cost/trace/IntegerState.h"
#include "analysis/cost/trace/Walk.h"
#include "cores/LibraryCalls.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Target/TargetMachine.h>

#include <cmath>

namespace loupe::analysis {
namespace cost {
namespace {

/// Far below the range of `int64_t`, so that front ends can add figures up.
constexpr double largestFigure = 1e18;

std::vector<Assumption> assumptionsOf(const Walk &path, llvm::ArrayRef<AssumedArgument> arguments,
                                      const Core &core) {
  std::vector<Assumption> assumptions;
  for (auto [index, argument] : llvm::enumerate(arguments))
    if (argument.assumption && (!argument.value || (path.decidingArguments & argumentBit(index))))
      assumptions.push_back(*argument.assumption);
  if (!path.loopsOnData.empty())
    assumptions.push_back({.kind = Assumption::DataDependentLoop, .number = assumedCount});
  if (path.branchedOnData)
    assumptions.push_back({Assumption::DataDependentBranch});
  if (path.sampledTrips)
    assumptions.push_back({Assumption::SampledLoop});
  llvm::SmallVector<llvm::StringRef> uncounted, unmeasured;
  for (const llvm::StringRef callee : path.uncountedCallees)
    if (const std::optional<LibraryCall> call = libraryCall(callee, core); !call)
      uncounted.push_back(callee.empty() ? "function pointers" : callee);
    else if (!call->isMeasured)
      unmeasured.push_back(callee);
  if (!uncounted.empty())
    assumptions.push_back({Assumption::UncountedCalls, llvm::join(uncounted, ", ")});
  if (!unmeasured.empty())
    assumptions.push_back({Assumption::AssumedCalls, llvm::join(unmeasured, ", ")});
  return assumptions;
}

bool hasUnknownAddresses(const AccessPattern &pattern, const MachineCode &code,
                         llvm::ArrayRef<double> executions, const Memory &memory) {
  double bytes = 0;
  for (const Access &access : pattern.accesses)
    if (!access.followed || code.instructions[access.instruction].transfer->kind == Transfer::Kind::Indexed)
      bytes += executions[access.instruction] * static_cast<double>(access.bytes);
  return !memory.caches.empty() && bytes > static_cast<double>(memory.caches.front().bytes);
}

/// Gives each call to the math library its cycles, in place of the one cycle of the jump.
void timeLibraryCalls(Timing &timing, const MachineCode &code, const Walk &path,
                      llvm::ArrayRef<double> executions, const Core &core) {
  for (const auto &[instruction, count, cycles] :
       llvm::zip_equal(code.instructions, executions, timing.cycles))
    if (llvm::is_contained({Action::Call, Action::TailCall}, instruction.action) &&
        path.uncountedCallees.contains(instruction.target))
      if (const std::optional<LibraryCall> call = libraryCall(instruction.target, core))
        cycles = count * call->cycles;
}

} // namespace

llvm::Expected<Cost> measure(CompiledFunction compiled, llvm::ArrayRef<AssumedArgument> arguments,
                             llvm::TargetMachine &target, const Core &core, Surroundings surroundings) {
  llvm::Expected<MachineCode> code = generateCode(*compiled.module, target, core.vectorBits);
  if (!code)
    return code.takeError();
  llvm::Expected<Walk> path = walk(*code, compiled.parameters);
  if (!path)
    return path.takeError();
  llvm::Expected<Timing> timing =
      simulate(excerptOf(path->trace, path->root, *code), *code, target, core.corrections);
  if (!timing)
    return timing.takeError();
  const std::vector<double> executions = path->trace.executions(path->root, code->instructions.size());
  timeLibraryCalls(*timing, *code, *path, executions, core);
  const std::vector<Stream> traffic = trafficOf(path->pattern, *code, core.memory, [&](uint64_t address) {
    const auto holds = [&](const Parameter &it) {
      return it.isAddress && (surroundings.freshArguments & argumentBit(it.argument)) &&
             address - *it.value < stackTop;
    };
    return address < stackTop || llvm::any_of(compiled.parameters, holds)
               ? 0
               : static_cast<double>(surroundings.bytes);
  });
  const std::vector<double> waits = waitsOf(traffic, path->pattern.scopes, timing->cycles, core.memory);
  double instructions = path->trace[path->root].length;
  if (std::max(instructions, llvm::sum_of(timing->cycles) + llvm::sum_of(waits)) > largestFigure)
    return llvm::createStringError("it takes more than 10^18 cycles");

  auto total = [&](llvm::ArrayRef<double> figures, Share share) {
    double sum = 0;
    for (auto [instruction, figure] : llvm::zip(code->instructions, figures))
      sum += instruction.share == share ? figure : 0;
    return std::llround(sum);
  };
  Cost cost;
  cost.shares = {total(timing->cycles, Share::Permute), total(timing->cycles, Share::Memory),
                 total(timing->cycles, Share::Arithmetic), total(timing->cycles, Share::Scalar),
                 std::llround(llvm::sum_of(waits))};
  cost.coreCycles = cost.shares.permute + cost.shares.memory + cost.shares.arithmetic + cost.shares.scalar;
  cost.cycles = cost.coreCycles + cost.shares.waits;
  cost.peakBytes = peakBytes(compiled.buffers, path->allocatedBytes);
  cost.instructions = std::llround(instructions);
  cost.permutes = total(executions, Share::Permute);
  cost.assumptions = assumptionsOf(*path, arguments, core);
  cost.assumed =
      !path->loopsOnData.empty() || llvm::any_of(llvm::enumerate(arguments), [&](const auto &each) {
        return !each.value().pinned && each.value().assumption &&
               (path->decidingArguments & argumentBit(each.index()));
      });
  if (!timing->unmodelled.empty())
    cost.assumptions.push_back({Assumption::UnmodelledInstructions, llvm::join(timing->unmodelled, ", ")});
  if (hasUnknownAddresses(path->pattern, *code, executions, core.memory))
    cost.assumptions.push_back({Assumption::UnknownAddresses});
  addListing(cost, {*code, *path, *timing, executions, waits}, compiled.remarks);
  return cost;
}

} // namespace cost

llvm::Expected<Cost> estimateCost(mlir::FunctionOpInterface function, const Core &core,
                                  const PinnedArguments &arguments, mlir::FunctionOpInterface original,
                                  const CostOptions &options) {
  if (function.isExternal())
    return llvm::createStringError("the function has no body");
  // A pipeline may have changed the signature. Bufferizing it leaves the shapes as they were.
  auto sameShape = [](mlir::Type first, mlir::Type second) {
    auto a = llvm::dyn_cast<mlir::ShapedType>(first), b = llvm::dyn_cast<mlir::ShapedType>(second);
    return first == second || (a && b && a.hasRank() && b.hasRank() && a.getShape() == b.getShape());
  };
  if (!original || original.isExternal() ||
      !llvm::equal(original.getArgumentTypes(), function.getArgumentTypes(), sameShape))
    original = function;

  std::vector<AssumedArgument> assumed = assumeArguments(original, arguments, options.assumedSize);
  std::unique_ptr<llvm::TargetMachine> target = cost::createTargetMachine(core);
  llvm::Expected<cost::CompiledFunction> compiled =
      cost::compile(function, assumed, *target, {options.firstPasses});
  if (!compiled)
    return compiled.takeError();
  return cost::measure(std::move(*compiled), assumed, *target, core, options.surroundings);
}

} // namespace loupe::analysis
