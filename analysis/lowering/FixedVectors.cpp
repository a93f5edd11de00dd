#include "analysis/lowering/FixedVectors.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/IR/AttrTypeSubElements.h>

using namespace mlir;

namespace loupe::analysis {
namespace {

/// On RISC-V, `vscale` counts these.
constexpr int bitsPerBlock = 64;

SmallVector<int64_t> scaled(ArrayRef<int64_t> sizes, VectorType type, int64_t scale) {
  SmallVector<int64_t> result(sizes);
  for (auto [size, isScalable] : llvm::zip(result, type.getScalableDims()))
    size *= isScalable ? scale : 1;
  return result;
}

/// The ops that hold sizes outside their types.
void fixSizes(RewriterBase &rewriter, Operation *op, int64_t scale) {
  rewriter.setInsertionPoint(op);
  const auto place = [&](uint64_t position, VectorType part) {
    return static_cast<int64_t>(position) * (part.isScalable() ? scale : 1);
  };
  if (isa<vector::VectorScaleOp, LLVM::vscale>(op)) {
    rewriter.replaceOpWithNewOp<arith::ConstantOp>(
        op, rewriter.getIntegerAttr(op->getResult(0).getType(), scale));
  } else if (auto mask = dyn_cast<vector::ConstantMaskOp>(op)) {
    mask.setMaskDimSizes(scaled(mask.getMaskDimSizes(), mask.getVectorType(), scale));
  } else if (auto slice = dyn_cast<vector::ExtractStridedSliceOp>(op);
             slice && slice.getType().isScalable()) {
    slice.setSizesAttr(rewriter.getI64ArrayAttr(
        scaled(slice.getType().getShape().take_front(slice.getSizes().size()), slice.getType(), scale)));
  } else if (auto insert = dyn_cast<vector::ScalableInsertOp>(op)) {
    rewriter.replaceOpWithNewOp<vector::InsertStridedSliceOp>(
        op, insert.getValueToStore(), insert.getDest(),
        ArrayRef{place(insert.getPos(), insert.getSourceVectorType())}, ArrayRef<int64_t>{1});
  } else if (auto extract = dyn_cast<vector::ScalableExtractOp>(op)) {
    const VectorType part = extract.getResultVectorType();
    rewriter.replaceOpWithNewOp<vector::ExtractStridedSliceOp>(
        op, part, extract.getSource(), rewriter.getI64ArrayAttr(place(extract.getPos(), part)),
        rewriter.getI64ArrayAttr(scaled(part.getShape(), part, scale)), rewriter.getI64ArrayAttr(1));
  } else if (auto splat = dyn_cast<LLVM::ShuffleVectorOp>(op);
             splat && cast<VectorType>(splat.getType()).isScalable()) {
    splat.setMask(SmallVector<int32_t>(splat.getMask().size() * scale, splat.getMask().front()));
  }
}

} // namespace

void fixVectorLength(ModuleOp module, int vectorBits) {
  const int64_t scale = vectorBits / bitsPerBlock;
  const auto isScalable = [](Type type) {
    return isa<VectorType>(type) && cast<VectorType>(type).isScalable();
  };
  bool found = false;
  module.getContext()->loadDialect<arith::ArithDialect>();
  IRRewriter rewriter(module.getContext());
  module.walk([&](Operation *op) {
    found |=
        llvm::any_of(op->getResultTypes(), isScalable) || llvm::any_of(op->getOperandTypes(), isScalable);
    fixSizes(rewriter, op, scale);
  });
  if (!found)
    return;
  const auto fixed = [&](VectorType type) {
    return VectorType::get(scaled(type.getShape(), type, scale), type.getElementType());
  };
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](VectorType type) -> Type { return fixed(type); });
  replacer.addReplacement([&](DenseElementsAttr splat) -> Attribute {
    return isScalable(splat.getType()) ? splat.resizeSplat(fixed(cast<VectorType>(splat.getType()))) : splat;
  });
  replacer.recursivelyReplaceElementsIn(module, /*replaceAttrs=*/true, /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

} // namespace loupe::analysis
