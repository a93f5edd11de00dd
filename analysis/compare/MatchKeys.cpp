#include "analysis/compare/MatchKeys.h"

#include <mlir/Dialect/Vector/IR/VectorOps.h>

namespace loupe::analysis {
namespace {

using mlir::Operation;
using mlir::Value;

/// Equal for types whose shapes are permutations of each other.
uint64_t hashIgnoringOrder(mlir::TypeRange types) {
  uint64_t hash = 0;
  for (mlir::Type type : types) {
    auto shaped = mlir::dyn_cast<mlir::ShapedType>(type);
    if (!shaped || !shaped.hasRank()) {
      hash = llvm::hash_combine(hash, type);
      continue;
    }
    hash = llvm::hash_combine(hash, type.getTypeID(), shaped.getElementType());
    for (int64_t size : shaped.getShape())
      hash += llvm::hash_value(size);
  }
  return hash;
}

/// Equal for attributes whose lists, such as offsets and sizes, are permutations of each other.
uint64_t hashIgnoringOrder(mlir::DictionaryAttr attributes) {
  uint64_t hash = 0;
  for (mlir::NamedAttribute attribute : attributes) {
    hash = llvm::hash_combine(hash, attribute.getName());
    if (auto list = mlir::dyn_cast<mlir::ArrayAttr>(attribute.getValue()))
      for (mlir::Attribute element : list)
        hash += hash_value(element);
    else if (auto numbers = mlir::dyn_cast<mlir::DenseI64ArrayAttr>(attribute.getValue()))
      for (int64_t number : numbers.asArrayRef())
        hash += llvm::hash_value(number);
    else
      hash += hash_value(attribute.getValue());
  }
  return hash;
}

} // namespace

uint64_t signatureOf(const WrittenOp &op) {
  return llvm::hash_combine(op.contentHash, mlir::TypeRange(op.op->getResultTypes()));
}

Value throughTransposes(Value value) {
  // Bounded, since in a graph region a transpose may use its own result.
  for (int depth = 0; depth < 16; ++depth)
    if (auto transpose = value.getDefiningOp<mlir::vector::TransposeOp>())
      value = transpose.getVector();
    else
      break;
  return value;
}

std::optional<int> beforeIndexOf(const WrittenOps &side, int index) {
  if (side.isBefore || index == noOp)
    return index;
  return side[index].partner == noOp ? std::nullopt : std::optional(side[index].partner);
}

MatchKey regionKey(const WrittenOps &side, int index) {
  const std::optional<int> parent = beforeIndexOf(side, side[index].parent);
  if (!parent)
    return std::nullopt;
  return llvm::hash_combine(*parent, side[index].op->getParentRegion()->getRegionNumber());
}

MatchKey valueKey(const WrittenOps &side, Value value) {
  if (auto argument = mlir::dyn_cast<mlir::BlockArgument>(value)) {
    mlir::Block *block = argument.getOwner();
    const std::optional<int> owner = beforeIndexOf(side, side.indexOf(block->getParentOp()));
    if (!owner)
      return std::nullopt;
    return llvm::hash_combine(*owner, block->getParent()->getRegionNumber(), block->isEntryBlock(),
                              argument.getArgNumber());
  }
  const int definer = side.definerOf(value);
  if (definer != noOp && side[definer].constant)
    return signatureOf(side[definer]);
  const std::optional<int> known = beforeIndexOf(side, definer);
  if (!known)
    return std::nullopt;
  return llvm::hash_combine(*known, mlir::cast<mlir::OpResult>(value).getResultNumber());
}

MatchKey operandsKey(const WrittenOps &side, int index, Likeness likeness, bool byOrigin) {
  const WrittenOp &written = side[index];
  Operation *op = written.op;
  if (byOrigin && !written.origin)
    return std::nullopt;
  MatchKey key = llvm::hash_combine(op->getName(), byOrigin ? written.origin : std::nullopt);
  const auto mix = [&](MatchKey part) {
    key = key && part ? MatchKey(llvm::hash_combine(*key, *part)) : std::nullopt;
  };
  bool hasRealOperand = false;
  for (Value operand : op->getOperands()) {
    const bool constant = isConstant(operand);
    if (likeness == Likeness::SameFirstOperand && (constant || hasRealOperand))
      continue;
    hasRealOperand |= !constant;
    mix(valueKey(side, likeness == Likeness::Identical ? operand : throughTransposes(operand)));
  }
  if (!key)
    return key;
  if (likeness == Likeness::Identical) {
    mix(signatureOf(written));
    mix(regionKey(side, index));
  } else if (written.constant || (!hasRealOperand && likeness != Likeness::Permuted)) {
    return std::nullopt;
  } else if (likeness == Likeness::Permuted) {
    mix(hashIgnoringOrder(op->getResultTypes()));
    mix(hashIgnoringOrder(op->getAttrDictionary()));
  }
  return key;
}

MatchKey keyOfChosenName(const WrittenOps &side, int index) {
  Operation *op = side[index].op;
  if (op->getNumResults() == 0 || side[index].constant)
    return std::nullopt;
  const std::string name = side.source().nameOf(op->getResult(0));
  const llvm::StringRef stem = llvm::StringRef(name).split('#').first.rtrim("0123456789");
  if (stem.size() < 2 || stem.ends_with("_"))
    return std::nullopt;
  return llvm::hash_combine(name, signatureOf(side[index]));
}

MatchKey keyOfNeighbourhood(const WrittenOps &side, int index) {
  uint64_t key = signatureOf(side[index]);
  // Repeated ops in a row all have the same neighbourhood, and would pair off by one.
  if (index > 0 && signatureOf(side[index - 1]) == key)
    return std::nullopt;
  for (Value operand : side[index].op->getOperands())
    if (const int definer = side.definerOf(operand); definer != noOp)
      key = llvm::hash_combine(key, side[definer].contentHash, side[definer].constant ? 0 : index - definer);
  return key;
}

} // namespace loupe::analysis
