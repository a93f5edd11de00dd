// A convolution becomes a filter transform, an input transform, a batched matmul and an output transform.
// This file decides where that applies and with which plan, and words the outcome.
#include "passes/Registry.h"
#include "passes/emit/Aliasing.h"
#include "passes/groups/Group.h"
#include "passes/nest/Map.h"
#include "passes/products/Product.h"
#include "passes/winograd/FoldedFilter.h"

#include <llvm/ADT/TypeSwitch.h>
#include <llvm/Support/FormatVariadic.h>

using namespace mlir;

namespace loupe::passes {
namespace winograd {
namespace {

constexpr const char *multiplications = "multiplications";
constexpr std::array allFmrs = {Fmr::F_2_3, Fmr::F_4_3, Fmr::F_2_5};

Form formOf(const Settings &settings) { return {settings.flag("decompose"), settings.number("tile")}; }

Type elementOf(Operation *op) { return getElementTypeOrSelf(op->getOperands().back()); }

/// All arithmetic is done in the output's type.
Refusal refuseTypes(Operation *op, const Settings &settings) {
  const Type element = elementOf(op);
  for (Type type : op->getOperandTypes()) {
    const auto shaped = dyn_cast<ShapedType>(type);
    if (!shaped || !shaped.hasRank())
      return "it needs operands with a rank";
    const Type own = shaped.getElementType();
    if (!isa<FloatType>(own) || !isa<FloatType>(element))
      return llvm::formatv("Winograd needs floats, not {0}", isa<FloatType>(own) ? element : own);
    if (own != element && own.getIntOrFloatBitWidth() >= element.getIntOrFloatBitWidth())
      return llvm::formatv("it rounds its {0} operands to {1}", own, element);
    if (const auto tensor = dyn_cast<RankedTensorType>(type); tensor && tensor.getEncoding())
      return "it needs dense tensors with no encoding";
    if (isa<TensorType>(type) != isTensor(op->getOperand(0)))
      return "it mixes tensors and memrefs";
  }
  if (element.isF16() && !settings.flag("allow-f16"))
    return "in f16, Winograd's error is several percent of the largest result; allow-f16=true accepts that";
  if (element.isBF16())
    return "in bf16, Winograd's error reaches a quarter of the largest result";
  if (!element.isF16() && !element.isF32() && !element.isF64())
    return llvm::formatv("Winograd needs f16, f32 or f64, not {0}", element);
  return std::nullopt;
}

std::string formPhrase(Form form) {
  return (form.decomposed ? "loops" : "linalg.winograd ops") +
         (form.tile > 0 ? ", tiled by " + std::to_string(form.tile) : "");
}

// A `linalg.winograd_*` op that the user wrote.

std::optional<StageOp> stageOpOf(Operation *op) {
  const auto view = [](Stage stage) {
    return [stage](auto typed) {
      const bool isOutput = stage == Stage::Output;
      const Array pixels{typed->getOperand(isOutput), mlirPixelLayout(stage)};
      const Array points{typed->getOperand(!isOutput), mlirPointLayout(stage)};
      const Algorithm algorithm{typed.getFmr(), {points.size(PointRow) != 1, points.size(PointColumn) != 1}};
      return StageOp{stage,         algorithm, isOutput ? points : pixels, isOutput ? pixels : points,
                     Scaling::Mlir, isOutput};
    };
  };
  return llvm::TypeSwitch<Operation *, std::optional<StageOp>>(op)
      .Case<linalg::WinogradFilterTransformOp>(view(Stage::Filter))
      .Case<linalg::WinogradInputTransformOp>(view(Stage::Input))
      .Case<linalg::WinogradOutputTransformOp>(view(Stage::Output))
      .Default([](Operation *) { return std::nullopt; });
}

/// MLIR's verifiers let some impossible shapes through.
bool shapesAgree(const StageOp &op) {
  const Array &pixels = op.pixels();
  const Array &points = op.points();
  const auto axisAgrees = [&](Axis axis) {
    const int64_t size = pixels.size(pixelDim(axis));
    if (points.size(pointDim(axis)) != op.algorithm.points(axis))
      return false;
    if (op.stage == Stage::Filter)
      return size == op.algorithm.r(axis);
    const int64_t tiles = points.size(tileDim(axis));
    return ShapedType::isDynamic(size) || ShapedType::isDynamic(tiles) ||
           size >= op.algorithm.pixels(op.stage, axis, tiles);
  };
  const auto sharedAgrees = [&](Dim dim) {
    return succeeded(verifyCompatibleDims({pixels.size(dim), points.size(dim)}));
  };
  return llvm::is_contained(op.algorithm.transforms, true) && llvm::all_of(axes, axisAgrees) &&
         sharedAgrees(pixels.layout.front()) && sharedAgrees(pixels.layout.back());
}

Refusal matchStageOp(Operation *op, const StageOp &stageOp, Form form) {
  if (!shapesAgree(stageOp) || op->getResult(0).getType() != stageOp.destination.value.getType())
    return llvm::formatv("its shapes do not fit {0}", stringifyEnum(stageOp.algorithm.fmr));
  if (llvm::is_contained(shapeOf(stageOp.points().value), 0))
    return "it is empty";
  if (!form.decomposed && !isLargerThanTile(stageOp, form.tile))
    return "it is already a Winograd op, and there is nothing to tile; decompose=true turns it into loops";
  return std::nullopt;
}

// A convolution.

/// 2-D, of one group, and with all its dimensions but perhaps the batch.
std::optional<Convolution> convolutionOf(Operation *op) {
  if (!isa<linalg::Conv2DNhwcFhwcOp, linalg::Conv2DNhwcHwcfOp, linalg::Conv2DNchwFchwOp, linalg::GenericOp>(
          op) ||
      products::kindOf(op) != products::Kind::Convolution || op->getNumOperands() != 3)
    return std::nullopt;
  auto structured = cast<linalg::LinalgOp>(op);
  const FailureOr<linalg::ConvolutionDimensions> loops = linalg::inferConvolutionDims(structured);
  if (failed(loops) || loops->batch.size() > 1 || loops->outputImage.size() != 2 ||
      loops->filterLoop.size() != 2 || loops->outputChannel.size() != 1 || loops->inputChannel.size() != 1 ||
      structured.getNumLoops() != 6 + loops->batch.size())
    return std::nullopt;
  SmallVector<Dim> roles(structured.getNumLoops(), Batch);
  roles[loops->outputChannel[0]] = Feature;
  roles[loops->inputChannel[0]] = Channel;
  Convolution convolution;
  SmallVector<Dim> windows = {Column, Row};
  const std::array arrays = {&convolution.input, &convolution.filter, &convolution.output};
  for (auto [array, operand] : llvm::zip_equal(arrays, op->getOpOperands())) {
    const std::optional<Subscripts> subscripts = subscriptsOf(structured.getMatchingIndexingMap(&operand));
    array->value = operand.get();
    for (const Subscript &terms : subscripts.value_or(Subscripts())) {
      if (terms.size() == 2 && array == arrays.front() && !windows.empty())
        roles[terms[0].loop] = roles[terms[1].loop] = windows.pop_back_val();
      else if (terms.size() != 1 || terms[0].factor != 1)
        return std::nullopt;
      array->layout.push_back(roles[terms[0].loop]);
    }
    if (std::set(array->layout.begin(), array->layout.end()).size() !=
        (array == &convolution.filter ? 4 : 3 + loops->batch.size()))
      return std::nullopt;
  }
  return convolution;
}

template <typename Number> Number directMultiplications(const Convolution &convolution) {
  Number product = 1;
  for (int64_t size : shapeOf(convolution.output.value))
    product *= size;
  return product * convolution.filter.size(Row) * convolution.filter.size(Column) *
         convolution.filter.size(Channel);
}

/// Those that the settings allow and that fit the filter.
SmallVector<WinogradPlan> plansFor(const Convolution &convolution, const Settings &settings) {
  const Form form = formOf(settings);
  const Type element = getElementTypeOrSelf(convolution.output.value);
  const int64_t lanesPerRegister = settings.core->vectorBits / element.getIntOrFloatBitWidth();
  // With all factors in the filter, small weights would fall out of f16's range.
  const Scaling scaling = form.decomposed && !element.isF16() ? Scaling::InFilter : Scaling::Mlir;
  const std::array filterSizes = {convolution.filter.size(Row), convolution.filter.size(Column)};
  const auto allows = [&](StringRef option, StringRef choice) {
    return settings.text(option) == "auto" || settings.text(option) == choice;
  };

  SmallVector<WinogradPlan> plans;
  for (Fmr fmr : allFmrs) {
    const Algorithm algorithm{fmr, {filterSizes[Vertical] != 1, filterSizes[Horizontal] != 1}};
    if (!allows("fmr", stringifyEnum(fmr)) || !llvm::is_contained(algorithm.transforms, true) ||
        filterSizes != std::array{algorithm.r(Vertical), algorithm.r(Horizontal)})
      continue;
    if (!form.decomposed || allows("lanes", "channels"))
      plans.push_back({algorithm, Lanes::Channels, form, lanesPerRegister, scaling, settings.core});
    if (form.decomposed && allows("lanes", "tiles"))
      plans.push_back({algorithm, Lanes::Tiles, form, lanesPerRegister, scaling, settings.core});
  }
  return plans;
}

Refusal matchConvolution(Operation *op, const Convolution &convolution, const Settings &settings,
                         Memo &memo) {
  const linalg::ConvolutionDimensions loops = *linalg::inferConvolutionDims(cast<linalg::LinalgOp>(op));
  for (const auto &[steps, name] : {std::pair(loops.strides, "stride"), {loops.dilations, "dilation"}})
    if (llvm::any_of(steps, [](int64_t step) { return step != 1; }))
      return llvm::formatv("Winograd needs {0} 1", name);
  for (auto [operand, role] : llvm::zip(op->getOperands(), std::array{"input", "filter", "output"}))
    if (ShapedType::isDynamicShape(shapeOf(operand)))
      return llvm::formatv("Winograd needs static shapes, but the {0} is {1}", role, operand.getType());

  if (plansFor(convolution, settings).empty()) {
    const std::optional<Fmr> fmr = linalg::symbolizeWinogradConv2DFmr(settings.text("fmr"));
    const std::string need = fmr ? llvm::formatv("{0} needs a {1}×{1}, 1×{1} or {1}×1", stringifyEnum(*fmr),
                                                 getFmrFromWinogradConv2DFmr(*fmr).second)
                                       .str()
                                 : "Winograd needs a 3×3, 5×5, 1×3, 3×1, 1×5 or 5×1";
    return llvm::formatv("{0} filter, not {1}×{2}", need, convolution.filter.size(Row),
                         convolution.filter.size(Column));
  }
  if (directMultiplications<double>(convolution) == 0)
    return "it is empty";
  llvm::Expected<LoopNest> product = products::readProduct(op);
  if (!product)
    return llvm::toString(product.takeError());
  for (const Input &factor : product->inputs)
    if (!llvm::all_of(factor.conversions, [](Conversion it) { return isa<arith::ExtFOp>(it.op); }))
      return "its body is not a plain sum of products";
  for (Axis axis : axes) {
    const Dim dim = pixelDim(axis);
    if (convolution.input.size(dim) < convolution.output.size(dim) + convolution.filter.size(dim) - 1)
      return "its input is too small for its output";
  }
  return refuseAliasing(op, memo);
}

Outcome describe(const Convolution &convolution, const WinogradPlan &plan, bool isFolded) {
  const Work work = workOf(convolution, plan, isFolded);
  const auto before = directMultiplications<int64_t>(convolution);
  const int64_t after = work.matmulMultiplications + work.transformMultiplications;
  const Algorithm &algorithm = plan.algorithm;
  Outcome outcome{.metrics = {{multiplications, {before, after}}}};
  outcome.sentences.push_back(llvm::formatv(
      "Winograd {0} gets each {1}×{2} tile of the output from {3} products per channel instead of {4}.",
      stringifyEnum(algorithm.fmr), algorithm.m(Vertical), algorithm.m(Horizontal),
      algorithm.points(Vertical) * algorithm.points(Horizontal),
      algorithm.m(Vertical) * algorithm.m(Horizontal) * algorithm.r(Vertical) * algorithm.r(Horizontal)));
  outcome.sentences.push_back(llvm::formatv(
      "The filter, input and output transforms are {0}, around a batched matmul{1}.", formPhrase(plan.form),
      !plan.form.decomposed           ? ""
      : plan.lanes == Lanes::Channels ? " on vectors of channels"
                                      : " on vectors of tiles"));
  if (after >= before)
    outcome.sentences.emplace_back(
        "Winograd does not help here: with so few channels or pixels, it saves no multiplications.");
  if (!plan.form.decomposed)
    outcome.sentences.emplace_back("MLIR can bufferize linalg.winograd ops only once they are decomposed.");

  return outcome;
}

Refusal matchSite(Operation *op, const Settings &settings, Memo &memo) {
  if (Refusal refusal = refuseTypes(op, settings))
    return refusal;
  if (const std::optional<StageOp> stageOp = stageOpOf(op))
    return matchStageOp(op, *stageOp, formOf(settings));
  return matchConvolution(op, *convolutionOf(op), settings, memo);
}

std::vector<StepOptions> candidatesFor(Operation *op, const Settings &settings) {
  const std::optional<Convolution> convolution = convolutionOf(op);
  Memo memo;
  if (!convolution || matchSite(op, settings, memo))
    return {{}};
  std::vector<StepOptions> candidates;
  for (const WinogradPlan &plan : plansFor(*convolution, settings))
    candidates.push_back({{"fmr", stringifyEnum(plan.algorithm.fmr).str()},
                          {"lanes", plan.lanes == Lanes::Channels ? "channels" : "tiles"}});
  return candidates;
}

WinogradPlan planByRule(const Convolution &convolution, const Settings &settings) {
  return std::ranges::min(plansFor(convolution, settings), {},
                          [&](const WinogradPlan &it) { return workOf(convolution, it).time; });
}

Refusal adviseOnSite(Operation *op, const Settings &settings) {
  if (const std::optional<Convolution> convolution = convolutionOf(op))
    if (const Work work = workOf(*convolution, planByRule(*convolution, settings));
        1.5 * work.time > work.directTime)
      return "with these channels and pixels, Winograd is not expected to beat a direct convolution";
  return std::nullopt;
}

Value rewriteConvolution(StageEmitter &emitter, Convolution convolution, const Settings &settings,
                         Outcome &outcome) {
  const WinogradPlan plan = planByRule(convolution, settings);
  const WeightFolder weights(settings);
  std::optional<llvm::Expected<TypedAttr>> folded;
  if (weights.isAsked())
    folded.emplace(foldFilter(convolution, plan, weights));
  outcome = describe(convolution, plan, folded && *folded);
  Value filterPoints;
  if (folded && *folded) {
    emitter.beginStage("filter transform");
    filterPoints = emitter.constant(**folded);
    outcome.sentences.emplace_back("The filter is transformed once, into a new resource.");
  } else if (folded) {
    outcome.sentences.push_back("The filter is transformed at run time, as " +
                                llvm::toString(folded->takeError()) + ".");
  }

  const bool lacksBatch = !llvm::is_contained(convolution.output.layout, Batch);
  const SmallVector<ReassociationIndices> groups = {{0, 1}, {2}, {3}};
  if (lacksBatch)
    for (Array *array : {&convolution.input, &convolution.output}) {
      const ArrayRef<int64_t> shape = shapeOf(array->value);
      array->value = emitter.expand(array->value, groups, {1, shape[0], shape[1], shape[2]});
      array->layout.insert(array->layout.begin(), Batch);
    }
  const Value result = emitConvolution(emitter, convolution, plan, filterPoints, weights);
  return lacksBatch && isTensor(result) ? emitter.collapse(result, groups) : result;
}

Outcome rewriteGroup(RewriterBase &rewriter, Operation *op, const Settings &settings) {
  Convolution convolution = *convolutionOf(op);
  Group group(op, llvm::cantFail(products::readProduct(op)), {.splitsLoops = false});
  for (const auto &[dim, terms] : llvm::zip_equal(convolution.output.layout, group.nest.output.subscripts))
    convolution.loops[dim] = terms.front().loop;
  if (settings.flag("fuse") && settings.flag("decompose") &&
      llvm::is_contained(convolution.output.layout, Batch)) {
    group.foldPadding();
    group.foldUsers();
  }
  if (group.nest.inputs.front().array == convolution.input.value)
    convolution.padding = group.nest.inputs.front().padding;
  if (group.hasUsers())
    group.foldStart();
  StageEmitter emitter(group.begin(rewriter, op), elementOf(op));
  if (group.hasUsers()) {
    group.chooseDestination(emitter);
    hoistInvariants(emitter, group.nest, *settings.core);
    convolution.fused = group.nest;
  }
  Outcome outcome;
  const std::string end = group.finish(emitter, rewriteConvolution(emitter, convolution, settings, outcome));
  outcome.sentences[1].replace(outcome.sentences[1].size() - 1, 1, end);
  return outcome;
}

llvm::Expected<Outcome> rewriteSite(RewriterBase &rewriter, Operation *op, const Settings &settings, Memo &) {
  const std::optional<StageOp> stageOp = stageOpOf(op);
  if (!stageOp)
    return rewriteGroup(rewriter, op, settings);
  StageEmitter emitter({rewriter, op}, elementOf(op));
  emitter.finish(carriedFor(emitStage(emitter, *stageOp, formOf(settings))));
  return Outcome{
      .sentences = {llvm::formatv("This Winograd {0} transform became {1}.",
                                  stringifyEnum(stageOp->algorithm.fmr), formPhrase(formOf(settings)))},
      .hasBaselines = false};
}

} // namespace
} // namespace winograd

Transform winogradTransform() {
  return {.name = "winograd",
          .title = "Apply Winograd convolution",
          .description =
              "Rewrites a float convolution with a 3×3 or 5×5 filter so that it needs fewer multiplications.",
          .options = {{"fmr",
                       "F(m, r): m outputs at a time for an r-tap filter. auto takes the fastest.",
                       "auto",
                       {"auto", "F_2_3", "F_4_3", "F_2_5"},
                       /*isVariant=*/true},
                      {"decompose",
                       "Give loops, rather than linalg.winograd ops and a linalg.batch_matmul.",
                       "true",
                       {"true", "false"}},
                      {"tile", "Tile the three transforms by this many tiles, images and channels. 0 is off.",
                       "0"},
                      {"lanes",
                       "What the loops run over innermost, and so what vectors hold.",
                       "auto",
                       {"auto", "channels", "tiles"}},
                      {"allow-f16",
                       "Accept an error of up to 5% of the largest result in f16.",
                       "false",
                       {"true", "false"}},
                      foldWeightsOption(),
                      fuseOption()},
          .baselines = {{.name = "direct",
                         .description =
                             "Direct is the convolution as register-blocked vector code, without Winograd.",
                         .transform = "convolution"}},
          .metrics = {winograd::multiplications},
          .contract = FloatContract::Approximates,
          .isSite = [](Operation *op) { return winograd::convolutionOf(op) || winograd::stageOpOf(op); },
          .match = winograd::matchSite,
          .apply = winograd::rewriteSite,
          .candidates = winograd::candidatesFor,
          .advise = winograd::adviseOnSite,
          .tosaOps = {"tosa.conv2d"},
          .estimatesAuto = true};
}

} // namespace loupe::passes
