#include "analysis/check/instrument/SeededWeights.h"

#include "analysis/check/inputs/Random.h"
#include "analysis/check/inputs/Signature.h"
#include "support/Limits.h"

#include <llvm/Support/xxhash.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/IR/DialectResourceBlobManager.h>

using namespace mlir;

namespace loupe::analysis::check {
namespace {

/// Null for a type that the check can't draw. A network's values must neither die out nor explode, and a
/// vector may be a variance. Integers may be indices, unless they are bytes or factors.
DenseElementsAttr seededValues(StringRef name, ShapedType type, bool isFactor = false) {
  const std::optional<Element> element = elementOf(type.getElementType());
  const int64_t count = elementCount(type.getShape());
  if (!element || element->bits != element->bytes() * 8 || count * element->bytes() > limits::checkedBytes)
    return {};
  const Sizes sizes = llvm::filter_to_vector(type.getShape(), [](int64_t size) { return size > 1; });
  const double terms = sizes.size() < 2 ? 0
                                        : static_cast<double>(count) /
                                              static_cast<double>(std::max(sizes.front(), sizes.back()));
  Random random(llvm::xxh3_64bits(name) + count);
  Array values{*element};
  for (int64_t index = 0; index < count * element->parts; ++index)
    if (!element->isFloat())
      values.appendBits(element->bits == 8 || isFactor ? random.between(-8, 8) : random.between(0, 3));
    else
      values.appendFloat(terms == 0 ? random.size()
                                    : random.eitherSign(3 * random.size() / std::sqrt(terms)));
  return DenseElementsAttr::getFromRawBuffer(RankedTensorType::get(type.getShape(), type.getElementType()),
                                             ArrayRef(values.bytes.data(), values.bytes.size()));
}

/// Whether it is only ever a factor of convolutions and matmuls.
bool isOnlyWeights(Value value) {
  return !value.use_empty() && llvm::all_of(value.getUses(), [](OpOperand &use) {
    Operation *user = use.getOwner();
    if (isa<linalg::TransposeOp, tensor::ExpandShapeOp, tensor::CollapseShapeOp, tensor::CastOp>(user))
      return use.getOperandNumber() == 0 && isOnlyWeights(user->getResult(0));
    auto op = dyn_cast<linalg::LinalgOp>(user);
    return op && op.isDpsInput(&use) && op.payloadUsesValueFromOperand(&use) &&
           (linalg::isaContractionOpInterface(op) || linalg::isaConvolutionOpInterface(op));
  });
}

/// The constants of a side that are one number all over, by that number.
struct UniformConstants {
  explicit UniformConstants(ModuleOp module) {
    module.walk([&](arith::ConstantOp op) {
      const auto splat = dyn_cast<SplatElementsAttr>(op.getValue());
      if (!op->use_empty())
        byNumber[splat ? splat.getSplatValue<Attribute>() : op.getValue()].insert(op.getValue());
      if (splat && (!isa<RankedTensorType>(splat.getType()) || !isOnlyWeights(op)))
        notWeights.insert(splat);
    });
  }

  DenseMap<Attribute, DenseSet<Attribute>> byNumber;
  DenseSet<Attribute> notWeights;
};

/// Only where the changed side has made no other constant of that number: it may have folded the splat away.
DenseSet<Attribute> splatWeights(ModuleOp original, ModuleOp changed) {
  const UniformConstants before(original), after(changed);
  DenseSet<Attribute> weights;
  for (const auto &[number, constants] : before.byNumber)
    if (const auto zero = dyn_cast<TypedAttr>(number);
        zero && after.byNumber.lookup(number) == constants &&
        number != Builder(original).getZeroAttr(zero.getType()))
      for (const Attribute constant : constants)
        if (auto splat = dyn_cast<SplatElementsAttr>(constant);
            splat && splat.size() > 1 && !before.notWeights.contains(splat))
          weights.insert(splat);
  return weights;
}

} // namespace

std::vector<Caveat> giveWeightsValues(ModuleOp original, ModuleOp changed) {
  const DenseSet<Attribute> splats = splatWeights(original, changed);
  bool metMissing = false;
  DenseMap<Attribute, DenseElementsAttr> made;
  const auto valuesFor = [&](Operation *op, ElementsAttr elements, StringRef name) {
    DenseElementsAttr &values = made[elements];
    const bool isFactor = op->getNumResults() == 1 && isOnlyWeights(op->getResult(0));
    return values ? values : values = seededValues(name, elements.getShapedType(), isFactor);
  };
  for (ModuleOp module : {original, changed})
    module.walk([&](Operation *op) {
      if (auto global = dyn_cast<memref::GlobalOp>(op); global && global.isExternal())
        if (const DenseElementsAttr values = seededValues(global.getName(), global.getType())) {
          global.setInitialValueAttr(values);
          metMissing = true;
        }
      for (const NamedAttribute attribute : op->getAttrDictionary()) {
        DenseElementsAttr values;
        if (auto resource = dyn_cast<DenseResourceElementsAttr>(attribute.getValue());
            resource && !resource.getRawHandle().getBlob())
          metMissing |= bool(values = valuesFor(op, resource, resource.getRawHandle().getKey()));
        else if (isa<arith::ConstantOp>(op) && splats.contains(attribute.getValue()))
          values = valuesFor(op, cast<ElementsAttr>(attribute.getValue()), "splat");
        if (values)
          op->setAttr(attribute.getName(),
                      values.reshape(cast<ElementsAttr>(attribute.getValue()).getShapedType()));
      }
    });
  std::vector<Caveat> caveats;
  if (metMissing)
    caveats.push_back({Caveat::Kind::SeededWeights});
  if (!splats.empty())
    caveats.push_back({Caveat::Kind::SplatWeights});
  return caveats;
}

} // namespace loupe::analysis::check
