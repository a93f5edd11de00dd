#include "analysis/layers/LayerCosts.h"

#include "analysis/layers/LayerCauses.h"
#include "analysis/layers/LayerWork.h"
#include "analysis/layers/RegisterDemand.h"
#include "analysis/lowering/Extract.h"

namespace loupe::analysis {
namespace {

/// Past this many lines of assembly, a layer that repeats an earlier one only says so.
constexpr size_t mostRepeatedLines = 40'000;

bool isInstruction(const AssemblyLine &line) { return llvm::isSpace(line.text.front()); }

void tieTo(AssemblyLine &line, int index, const Layer &layer) {
  line.layer = index;
  if (line.line == 0 && isInstruction(line))
    line.line = layer.range.line;
}

/// A callee's lines belong to the first layer that calls it.
llvm::DenseMap<int, int> layersByLine(FunctionText function, const Layering &layering) {
  llvm::DenseMap<int, int> owners;
  const auto claim = [&](mlir::Operation *op, size_t index) {
    if (const std::optional<Range> range = function.source->rangeOf(op))
      for (int line = range->line; line <= range->endLine; ++line)
        owners.try_emplace(line, static_cast<int>(index));
  };
  for (const auto &[index, ops] : llvm::enumerate(layering.ops))
    for (mlir::Operation *op : ops)
      claim(op, index);
  if (llvm::hasSingleElement(*function.function->getBlock()))
    return owners;
  for (const auto &[index, ops] : llvm::enumerate(layering.ops))
    for (mlir::Operation *used : symbolsUsedBy(ops))
      if (used != function.function && mlir::isa<mlir::FunctionOpInterface>(used))
        claim(used, index);
  return owners;
}

/// A rewrite's padding and repeated work are not useful, but Winograd does need fewer multiplications.
std::optional<Work> lesserWork(std::optional<Work> own, std::optional<Work> written) {
  if (!own || !written)
    return own ? own : written;
  for (const auto figure : {&Work::operations, &Work::bytes, &Work::computeCycles, &Work::memoryCycles})
    (*own).*figure = std::min((*own).*figure, (*written).*figure);
  return own;
}

} // namespace

void distributeToLayers(FunctionCost &side, Cost cost, FunctionText function, const Layering &layering) {
  // An instruction of no layer, such as a loop's counter, goes with the next of its block that has one. A
  // block with none goes with the code before it.
  const llvm::DenseMap<int, int> owners = layersByLine(function, layering);
  std::vector<AssemblyLine> &lines = cost.assembly;
  int current = 0;
  for (size_t begin = 0, end = 0; begin < lines.size(); begin = end) {
    end = begin + 1;
    while (end < lines.size() && !owners.contains(lines[end - 1].line) && isInstruction(lines[end]))
      ++end;
    current = owners.lookup_or(lines[end - 1].line, current);
    for (size_t index = begin; index < end; ++index)
      tieTo(lines[index], current, side.layers[current]);
  }
  std::vector<std::vector<int>> own(side.layers.size());
  for (const auto &[index, line] : llvm::enumerate(lines))
    own[line.layer].push_back(static_cast<int>(index));
  for (auto [layer, indices] : llvm::zip_equal(side.layers, own))
    explainLayer(layer, cost, indices);
  side.cost = std::move(cost);
  side.costError.clear();
}

void sumLayers(FunctionCost &side, llvm::MutableArrayRef<std::optional<Cost>> costs,
               llvm::ArrayRef<llvm::StringRef> keys) {
  Cost sum;
  // The source line of the first layer with each key, and where its assembly starts.
  llvm::StringMap<std::pair<int, int>> listed;
  for (auto [index, layer, cost, key] : llvm::enumerate(side.layers, costs, keys)) {
    if (!cost)
      continue;
    sum.cycles += cost->cycles;
    sum.coreCycles += cost->coreCycles;
    sum.peakBytes = std::max(sum.peakBytes, cost->peakBytes);
    sum.instructions += cost->instructions;
    layer.assumed = cost->assumed;
    sum.assumed |= cost->assumed;
    sum.permutes += cost->permutes;
    for (const auto share : {&CycleShares::permute, &CycleShares::memory, &CycleShares::arithmetic,
                             &CycleShares::scalar, &CycleShares::waits})
      sum.shares.*share += cost->shares.*share;
    for (const Assumption &assumption : cost->assumptions)
      if (!llvm::is_contained(sum.assumptions, assumption))
        sum.assumptions.push_back(assumption);

    cost->assembly.front().text = "layer_at_line_" + std::to_string(layer.range.line) + ":";
    for (AssemblyLine &line : cost->assembly)
      tieTo(line, static_cast<int>(index), layer);
    explainLayer(layer, *cost, llvm::to_vector(llvm::seq(static_cast<int>(cost->assembly.size()))));
    const auto start = static_cast<int>(sum.assembly.size());
    const auto [first, isNew] = listed.try_emplace(key, layer.range.line, start);
    const bool isListed = isNew || sum.assembly.size() < mostRepeatedLines;
    if (layer.hotLoop)
      for (int *bound : {&layer.hotLoop->begin, &layer.hotLoop->end})
        *bound += isListed ? start : first->second.second;
    if (isListed) {
      for (AssemblyLine &line : cost->assembly)
        line.loop += line.loop < 0 ? 0 : static_cast<int>(sum.loops.size());
      llvm::move(cost->assembly, std::back_inserter(sum.assembly));
      llvm::move(cost->loops, std::back_inserter(sum.loops));
    } else
      sum.assembly.push_back({"  # as layer_at_line_" + std::to_string(first->second.first), layer.range.line,
                              cost->instructions, cost->cycles, static_cast<int>(index)});
  }
  if (const auto failed = llvm::find_if(side.layers, [](const Layer &it) { return !it.error.empty(); });
      failed != side.layers.end()) {
    side.costError =
        "the layer on line " + std::to_string(failed->range.line) + " has no estimate: " + failed->error;
  } else if (llvm::all_of(costs, [](const std::optional<Cost> &it) { return it.has_value(); })) {
    side.cost = std::move(sum);
    side.costError.clear();
  }
}

void addLimits(FunctionCost &side, const Layering &layering, const Layering &written, const Core &core) {
  for (auto [layer, ops] : llvm::zip_equal(side.layers, layering.ops)) {
    if (!layer.cycles)
      continue;
    layer.work = workOf(ops, core);
    const auto hasRow = [row = layer.row](const Layer &it) { return it.row == row; };
    // One of several layers of a row does only a part of its work.
    if (&layering != &written && layer.changed && !layering.isGuessed &&
        layer.row < std::ssize(written.layers) && written.layers[layer.row].line == layer.line &&
        (layer.work || llvm::count_if(side.layers, hasRow) == 1))
      layer.work = lesserWork(layer.work, workOf(written.ops[layer.row], core));
    if (const int64_t limit = layer.work ? std::max(layer.work->computeCycles, layer.work->memoryCycles) : 0;
        limit > 0 && limit <= *layer.cycles)
      layer.limitCycles = limit;
    if (const auto spills = std::ranges::find(layer.causes, CauseKind::Spills, &Cause::kind);
        spills != layer.causes.end())
      spills->demand = excessRegisterDemand(ops, core.vectorBits);
  }
  if (!side.cost)
    return;
  side.cost->causes = causesOf(side.layers);
  if (core.megahertz)
    side.cost->seconds = static_cast<double>(side.cost->cycles) / (*core.megahertz * 1e6);
}

} // namespace loupe::analysis
