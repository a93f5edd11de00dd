#include "analysis/compare/Pairing.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>
#include <mlir/Dialect/Linalg/IR/LinalgInterfaces.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/IR/DialectResourceBlobManager.h>

namespace loupe::analysis {
namespace {

/// Each file has its own handles to its resources, so only the bytes tell whether two are the same.
uint64_t hashOfWeights(mlir::DenseResourceElementsAttr weights) {
  const mlir::AsmResourceBlob *blob = weights.getRawHandle().getBlob();
  return llvm::xxh3_64bits(blob ? llvm::toStringRef(blob->getData()) : weights.getRawHandle().getKey());
}

uint64_t hashOfNameAndAttributes(mlir::Operation *op) {
  if (op->hasTrait<mlir::OpTrait::ConstantLike>())
    for (llvm::StringRef name : {"value", "values"})
      if (auto weights = op->getAttrOfType<mlir::DenseResourceElementsAttr>(name))
        return llvm::hash_combine(op->getName(), op->getRawDictionaryAttrs(), hashOfWeights(weights));
  return llvm::hash_combine(op->getName(), op->getRawDictionaryAttrs(), op->hashProperties());
}

} // namespace

WrittenOps::WrittenOps(FunctionText text, bool isBefore) : text(text), isBefore(isBefore) {
  addContents(text.function, noOp);
  indices.reserve(ops.size());
  for (int index = 0; index < size(); ++index)
    indices[ops[index].op] = index;
}

uint64_t WrittenOps::addContents(mlir::Operation *holder, int holderIndex) {
  uint64_t implied = 0;
  for (mlir::Region &region : holder->getRegions()) {
    for (mlir::Operation &op : region.getOps()) {
      if (!source().isWritten(&op)) {
        if (!op.hasTrait<mlir::OpTrait::IsTerminator>())
          implied = llvm::hash_combine(implied, hashOfNameAndAttributes(&op));
        continue;
      }
      const int index = size();
      ops.push_back({.op = &op,
                     .origin = source().originOf(&op),
                     .parent = holderIndex,
                     .constant = op.getNumResults() == 1 && isConstant(op.getResult(0)),
                     .transpose = mlir::isa<mlir::vector::TransposeOp>(op)});
      const uint64_t body = addContents(&op, index);
      ops[index].contentHash = llvm::hash_combine(hashOfNameAndAttributes(&op), body);
      ops[index].end = size();
    }
  }
  return implied;
}

bool isConstant(mlir::Value value) {
  mlir::Operation *definer = value.getDefiningOp();
  return definer && definer->getNumOperands() == 0 && definer->getNumResults() == 1 &&
         definer->hasTrait<mlir::OpTrait::ConstantLike>();
}

bool hasElementBody(mlir::Operation *op) {
  return op->getNumRegions() == 1 &&
         mlir::isa<mlir::linalg::LinalgOp, mlir::tensor::PadOp, mlir::tensor::GenerateOp>(op);
}

} // namespace loupe::analysis
