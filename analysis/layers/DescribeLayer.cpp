#include "analysis/layers/DescribeLayer.h"

#include "analysis/layers/LayerMarks.h"
#include "support/text/Numbers.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/IR/Matchers.h>
#include <mlir/Support/DebugStringHelper.h>

using namespace mlir;

namespace loupe::analysis {
namespace {

std::string sizeWord(int64_t size) { return ShapedType::isDynamic(size) ? "?" : std::to_string(size); }

std::string sizesWord(auto &&sizes) { return llvm::join(llvm::map_range(sizes, sizeWord), "×"); }

std::string shapeWord(Type type) {
  const auto shaped = dyn_cast<ShapedType>(type);
  return shaped && shaped.hasRank() && shaped.getRank() > 0 ? sizesWord(shaped.getShape()) : "scalar";
}

/// "1×64×56×56, 128×64×3×3 → 1×128×28×28 f32".
std::string shapesOf(Operation *op) {
  SmallVector<Value> inputs = op->getOperands();
  SmallVector<Value> outputs = op->getResults();
  if (auto destinations = dyn_cast<DestinationStyleOpInterface>(op)) {
    inputs = destinations.getDpsInputs();
    outputs = destinations.getDpsInits();
  }
  const auto isScalar = [](Value value) { return !isa<ShapedType>(value.getType()); };
  llvm::erase_if(inputs, isScalar);
  llvm::erase_if(outputs, isScalar);
  const auto words = [](ArrayRef<Value> values) {
    return llvm::join(llvm::map_range(values.take_front(2), [](Value it) { return shapeWord(it.getType()); }),
                      ", ") +
           (values.size() > 2 ? ", …" : "");
  };
  if (outputs.empty())
    return words(inputs);
  const bool keepsShape = !inputs.empty() &&
                          shapeWord(inputs[0].getType()) == shapeWord(outputs[0].getType()) &&
                          !isa<linalg::ConvolutionOpInterface, linalg::ContractionOpInterface>(op);
  return (inputs.empty() || keepsShape ? "" : words(inputs) + " → ") + words(outputs) + " " +
         debugString(getElementTypeOrSelf(outputs[0]));
}

/// "add" for `arith.addf`, "max" for `arith.maximumf`.
StringRef plainName(Operation *op) {
  const StringRef name = op->getName().stripDialect();
  if (op->getName().getDialectNamespace() == "arith")
    for (const StringRef stem : {"add", "sub", "mul", "div", "max", "min", "neg", "cmp", "rem"})
      if (name.starts_with(stem))
        return stem;
  return isa<CastOpInterface>(op) ? "cast" : name == "fpowi" || name == "powf" ? "pow" : name;
}

/// Whether `value` is the larger, or the smaller, of `other` and a constant; if so, that constant.
std::optional<double> boundOf(Value value, bool isLower, Value &other) {
  Operation *op = value.getDefiningOp();
  SmallVector<Value, 2> choices;
  if (op && plainName(op) == (isLower ? "max" : "min")) {
    choices = op->getOperands();
  } else if (auto select = dyn_cast_if_present<arith::SelectOp>(op)) {
    using enum arith::CmpFPredicate;
    auto compare = select.getCondition().getDefiningOp<arith::CmpFOp>();
    choices = {select.getTrueValue(), select.getFalseValue()};
    if (!compare || !std::ranges::is_permutation(choices, SmallVector<Value, 2>(compare.getOperands())))
      return std::nullopt;
    const bool greater = llvm::is_contained({OGT, OGE, UGT, UGE}, compare.getPredicate());
    const bool less = llvm::is_contained({OLT, OLE, ULT, ULE}, compare.getPredicate());
    if (!((compare.getLhs() == choices[0]) == isLower ? greater : less))
      return std::nullopt;
  }
  for (const size_t index : llvm::seq(choices.size())) {
    other = choices[1 - index];
    if (FloatAttr bound; matchPattern(choices[index], m_Constant(&bound)))
      return bound.getValueAsDouble();
    if (matchPattern(choices[index], m_Zero()))
      return 0;
  }
  return std::nullopt;
}

/// Whether it scales integers by a fixed-point multiplier, and narrows them.
bool requantizes(linalg::LinalgOp op) {
  Block &body = *op.getBlock();
  const auto scales = [](Operation &it) { return it.getName().getStringRef() == "tosa.apply_scale"; };
  return op.getNumReductionLoops() == 0 &&
         (llvm::any_of(body, scales) ||
          (!body.getOps<arith::MulIOp>().empty() && !body.getOps<arith::ShRSIOp>().empty() &&
           !body.getOps<arith::TruncIOp>().empty()));
}

/// "relu", "add", "batch norm", or the body's ops.
std::string bodyWord(linalg::LinalgOp op) {
  Block &body = *op.getBlock();
  if (Operation *yield = body.getTerminator(); yield->getNumOperands() == 1) {
    Value inner;
    Value input;
    if (boundOf(yield->getOperand(0), true, inner) == 0 && isa<BlockArgument>(inner))
      return "relu";
    for (const bool lowerLast : {true, false})
      if (boundOf(yield->getOperand(0), lowerLast, inner) == (lowerLast ? 0 : 6) &&
          boundOf(inner, !lowerLast, input) == (lowerLast ? 6 : 0) && isa<BlockArgument>(input))
        return "relu6";
  }
  SetVector<StringRef> names;
  for (Operation &each : body.without_terminator())
    if (!each.hasTrait<OpTrait::ConstantLike>() && !isa<linalg::IndexOp>(each))
      names.insert(plainName(&each));
  if (names.size() > 1)
    names.remove("cast");
  if (transposesTensor(op))
    return "transpose";
  if (requantizes(op))
    return "requantize";
  if (names.empty())
    return !op.hasSingleReductionLoop() && op.getNumDpsInputs() == 1 &&
                   op.getRank(op.getDpsInputOperand(0)) < op.getNumLoops()
               ? "broadcast"
               : "copy";
  if (op.getNumDpsInputs() == 5 && llvm::equal(names, ArrayRef<StringRef>{"add", "rsqrt", "sub", "mul"}))
    return "batch norm";
  const std::string list =
      llvm::join(names.getArrayRef().take_front(3), ", ") + (names.size() > 3 ? ", …" : "");
  return op.getNumReductionLoops() == 0 ? list : list == "add" ? "sum" : list + " reduction";
}

void describeStructured(Layer &layer, linalg::LinalgOp op) {
  const SmallVector<int64_t> ranges = op.getStaticLoopRanges();
  const auto sizesAt = [&](ArrayRef<unsigned> loops) {
    return sizesWord(llvm::map_range(loops, [&](unsigned loop) { return ranges[loop]; }));
  };
  const bool takesTwo =
      op.getNumDpsInputs() == 2 && op.getNumDpsInits() == 1 && op.getNumReductionLoops() > 0;
  if (takesTwo && linalg::isaContractionOpInterface(op)) {
    layer.kind = "matmul";
    layer.detail = shapeWord(op->getOperand(0).getType()) + " · " + shapeWord(op->getOperand(1).getType());
    return;
  }
  const FailureOr<linalg::ConvolutionDimensions> dims =
      isa<linalg::ConvolutionOpInterface>(*op) || (takesTwo && linalg::isaConvolutionOpInterface(op))
          ? linalg::inferConvolutionDims(op)
          : FailureOr<linalg::ConvolutionDimensions>();
  if (failed(dims)) {
    if (isa<linalg::GenericOp, linalg::MapOp, linalg::ReduceOp>(op))
      layer.kind = bodyWord(op);
    return;
  }
  const bool pools = op.getBlock()->getArgument(1).use_empty();
  Operation *combiner = op.getBlock()->getTerminator()->getOperand(0).getDefiningOp();
  layer.kind = !pools      ? (dims->inputChannel.empty() && !dims->depth.empty() ? "depthwise conv" : "conv")
               : !combiner ? "pool"
               : plainName(combiner) == "add" ? "sum pool"
                                              : plainName(combiner).str() + " pool";
  layer.detail = sizesAt(dims->filterLoop);
  if (llvm::any_of(dims->strides, [](int64_t stride) { return stride != 1; }))
    layer.detail +=
        " /" + (llvm::all_equal(dims->strides) ? sizeWord(dims->strides[0]) : sizesWord(dims->strides));
  if (!dims->inputChannel.empty() && !dims->outputChannel.empty())
    layer.detail += ", " + sizesAt(dims->inputChannel) + "→" + sizesAt(dims->outputChannel);
  else if (!dims->depth.empty())
    layer.detail += ", " + sizesAt(dims->depth);
}

} // namespace

bool transposesTensor(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  if (!structured)
    return op->getName().getStringRef() == "tosa.transpose";
  const SmallVector<AffineMap> maps = structured.getIndexingMapsArray();
  Block &body = *structured.getBlock();
  return maps.size() == 2 && maps[0].isPermutation() && maps[1].isPermutation() && maps[0] != maps[1] &&
         llvm::hasSingleElement(body) && body.getTerminator()->getOperand(0) == body.getArgument(0);
}

std::string resultLabelOf(Operation *op, const SourceMap &source) {
  const std::string result = op->getNumResults() > 0 ? source.nameOf(op->getResult(0)) : "";
  return result.size() > 1 && !llvm::isDigit(result[1]) ? StringRef(result).split('#').first.str() : "";
}

void describeLayer(Layer &layer, ArrayRef<Operation *> ops, const SourceMap &source) {
  Operation *op = ops.front();
  layer.op = source.spellingOf(op);
  layer.label = source.labelOf(op);
  if (readLayerMark(op, layer))
    return;
  if (ops.size() > 1 || isa<FunctionOpInterface>(op)) {
    layer.kind = "scalar ops";
    layer.detail = ops.size() > 1 ? counted(std::ssize(ops), "op") : "";
    return;
  }
  if (layer.label.empty())
    layer.label = resultLabelOf(op, source);
  layer.kind = isa<LoopLikeOpInterface>(op) ? "loop" : StringRef(layer.op).rsplit('.').second;
  layer.shapes = shapesOf(op);
  if (auto structured = dyn_cast<linalg::LinalgOp>(op); structured && structured.getShapesToLoopsMap())
    describeStructured(layer, structured);
  else if (auto call = dyn_cast<CallOpInterface>(op))
    if (auto callee = dyn_cast_if_present<SymbolRefAttr>(call.getCallableForCallee()))
      layer.detail = debugString(callee);
}

} // namespace loupe::analysis
