#include "engine/serve/Quote.h"

#include "analysis/layers/LayerCosts.h"
#include "analysis/layers/LayerMemory.h"
#include "analysis/lowering/Extract.h"
#include "engine/steps/Pipeline.h"
#include "passes/vector-index/VectorIndex.h"

#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/FormatVariadic.h>

namespace loupe::engine {
namespace {

using namespace mlir;

/// With fewer layers, one piece is about as quick, and exact. Calls differ: in one piece, they can't be told
/// apart.
constexpr size_t leastLayers = 6;
/// On average. On smaller buffers, LLVM merges neighbouring layers.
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

/// The price's cost, with the piece's own lines in its assembly.
Cost costAt(const Piece &piece, const Price &price) {
  assert(piece.lines.size() == price.lines.size() && "equal keys stand for equal ops");
  DenseMap<int, int> lines;
  for (const auto &[theirs, ours] : llvm::zip_equal(price.lines, piece.lines))
    lines.try_emplace(theirs, ours);
  Cost cost = price.cost;
  for (AssemblyLine &line : cost.assembly)
    line.line = lines.lookup(line.line);
  return cost;
}

} // namespace

void placeOps(const FunctionVersion &version) {
  for (Operation *symbol : analysis::symbolsUsedBy({version.function->op}))
    symbol->walk<WalkOrder::PreOrder>([&](Operation *op) {
      const std::optional<Range> range = version.document->rangeOf(op);
      op->setLoc(range ? FileLineColLoc::get(op->getContext(), "input", range->line, range->column)
                       : op->getParentOp()->getLoc());
    });
}

FunctionOpInterface prepare(const FunctionVersion &version) {
  placeOps(version);
  llvm::for_each(analysis::symbolsUsedBy({version.function->op}), vector_index::lowerLaneByLane);
  return version.function->op;
}

bool Quote::isChainOfLayers() const {
  FunctionOpInterface function = version.function->op;
  return version.layering->ops.size() > 1 && function.getFunctionBody().hasOneBlock() &&
         function.front().back().hasTrait<OpTrait::ReturnLike>();
}

bool Quote::hasLayers() const {
  // The user's passes may work across layers, and would take a layer's inputs for the function's.
  return terms.lowering.empty() && (isChainOfLayers() || original.layering->isModel());
}

bool Quote::suitsLayers() {
  const auto &ops = original.layering->ops;
  const bool calls =
      llvm::any_of(ops, [](ArrayRef<Operation *> each) { return isa<CallOpInterface>(each.front()); });
  if (!hasLayers() || !isChainOfLayers() || (ops.size() < leastLayers && !calls) ||
      llvm::sum_of(llvm::map_range(ops, largestBuffer)) < leastElementsPerLayer * std::ssize(ops))
    return false;
  splitIntoLayers();
  return !llvm::is_contained(inContext, true);
}

Piece Quote::pieceOf(ArrayRef<Operation *> code, const DenseMap<Operation *, Operation *> &originals,
                     StringRef context) const {
  Piece piece;
  for (Operation *top : code)
    top->walk<WalkOrder::PreOrder>([&](Operation *op) {
      const bool isCopy = top == code.front() && !originals.empty();
      Operation *written = isCopy ? originals.lookup(op) : op;
      const std::optional<Range> range = written ? version.document->rangeOf(written) : std::nullopt;
      piece.lines.push_back(range ? range->line : 0);
      if (isCopy)
        op->setLoc(range
                       ? Location(FileLineColLoc::get(op->getContext(), "input", range->line, range->column))
                   : op == top ? UnknownLoc::get(op->getContext())
                               : op->getParentOp()->getLoc());
    });
  std::string text = terms.core.name + spell(terms.core.memory) + context.str();
  llvm::raw_string_ostream out(text);
  print(out, code);
  piece.key = llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(text)));
  return piece;
}

void Quote::splitIntoLayers() {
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
      if (Operation *written = isolated.originals.lookup(op); written && op->getNumRegions() == 0)
        written->getAttrDictionary().walk([&](SymbolRefAttr use) {
          if (Operation *symbol = tables.lookupNearestSymbolFrom(version.function->op->getParentOp(), use))
            used.push_back(symbol);
        });
    });
    SmallVector<Operation *> code = {isolated.function.get()};
    llvm::append_range(code, analysis::symbolsUsedBy(used));
    parts.push_back(
        pieceOf(code, isolated.originals, llvm::formatv(" {0} {1}", touched, isolated.freshArguments).str()));
    parts.back().surroundings = {touched, isolated.freshArguments};
    parts.back().layer = std::move(isolated.function);
    inContext.push_back(isolated.dependsOnContext);
  }
}

void Quote::keepWhole() {
  std::string context;
  llvm::raw_string_ostream out(context);
  out << ' ' << assumedSize << ' ' << llvm::join(terms.lowering, ",");
  for (const auto &[index, pin] : terms.pins)
    out << ' ' << index << '=' << pin.text;
  // The original's ops decide what is assumed, if anything is.
  const auto isKnown = [](Type type) {
    return isa<FloatType>(type) || (isa<ShapedType>(type) && cast<ShapedType>(type).hasStaticShape());
  };
  if (FunctionOpInterface first = original.function->op; !llvm::all_of(first.getArgumentTypes(), isKnown))
    print(out, {first});
  parts.clear();
  inContext.clear();
  parts.push_back(pieceOf(analysis::symbolsUsedBy({version.function->op}),
                          DenseMap<Operation *, Operation *>(), context));
}

llvm::Expected<Cost> Quote::estimate(const Piece &piece) const {
  if (!piece.layer) {
    const FunctionOpInterface function = prepare(version);
    return analysis::estimateCost(function, terms.core, terms.pins,
                                  original.function->op == function ? function : prepare(original),
                                  {asFirstPasses(terms.lowering), assumedSize});
  }
  // Beside its function, it finds the same symbols.
  func::FuncOp layer = piece.layer.get().clone();
  SymbolTable(version.function->op->getParentOp()).insert(layer);
  if (analysis::symbolsUsedBy({layer}).size() > 1)
    prepare(version);
  vector_index::lowerLaneByLane(layer);
  return analysis::estimateCost(layer, terms.core, {}, {}, {.surroundings = piece.surroundings});
}

void Quote::fill(SideReport &side, llvm::function_ref<Answer(const Piece &)> answerFor) const {
  if (!parts.front().layer) {
    const Answer answer = answerFor(parts.front());
    if (answer.price)
      analysis::shareOut(side, costAt(parts.front(), *answer.price), version.text(), *version.layering);
    else if (!answer.error.empty())
      for (Layer &layer : side.layers)
        layer.error = side.costError = answer.error;
    return;
  }
  std::vector<std::optional<Cost>> costs;
  for (auto [piece, layer, assumes, held] : llvm::zip_equal(parts, side.layers, inContext, heldBytes)) {
    const Answer answer = answerFor(piece);
    costs.push_back(answer.price ? std::optional(costAt(piece, *answer.price)) : std::nullopt);
    layer.error = answer.error;
    if (answer.price)
      costs.back()->peakBytes += held;
    // The layer's own arguments mean nothing to the user.
    if (assumes && answer.price)
      costs.back()->assumptions = {"Integers and sizes that a layer takes from other layers are assumed."};
  }
  analysis::addUp(side, costs, llvm::map_to_vector(parts, [](const Piece &it) { return StringRef(it.key); }));
}

} // namespace loupe::engine
