#include "engine/check/ElidedWeights.h"

#include "analysis/lowering/Extract.h"

#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/DialectResourceBlobManager.h>

namespace loupe::engine {
namespace {

using namespace mlir;

struct ElidedWeight {
  Operation *op;
  NamedAttribute attribute;
  /// Of its value or its global.
  std::string name;
};

/// By their type, in the order of the text.
llvm::MapVector<Type, std::vector<ElidedWeight>> elidedWeightsOf(const FunctionVersion &version) {
  llvm::MapVector<Type, std::vector<ElidedWeight>> weights;
  // A search of the text is much quicker than a walk.
  if (!StringRef(version.document->text()).contains("__elided__"))
    return weights;
  for (Operation *symbol : analysis::symbolsUsedBy({version.function->op}))
    symbol->walk([&](Operation *op) {
      for (const NamedAttribute attribute : op->getAttrDictionary())
        if (const auto resource = dyn_cast<DenseResourceElementsAttr>(attribute.getValue());
            resource && !resource.getRawHandle().getBlob() &&
            resource.getRawHandle().getKey().starts_with("__elided__"))
          weights[resource.getType()].push_back(
              {op, attribute,
               SymbolTable::getSymbolName(symbol).str() +
                   (op->getNumResults() ? version.document->nameOf(op->getResult(0)) : "")});
    });
  return weights;
}

/// The context keeps each name for good, so they are used again.
Attribute weightNumbered(size_t number, Type type) {
  auto &manager = DenseResourceElementsHandle::getManagerInterface(type.getContext());
  const std::string key = "elided_weight_" + std::to_string(number);
  auto *known = manager.getBlobManager().lookup(key);
  return DenseResourceElementsAttr::get(
      cast<ShapedType>(type),
      known ? DenseResourceElementsHandle(known, type.getContext()->getLoadedDialect<BuiltinDialect>())
            : manager.insert(key));
}

} // namespace

ElidedWeightNames::ElidedWeightNames(const FunctionVersion &before, const FunctionVersion &after,
                                     bool mayMerge) {
  auto others = elidedWeightsOf(after);
  size_t first = 0;
  for (const auto &[type, weights] : elidedWeightsOf(before)) {
    const std::vector<ElidedWeight> &twins = others[type];
    if (mayMerge && twins.size() != weights.size()) {
      merged += twins.empty() ? 0 : std::max<int64_t>(std::ssize(weights) - std::ssize(twins), 0);
      continue;
    }
    const auto placeOf = [&](const ElidedWeight &it) {
      return std::ranges::find(weights, it.name, &ElidedWeight::name);
    };
    // A printer numbers values anew, so names count only if all of them are still there.
    const bool keepsNames =
        llvm::all_of(twins, [&](const ElidedWeight &it) { return placeOf(it) != weights.end(); });
    for (const std::vector<ElidedWeight> *side : {&weights, &twins})
      for (const auto &[index, weight] : llvm::enumerate(*side)) {
        written.emplace_back(weight.op, weight.attribute);
        const size_t place = side == &twins && keepsNames ? placeOf(weight) - weights.begin() : index;
        named.push_back({weight.op, {weight.attribute.getName(), weightNumbered(first + place, type)}});
      }
    first += std::max(weights.size(), twins.size());
  }
}

void ElidedWeightNames::setAll(const Attributes &attributes) {
  for (const auto &[op, attribute] : attributes)
    op->setAttr(attribute.getName(), attribute.getValue());
}

} // namespace loupe::engine
