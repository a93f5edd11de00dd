#include "passes/emit/Operands.h"

#include <llvm/Support/FormatVariadic.h>
#include <mlir/Dialect/Arith/IR/Arith.h>

using namespace mlir;

namespace loupe::passes {
namespace {

/// Keeps products of sizes and factors far from overflow.
constexpr int64_t largestFactor = int64_t{1} << 24;

bool addTerms(AffineExpr expression, int64_t factor, Subscript &terms) {
  if (const auto loop = dyn_cast<AffineDimExpr>(expression)) {
    terms.push_back({loop.getPosition(), factor});
    return true;
  }
  const auto both = dyn_cast<AffineBinaryOpExpr>(expression);
  if (!both)
    return expression == 0;
  if (both.getKind() == AffineExprKind::Add)
    return addTerms(both.getLHS(), factor, terms) && addTerms(both.getRHS(), factor, terms);
  const auto scale = dyn_cast<AffineConstantExpr>(both.getRHS());
  return both.getKind() == AffineExprKind::Mul && scale && scale.getValue() > 0 &&
         scale.getValue() <= largestFactor / factor &&
         addTerms(both.getLHS(), factor * scale.getValue(), terms);
}

} // namespace

int64_t bitsOf(Type element) { return element.isIndex() ? 64 : element.getIntOrFloatBitWidth(); }

llvm::Error checkElement(Type element) {
  if (element.isIntOrFloat() && element.getIntOrFloatBitWidth() < 8)
    return llvm::createStringError(llvm::formatv(
        "{0} is narrower than a byte: a vector packs such elements and memory does not", element));
  if (isa<IndexType, Float16Type, BFloat16Type, Float32Type, Float64Type>(element) ||
      (element.isSignlessInteger() && llvm::is_contained({8, 16, 32, 64}, bitsOf(element))))
    return llvm::Error::success();
  return llvm::createStringError(llvm::formatv("RVV has no vectors of {0}", element));
}

llvm::Error checkOperand(Type type, bool onTensors) {
  if (!isa<RankedTensorType, MemRefType>(type))
    return llvm::createStringError(llvm::formatv("a rank is needed, and {0} has none", type));
  if (isa<TensorType>(type) != onTensors)
    return llvm::createStringError("it mixes tensors and memrefs");
  if (llvm::is_contained(cast<ShapedType>(type).getShape(), 0))
    return llvm::createStringError(llvm::formatv("{0} is empty, so there is nothing to do", type));
  if (auto tensor = dyn_cast<RankedTensorType>(type); tensor && tensor.getEncoding())
    return llvm::createStringError("a tensor has an encoding, so its layout in memory is unknown");
  if (auto memref = dyn_cast<MemRefType>(type); memref && !memref.isStrided())
    return llvm::createStringError("a memref's layout is not strided");
  return llvm::Error::success();
}

Refusal refuseGaps(ValueRange arrays) {
  for (const Value array : arrays)
    if (auto memref = dyn_cast<MemRefType>(array.getType()); memref && !memref.isLastDimUnitStride())
      return llvm::formatv("the last dimension of {0} may have gaps, so it has no rows to load", memref)
          .str();
  return std::nullopt;
}

bool isPlainCast(Operation *op) {
  return isa<CastOpInterface>(op) && isa<arith::ArithDialect>(op->getDialect()) && op->getNumOperands() == 1;
}

std::optional<Subscripts> subscriptsOf(AffineMap map) {
  Subscripts subscripts;
  llvm::SmallDenseSet<unsigned> loops;
  for (const AffineExpr result : map.getResults())
    if (!addTerms(result, 1, subscripts.emplace_back()) ||
        !llvm::all_of(subscripts.back(), [&](Term term) { return loops.insert(term.loop).second; }))
      return std::nullopt;
  return subscripts;
}

} // namespace loupe::passes
