#include "engine/cost/CostUnits.h"

#include "analysis/layers/LayerCosts.h"
#include "analysis/layers/LayerMarks.h"
#include "analysis/layers/LayerMemory.h"
#include "analysis/lowering/Extract.h"
#include "engine/steps/Pipeline.h"
#include "passes/vector-index/VectorIndex.h"

#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/FormatVariadic.h>

namespace loupe::engine {
namespace {

using namespace mlir;

/// With fewer layers, the whole function is about as quick to estimate, and exact. A function with calls is
/// split anyway, because the cycles of two calls to one callee could not be told apart.
constexpr size_t leastLayers = 6;
/// This is an average. On smaller buffers, LLVM merges neighbouring layers.
constexpr int64_t leastElementsPerLayer = 256;

void print(llvm::raw_ostream &out, ArrayRef<Operation *> code) {
  for (Operation *op : code)
    op->print(out,
              OpPrintingFlags().printGenericOpForm().useLocalScope().assumeVerified().elideLargeElementsAttrs(
                  analysis::cost::largestVisibleConstant));
}

int64_t largestBuffer(ArrayRef<Operation *> ops) {
  int64_t largest = 0;
  for (Operation *top : ops)
    top->walk([&](Operation *op) {
      for (const Type type : op->getOperandTypes())
        if (auto shaped = dyn_cast<ShapedType>(type); shaped && shaped.hasStaticShape())
          largest = std::max(largest, shaped.getNumElements());
    });
  return largest;
}

/// The cached cost, with the unit's own lines in its assembly.
Cost costAt(const CostUnit &unit, const CachedCost &cached) {
  assert(unit.lines.size() == cached.lines.size() && "equal keys stand for equal ops");
  DenseMap<int, int> lines;
  for (const auto &[theirs, ours] : llvm::zip_equal(cached.lines, unit.lines))
    lines.try_emplace(theirs, ours);
  Cost cost = cached.cost;
  for (AssemblyLine &line : cost.assembly)
    line.line = lines.lookup(line.line);
  return cost;
}

} // namespace

bool CostUnits::isStraightLine() const {
  FunctionOpInterface function = version.function->op;
  return version.layering->ops.size() > 1 && function.getFunctionBody().hasOneBlock() &&
         function.front().back().hasTrait<OpTrait::ReturnLike>();
}

bool CostUnits::hasLayers() const {
  // The user's passes may work across layers, and would take a layer's inputs for the function's.
  return context.lowering.empty() && (isStraightLine() || original.layering->isModel());
}

bool CostUnits::suitsLayers() {
  const auto &ops = original.layering->ops;
  const bool calls =
      llvm::any_of(ops, [](ArrayRef<Operation *> each) { return isa<CallOpInterface>(each.front()); });
  if (!hasLayers() || !isStraightLine() || (ops.size() < leastLayers && !calls) ||
      llvm::sum_of(llvm::map_range(ops, largestBuffer)) < leastElementsPerLayer * std::ssize(ops))
    return false;
  splitIntoLayers();
  return !llvm::is_contained(inContext, true);
}

CostUnit CostUnits::unitOf(ArrayRef<Operation *> code, const DenseMap<Operation *, Operation *> &originals,
                           StringRef salt) const {
  CostUnit unit;
  for (Operation *top : code)
    top->walk<WalkOrder::PreOrder>([&](Operation *op) {
      const bool isCopy = top == code.front() && !originals.empty();
      Operation *written = isCopy ? originals.lookup(op) : op;
      const std::optional<Range> range = written ? version.document->rangeOf(written) : std::nullopt;
      unit.lines.push_back(range ? range->line : 0);
      if (isCopy)
        op->setLoc(range
                       ? Location(FileLineColLoc::get(op->getContext(), "input", range->line, range->column))
                   : op == top ? UnknownLoc::get(op->getContext())
                               : op->getParentOp()->getLoc());
    });
  std::string text = context.core.name + spell(context.core.memory) + salt.str();
  llvm::raw_string_ostream out(text);
  print(out, code);
  unit.key = llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(text)));
  return unit;
}

void CostUnits::splitIntoLayers() {
  if (!inContext.empty())
    return;
  parts.clear();
  heldBytes = analysis::bytesHeldAt(*version.layering);
  const DenseSet<Operation *> dead = analysis::deadOpsOf(version.function->op);
  SymbolTableCollection tables;
  const int64_t touched = analysis::bytesTouchedBy(original.function->op, *original.layering);
  for (const ArrayRef<Operation *> ops : version.layering->ops) {
    analysis::IsolatedLayer isolated = analysis::isolate(ops, dead);
    SmallVector<Operation *> used;
    isolated.function->walk([&](Operation *op) {
      // Layers that differ only in their names share one estimate.
      analysis::removeLayerMarks(op);
      if (Operation *written = isolated.originals.lookup(op); written && op->getNumRegions() == 0)
        written->getAttrDictionary().walk([&](SymbolRefAttr use) {
          if (Operation *symbol = tables.lookupNearestSymbolFrom(version.function->op->getParentOp(), use))
            used.push_back(symbol);
        });
    });
    SmallVector<Operation *> code = {isolated.function.get()};
    llvm::append_range(code, analysis::symbolsUsedBy(used));
    parts.push_back(
        unitOf(code, isolated.originals, llvm::formatv(" {0} {1}", touched, isolated.freshArguments).str()));
    parts.back().surroundings = {touched, isolated.freshArguments};
    parts.back().layer = std::move(isolated.function);
    inContext.push_back(isolated.dependsOnContext);
  }
}

void CostUnits::keepWhole() {
  std::string salt;
  llvm::raw_string_ostream out(salt);
  out << ' ' << assumedSize << ' ' << llvm::join(context.lowering, ",");
  for (const auto &[index, pin] : context.pins)
    out << ' ' << index << '=' << pin.text;
  // The original's ops decide what is assumed, if anything is.
  const auto isKnown = [](Type type) {
    return isa<FloatType>(type) || (isa<ShapedType>(type) && cast<ShapedType>(type).hasStaticShape());
  };
  if (FunctionOpInterface first = original.function->op; !llvm::all_of(first.getArgumentTypes(), isKnown))
    print(out, {first});
  parts.clear();
  inContext.clear();
  parts.push_back(
      unitOf(analysis::symbolsUsedBy({version.function->op}), DenseMap<Operation *, Operation *>(), salt));
}

llvm::Expected<Cost> CostUnits::estimate(const CostUnit &unit) const {
  if (!unit.layer) {
    const FunctionOpInterface function = prepareToCompile(version);
    return analysis::estimateCost(function, context.core, context.pins,
                                  original.function->op == function ? function : prepareToCompile(original),
                                  {asFirstPasses(context.lowering), assumedSize});
  }
  // The layer goes into its function's module, so that it resolves the same symbols.
  func::FuncOp layer = unit.layer.get().clone();
  SymbolTable(version.function->op->getParentOp()).insert(layer);
  if (analysis::symbolsUsedBy({layer}).size() > 1)
    prepareToCompile(version);
  vector_index::lowerLaneByLane(layer);
  return analysis::estimateCost(layer, context.core, {}, {}, {.surroundings = unit.surroundings});
}

void CostUnits::fill(FunctionCost &side, llvm::function_ref<UnitResult(const CostUnit &)> resultOf) const {
  if (!parts.front().layer) {
    const UnitResult result = resultOf(parts.front());
    if (result.cached)
      analysis::distributeToLayers(side, costAt(parts.front(), *result.cached), version.text(),
                                   *version.layering);
    else if (!result.error.empty())
      for (Layer &layer : side.layers)
        layer.error = side.costError = result.error;
    return;
  }
  std::vector<std::optional<Cost>> costs;
  for (auto [unit, layer, assumes, held] : llvm::zip_equal(parts, side.layers, inContext, heldBytes)) {
    const UnitResult result = resultOf(unit);
    costs.push_back(result.cached ? std::optional(costAt(unit, *result.cached)) : std::nullopt);
    layer.error = result.error;
    if (result.cached)
      costs.back()->peakBytes += held;
    // The layer's own arguments mean nothing to the user.
    if (assumes && result.cached)
      costs.back()->assumptions = {{Assumption::LayerInputs}};
  }
  analysis::sumLayers(side, costs,
                      llvm::map_to_vector(parts, [](const CostUnit &it) { return StringRef(it.key); }));
}

void CostUnits::addLimits(FunctionCost &side) const {
  analysis::addLimits(side, *version.layering, *original.layering, context.core);
}

} // namespace loupe::engine
