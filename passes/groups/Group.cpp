// Finds the members of a group.
#include "passes/groups/Group.h"

#include "passes/emit/Provenance.h"

#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/Tosa/IR/TosaOps.h>
#include <mlir/Dialect/Utils/IndexingUtils.h>
#include <mlir/IR/Matchers.h>

using namespace mlir;

namespace loupe::passes {
namespace {

/// The epilogue is copied for each vector of a block, so this bounds the size of the kernel.
constexpr size_t mostEpilogueNodes = 128;
constexpr size_t mostMembers = 32;

/// Equal for subscripts that take the same elements.
Subscripts normalized(Subscripts subscripts, ArrayRef<int64_t> extents) {
  for (Subscript &terms : subscripts) {
    llvm::erase_if(terms, [&](Term term) { return extents[term.loop] == 1; });
    std::ranges::sort(terms, std::greater(), &Term::factor);
  }
  return subscripts;
}

bool isKernel(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return structured ? structured.getNumReductionLoops() > 0
                    : isa<LoopLikeOpInterface, tosa::Conv2DOp, tosa::Conv3DOp, tosa::DepthwiseConv2DOp,
                          tosa::MatMulOp, tosa::MaxPool2dOp, tosa::AvgPool2dOp>(op);
}

} // namespace

OptionInfo fuseOption() {
  return {
      "fuse",
      "Also do the work of the pad and transposes before the op, and of the element-wise layers after it.",
      "true",
      {"true", "false"}};
}

bool endsEveryGroup(Value value) {
  Operation *source = value.getDefiningOp();
  if (!source || isa<LoopLikeOpInterface>(source))
    return true;
  if (isRearrangement(source) || isReshape(source) || isa<tensor::PadOp, tosa::PadOp, linalg::FillOp>(source))
    return false;
  return llvm::any_of(value.getUsers(), [&](Operation *user) {
    return user->getBlock() != source->getBlock() || isKernel(user) || isa<tensor::PadOp, tosa::PadOp>(user);
  });
}

Group::Group(Operation *site, LoopNest nest, Rules rules) : nest(std::move(nest)), site(site), rules(rules) {
  if (site->getNumResults() == 1)
    result = site->getResult(0);
  members.insert(site);
}

/// The old loop becomes the inner one.
void Group::splitLoop(unsigned loop, int64_t innerExtent) {
  const unsigned outer = nest.extents.size();
  nest.extents.push_back(nest.extents[loop] / innerExtent);
  nest.extents[loop] = innerExtent;
  SmallVector<View *> views = nest.views();
  for (Computed &it : llvm::make_second_range(computed))
    views.push_back(&it.view);
  for (View *view : views)
    if (const std::optional<unsigned> dim = view->dimOf(loop)) {
      Subscript &terms = view->subscripts[*dim];
      auto *inner = std::ranges::find(terms, loop, &Term::loop);
      terms.insert(inner, {outer, inner->factor * innerExtent});
    }
}

/// Makes `view`, which must be one of the group's own, take the same elements from the same data in another
/// shape. That needs each loop to stay within one dimension.
bool Group::reshape(View &view, Value reshaped) {
  const ArrayRef<int64_t> shape = shapeOf(reshaped);
  if (shape == ArrayRef(view.shape)) {
    view.array = reshaped;
    return true;
  }
  const SmallVector<int64_t> strides = computeStrides(shape);
  Subscripts subscripts(shape.size());
  SmallVector<int64_t> reached(shape.size());
  for (const Term term : view.linearized()) {
    const int64_t extent = nest.extents[term.loop];
    if (extent == 1)
      continue;
    const size_t dim =
        llvm::partition_point(strides, [&](int64_t it) { return it > term.factor; }) - strides.begin();
    if (dim == shape.size() || term.factor % strides[dim] != 0)
      return false;
    const int64_t factor = term.factor / strides[dim], room = shape[dim] / factor;
    if (factor * (extent - 1) >= shape[dim]) {
      if (!rules.splitsLoops || shape[dim] % factor != 0 || room < 2 || extent % room != 0)
        return false;
      splitLoop(term.loop, room);
      return reshape(view, reshaped);
    }
    subscripts[dim].push_back({term.loop, factor});
    reached[dim] += factor * (extent - 1);
    if (reached[dim] >= shape[dim])
      return false;
  }
  view = {reshaped, subscripts};
  return true;
}

void Group::lookThroughTransposes(View &view) {
  for (;;) {
    const Value source = beforeReshapes(view.array);
    Operation *op = source.getDefiningOp();
    const std::optional<Elementwise> layer = op && isRearrangement(op) ? Elementwise::read(op) : std::nullopt;
    if (!layer || !layer->moved() || !reshape(view, source))
      return;
    view = {layer->moved()->value, layer->moved()->at(view.subscripts)};
  }
}

/// An array of one value need not be read.
void Group::simplifyLeaves(Expression &expression) {
  for (Expression::Node &node : expression.nodes) {
    if (!node.view)
      continue;
    lookThroughTransposes(*node.view);
    const Value source = beforeReshapes(node.view->array);
    if (SplatElementsAttr splat; matchPattern(source, m_Constant(&splat)))
      node = Expression(splat.getSplatValue<TypedAttr>()).result();
    else if (auto fill = source.getDefiningOp<linalg::FillOp>(); fill && fill.value().getType() == node.type)
      node = nodeOfScalar(fill.value());
  }
}

void Group::foldTransposesOfInputs() {
  for (View &input : nest.inputs)
    lookThroughTransposes(input);
}

void Group::foldPadding() {
  for (Input &input : nest.inputs) {
    const Value padded = beforeReshapes(input.array);
    Operation *op = padded.getDefiningOp();
    const auto lowered = isa_and_present<tosa::PadOp>(op) ? LoweredTosa::of(op) : nullptr;
    auto pad = dyn_cast_if_present<tensor::PadOp>(lowered ? lowered->last() : op);
    // A pad that others need is made anyway.
    if (!pad || pad.getNofold() || !padded.hasOneUse() || !pad.getSourceType().hasStaticShape() ||
        pad.getSourceType().getNumElements() == 0 || pad.getSourceType().getEncoding() ||
        !pad.getConstantPaddingValue())
      continue;
    const auto low = getConstantIntValues(pad.getMixedLowPad()),
               high = getConstantIntValues(pad.getMixedHighPad());
    Expression::Node value = nodeOfScalar(pad.getConstantPaddingValue());
    if (!low || !high ||
        llvm::any_of(llvm::concat<const int64_t>(*low, *high), [](int64_t it) { return it < 0; }) ||
        (value.scalar && (lowered || pad->isAncestor(value.scalar.getParentBlock()->getParentOp()))) ||
        !reshape(input, padded))
      continue;
    input.padding = {lowered ? lowered->original(pad.getSource()) : pad.getSource(), *low, *high,
                     Expression(value)};
    // The tiles follow one input.
    return;
  }
}

void Group::foldStart() { simplifyLeaves(nest.start); }

void Group::foldProducer() {
  simplifyLeaves(nest.epilogue);
  std::optional<View> &view = nest.epilogue.nodes.front().view;
  if (!view)
    return;
  // Each value on the way must have no other user, and no element may be computed twice.
  Value source = site->getOperand(0);
  while (source != view->array && source.hasOneUse())
    source = source.getDefiningOp()->getOperand(0);
  while (source.hasOneUse() && isReshape(source.getDefiningOp()))
    source = source.getDefiningOp()->getOperand(0);
  const std::optional<Elementwise> layer =
      source.hasOneUse() && source == beforeReshapes(view->array) &&
              source.getParentBlock() == site->getBlock() &&
              llvm::product_of(view->shape) == llvm::product_of(nest.extents)
          ? Elementwise::read(source.getDefiningOp())
          : std::nullopt;
  if (!layer || !reshape(*view, source))
    return;
  Expression body;
  body = body.prunedTo(layer->appendTo(body, [&](const Elementwise::Operand &operand) {
    return isa<ShapedType>(operand.value.getType())
               ? body.append(Expression(View(operand.value, operand.at(view->subscripts))))
               : body.add(nodeOfScalar(operand.value));
  }));
  nest.epilogue = body;
  firstComputing = source.getDefiningOp();
  lowerings.push_back(layer->lowered);
  simplifyLeaves(nest.epilogue);
}

/// Null where a user is in another block.
Operation *Group::firstUser() const {
  Operation *first = nullptr;
  for (const Value value : llvm::make_first_range(computed))
    for (Operation *user : value.getUsers()) {
      if (user->getBlock() != site->getBlock())
        return nullptr;
      if (!members.contains(user) && (!first || user->isBeforeInBlock(first)))
        first = user;
    }
  return first;
}

/// A layer that joins the results of two kernels belongs to the later one.
bool Group::needsLaterKernel(Value value) const {
  SetVector<Operation *> sources;
  const auto add = [&](Value it) {
    if (Operation *op = it.getDefiningOp();
        op && op->getBlock() == site->getBlock() && site->isBeforeInBlock(op))
      sources.insert(op);
  };
  add(value);
  for (size_t index = 0; index < sources.size(); ++index) {
    if (isKernel(sources[index]))
      return true;
    llvm::for_each(sources[index]->getOperands(), add);
  }
  return false;
}

bool Group::addUser(Operation *user) {
  members.insert(user);
  const Value value = user->getNumResults() == 1 ? user->getResult(0) : Value();
  if (isReshape(user)) {
    const Computed source = computed.lookup(user->getOperand(0));
    return reshape((computed[value] = source).view, value);
  }
  const std::optional<Elementwise> layer = Elementwise::read(user);
  if (!layer)
    return false;
  // Each of the group's values must be read once, at the place where the nest computes it.
  std::optional<Subscripts> place;
  for (const Elementwise::Operand &operand : layer->operands) {
    if (!computed.contains(operand.value)) {
      if (needsLaterKernel(operand.value))
        return false;
      continue;
    }
    if (llvm::product_of(shapeOf(operand.value)) != llvm::product_of(shapeOf(value)))
      return false;
    Subscripts own(shapeOf(value).size());
    for (const auto &[index, terms] :
         llvm::zip_equal(operand.map.getResults(), computed[operand.value].view.subscripts))
      if (const auto dim = dyn_cast<AffineDimExpr>(index))
        own[dim.getPosition()] = terms;
      else if (!normalized({terms}, nest.extents).front().empty())
        return false;
    own = normalized(own, nest.extents);
    if (place.value_or(own) != own)
      return false;
    place = own;
  }
  if (!place)
    return false;
  const unsigned node = layer->appendTo(nest.epilogue, [&](const Elementwise::Operand &operand) {
    if (computed.contains(operand.value))
      return computed[operand.value].node;
    return isa<ShapedType>(operand.value.getType())
               ? nest.epilogue.append(Expression(View(operand.value, operand.at(*place))))
               : nest.epilogue.add(nodeOfScalar(operand.value));
  });
  computed[value] = {{value, *place}, node};
  lowerings.push_back(layer->lowered);
  if (!firstComputing && !layer->moved())
    firstComputing = user;
  return nest.epilogue.nodes.size() <= mostEpilogueNodes &&
         (rules.takesLibraryCalls || nest.epilogue.isVectorizable());
}

void Group::foldUsers() {
  if (!result)
    return;
  Group longer = *this;
  longer.computed[result] = {{result, nest.output.subscripts},
                             static_cast<unsigned>(nest.epilogue.nodes.size() - 1)};
  for (Operation *user;
       longer.members.size() < mostMembers && (user = longer.firstUser()) && longer.addUser(user);) {
    const Value last = user->getResult(0);
    const auto isNeededOutside = [&](Value value) {
      return value != last &&
             llvm::any_of(value.getUsers(), [&](Operation *it) { return !longer.members.contains(it); });
    };
    if (isReshape(user) || llvm::any_of(llvm::make_first_range(longer.computed), isNeededOutside))
      continue;
    *this = longer;
    result = last;
    nest.output = computed[last].view;
    nest.epilogue = nest.epilogue.prunedTo(computed[last].node);
  }
  computed.clear();
  simplifyLeaves(nest.epilogue);
}

} // namespace loupe::passes
