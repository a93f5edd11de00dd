#include "analysis/layers/LayerCosts.h"

#include "analysis/lowering/Extract.h"

namespace loupe::analysis {
namespace {

/// Past this many lines of assembly, a layer that repeats an earlier one only says so.
constexpr size_t mostRepeatedLines = 40'000;

bool isInstruction(const AssemblyLine &line) { return llvm::isSpace(line.text.front()); }

/// Sums the cycles of the lines by layer, and sees what each layer's hottest block is made of.
void measureLayers(llvm::MutableArrayRef<Layer> layers, llvm::ArrayRef<AssemblyLine> assembly) {
  struct Block {
    int64_t cycles = 0;
    int64_t vectorCycles = 0;
  };
  std::map<std::pair<int, int>, Block> blocks;
  int label = 0;
  for (const AssemblyLine &line : assembly) {
    label += !isInstruction(line);
    const llvm::StringRef mnemonic = llvm::StringRef(line.text).ltrim();
    Block &block = blocks[{line.layer, label}];
    block.cycles += line.cycles;
    block.vectorCycles += mnemonic.starts_with("v") && !mnemonic.starts_with("vset") ? line.cycles : 0;
  }
  std::map<int, Block> hottest;
  for (const auto &[place, block] : blocks) {
    Layer &layer = layers[place.first];
    layer.cycles = (hottest.contains(place.first) ? *layer.cycles : 0) + block.cycles;
    if (Block &known = hottest[place.first]; block.cycles > known.cycles) {
      known = block;
      layer.vector = 3 * block.vectorCycles > block.cycles;
    }
  }
}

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
  for (Layer &layer : side.layers)
    layer.cycles = 0;
  measureLayers(side.layers, lines);
  side.cost = std::move(cost);
  side.costError.clear();
}

void sumLayers(FunctionCost &side, llvm::MutableArrayRef<std::optional<Cost>> costs,
               llvm::ArrayRef<llvm::StringRef> keys) {
  Cost sum;
  llvm::StringMap<int> listed;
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
    measureLayers(side.layers, cost->assembly);
    const auto [first, isNew] = listed.try_emplace(key, layer.range.line);
    if (isNew || sum.assembly.size() < mostRepeatedLines)
      llvm::move(cost->assembly, std::back_inserter(sum.assembly));
    else
      sum.assembly.push_back({"  # as layer_at_line_" + std::to_string(first->second), layer.range.line,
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

} // namespace loupe::analysis
