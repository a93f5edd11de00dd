#include "engine/cost/CostUnits.h"

#include "analysis/codegen/Abi.h"
#include "analysis/cost/trace/IntegerState.h"
#include "analysis/layers/LayerCosts.h"
#include "analysis/layers/LayerMarks.h"
#include "analysis/layers/LayerMemory.h"
#include "analysis/lowering/Extract.h"
#include "engine/steps/Pipeline.h"
#include "passes/emit/Provenance.h"
#include "passes/vector-index/VectorIndex.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/xxhash.h>
#include <mlir/IR/DialectResourceBlobManager.h>

namespace loupe::engine {
namespace {

using namespace mlir;

/// With fewer layers, the whole function is about as quick to estimate, and exact. A function with calls is
/// split anyway, because the cycles of two calls to one callee could not be told apart.
constexpr size_t leastLayers = 6;
/// This is an average. On smaller buffers, LLVM merges neighbouring layers.
constexpr int64_t leastElementsPerLayer = 256;

/// A hash of each constant's bytes, which `printForKey` leaves out where they are many.
std::string hashesOfData(ArrayRef<Operation *> code) {
  std::string hashes;
  for (Operation *top : code)
    top->walk([&](Operation *op) {
      for (const NamedAttribute attribute : op->getAttrDictionary()) {
        ArrayRef<char> bytes;
        if (const auto dense = dyn_cast<DenseIntOrFPElementsAttr>(attribute.getValue()))
          bytes = dense.getRawData();
        else if (auto resource = dyn_cast<DenseResourceElementsAttr>(attribute.getValue()))
          bytes = resource.getData();
        if (!bytes.empty())
          hashes += " " + std::to_string(llvm::xxh3_64bits(StringRef(bytes.data(), bytes.size())));
      }
    });
  return hashes;
}

/// A layer may not overwrite what its function may not.
void protectFunctionArguments(analysis::IsolatedLayer &layer, FunctionOpInterface function) {
  for (const BlockArgument argument : layer.function->getArguments()) {
    if (!analysis::cost::lacksWritableMark(argument) || argument.use_empty())
      continue;
    OpOperand &use = *argument.use_begin();
    Operation *user = layer.originals.lookup(use.getOwner());
    const auto written =
        dyn_cast_if_present<BlockArgument>(user ? user->getOperand(use.getOperandNumber()) : nullptr);
    if (written && written.getOwner() == &function.front() &&
        !analysis::cost::isWritable(function, written.getArgNumber()) &&
        analysis::cost::mayBeOverwritten(argument))
      analysis::cost::setWritable(argument, false);
  }
}

/// Where the layer only reshapes what another layer gave it, the reshaped tensor becomes the argument. A
/// rewrite may end in a reshape, and the next layer's estimate must not depend on that.
void foldReshapesIntoArguments(analysis::IsolatedLayer &layer) {
  func::FuncOp function = *layer.function;
  for (BlockArgument argument : function.getArguments())
    while ((layer.freshArguments & analysis::cost::argumentBit(argument.getArgNumber())) &&
           argument.hasOneUse()) {
      Operation *user = *argument.user_begin();
      if (!passes::isReshape(user) || !analysis::isSupport(user) || user->getParentOp() != function)
        break;
      argument.setType(user->getResultTypes().front());
      user->getResult(0).replaceAllUsesWith(argument);
      layer.originals.erase(user);
      user->erase();
    }
  function.setType(function.cloneTypeWith(function.front().getArgumentTypes(), function.getResultTypes()));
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

void printForKey(llvm::raw_ostream &out, ArrayRef<Operation *> code) {
  for (Operation *op : code)
    op->print(out,
              OpPrintingFlags().printGenericOpForm().useLocalScope().assumeVerified().elideLargeElementsAttrs(
                  analysis::cost::largestVisibleConstant));
}

std::string CostContext::describeCompiler() const {
  return llvm::join_items(" ", buildId(), core.name, core.features, llvm::join(lowering, ","));
}

std::string CostContext::describe() const { return describeCompiler() + spell(core.memory); }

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
  std::string text = compiler;
  llvm::raw_string_ostream out(text);
  printForKey(out, code);
  unit.codeKey = keyOf(text);
  unit.key = keyOf(unit.codeKey + machine + salt.str());
  return unit;
}

void CostUnits::splitIntoLayers() {
  if (isSplit())
    return;
  parts.clear();
  heldBytes = analysis::bytesHeldAt(*version.layering);
  const DenseSet<Operation *> dead = analysis::deadOpsOf(version.function->op);
  SymbolTableCollection tables;
  const int64_t touched = analysis::bytesTouchedBy(original.function->op, *original.layering);
  for (const auto &[layer, ops] : llvm::zip_equal(version.layering->layers, version.layering->ops)) {
    if (rows && !rows->contains(layer.row)) {
      parts.emplace_back();
      inContext.push_back(false);
      continue;
    }
    analysis::IsolatedLayer isolated = analysis::isolate(ops, dead);
    protectFunctionArguments(isolated, version.function->op);
    foldReshapesIntoArguments(isolated);
    SmallVector<Operation *> used;
    isolated.function->walk([&](Operation *op) {
      // Layers that differ only in their names share one estimate.
      analysis::removeLayerMarks(op);
      if (Operation *written = isolated.originals.lookup(op); written && op != *isolated.function)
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
    parts.back().isSelfContained = used.empty();
    parts.back().layer = std::move(isolated.function);
    inContext.push_back(isolated.dependsOnContext);
  }
}

std::string CostUnits::assumedArguments() const {
  std::string text;
  llvm::raw_string_ostream out(text);
  for (const auto &[index, pin] : context.pins)
    out << ' ' << index << '=' << pin.text << ' ' << (pin.data ? llvm::xxh3_64bits(pin.data->bytes) : 0);
  // The original's ops decide what is assumed, if anything is.
  const auto isKnown = [](Type type) {
    return isa<FloatType>(type) || (isa<ShapedType>(type) && cast<ShapedType>(type).hasStaticShape());
  };
  if (FunctionOpInterface first = original.function->op; !llvm::all_of(first.getArgumentTypes(), isKnown))
    printForKey(out << ' ' << assumedSize, {first});
  return text;
}

void CostUnits::keepWhole(int64_t size) {
  assumedSize = size;
  const std::string salt = " " + std::to_string(assumedSize) + assumedArguments();
  parts.clear();
  inContext.clear();
  parts.push_back(
      unitOf(analysis::symbolsUsedBy({version.function->op}), DenseMap<Operation *, Operation *>(), salt));
}

void CostUnits::addMemoryUnit() {
  parts.push_back(unitOf(analysis::symbolsUsedBy({version.function->op}),
                         DenseMap<Operation *, Operation *>(), " memory"));
  parts.back().isMemoryOnly = true;
}

CodeKeys CostUnits::codeKeys(int64_t size) {
  keepWhole(size);
  CodeKeys keys{keyOf(parts.front().codeKey + assumedArguments() +
                      hashesOfData(analysis::symbolsUsedBy({version.function->op})))};
  const size_t count = version.layering->ops.size();
  // The user's passes may merge layers, and then none has a time of its own.
  if (!context.lowering.empty() && count > 1)
    return keys;
  const bool standAlone = isStraightLine();
  if (standAlone)
    splitIntoLayers();
  for (const size_t index : llvm::seq(count))
    keys.layers.push_back(standAlone && !inContext[index] ? parts[index].codeKey
                                                          : keyOf(keys.whole + std::to_string(index)));
  return keys;
}

llvm::Expected<Cost> CostUnits::estimate(const CostUnit &unit) const {
  if (unit.isMemoryOnly) {
    auto buffers = analysis::cost::buffersOf(prepareToCompile(version));
    if (!buffers)
      return buffers.takeError();
    return Cost{.peakBytes = analysis::cost::peakBytes(*buffers, {}),
                .assumed = llvm::any_of(*buffers, [](const auto &it) { return !it.bytes; })};
  }
  if (!unit.layer) {
    const FunctionOpInterface function = prepareToCompile(version);
    return analysis::estimateCost(function, context.core, context.pins,
                                  original.function->op == function ? function : prepareToCompile(original),
                                  {asFirstPasses(context.lowering), assumedSize});
  }
  OwningOpRef<func::FuncOp> copy = unit.layer.get().clone();
  func::FuncOp layer = *copy;
  if (!unit.isSelfContained) {
    // In its function's module, it resolves the same symbols.
    SymbolTable(version.function->op->getParentOp()).insert(copy.release());
    prepareToCompile(version);
  }
  vector_index::lowerLaneByLane(layer);
  // What other layers gave it is the function's own to overwrite.
  for (const BlockArgument argument : layer.getArguments())
    if (analysis::cost::lacksWritableMark(argument))
      analysis::cost::setWritable(argument, true);
  return analysis::estimateCost(layer, context.core, {}, {}, {.surroundings = unit.surroundings});
}

void CostUnits::fill(FunctionCost &side, llvm::function_ref<UnitResult(const CostUnit &)> resultOf) const {
  if (!isSplit()) {
    const UnitResult result = resultOf(parts.front());
    if (result.cached)
      analysis::distributeToLayers(side, costAt(parts.front(), *result.cached), version.text(),
                                   *version.layering);
    else if (!result.error.empty())
      for (Layer &layer : side.layers)
        layer.error = side.costError = result.error;
    return;
  }
  const ArrayRef<CostUnit> layers = ArrayRef(parts).take_front(side.layers.size());
  std::vector<std::optional<Cost>> costs;
  int64_t largestOwnPeak = 0;
  for (auto [unit, layer, assumes, held] : llvm::zip_equal(layers, side.layers, inContext, heldBytes)) {
    const UnitResult result = unit.key.empty() ? UnitResult() : resultOf(unit);
    costs.push_back(result.cached ? std::optional(costAt(unit, *result.cached)) : std::nullopt);
    layer.error = result.error;
    if (result.cached) {
      largestOwnPeak = std::max(largestOwnPeak, costs.back()->peakBytes);
      costs.back()->peakBytes += held;
    }
    // The layer's own arguments mean nothing to the user.
    if (assumes && result.cached)
      costs.back()->assumptions = {{Assumption::LayerInputs}};
  }
  analysis::sumLayers(side, costs,
                      llvm::map_to_vector(layers, [](const CostUnit &it) { return StringRef(it.key); }));
  if (!side.cost || !parts.back().isMemoryOnly)
    return;
  const UnitResult whole = resultOf(parts.back());
  // Only a layer's own estimate knows the size of a buffer of dynamic shape.
  if (whole.cached)
    side.cost->peakBytes = whole.cached->cost.peakBytes + (whole.cached->cost.assumed ? largestOwnPeak : 0);
  else if (whole.error.empty())
    side.cost.reset();
}

void CostUnits::addLimits(FunctionCost &side) const {
  analysis::addLimits(side, *version.layering, *original.layering, context.core);
}

} // namespace loupe::engine
