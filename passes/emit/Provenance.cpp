#include "passes/emit/Provenance.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/Tosa/IR/TosaOps.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

using namespace mlir;

namespace loupe::passes {

Provenance provenanceOf(Value tensor) {
  for (bool isSlice = false, isOneRow = false;;) {
    const auto type = dyn_cast<RankedTensorType>(tensor.getType());
    if (!type || type.getRank() == 0)
      return {};
    isOneRow |= llvm::all_of(type.getShape().drop_back(), [](int64_t size) { return size == 1; });
    Operation *source = tensor.getDefiningOp();
    if (auto argument = dyn_cast<BlockArgument>(tensor)) {
      auto function = dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
      const bool plain = function && argument.getOwner()->isEntryBlock() &&
                         !function.getArgAttr(argument.getArgNumber(), "bufferization.buffer_layout");
      return {plain ? Storage::OfArgument : Storage::Unknown, isSlice, isOneRow};
    }
    if (isa<tensor::EmptyOp, tensor::PadOp, tensor::ConcatOp, tensor::GenerateOp, tensor::SplatOp,
            bufferization::AllocTensorOp, arith::ConstantOp>(source))
      return {Storage::Packed, isSlice};

    const unsigned number = cast<OpResult>(tensor).getResultNumber();
    if (auto slice = dyn_cast<tensor::ExtractSliceOp>(source)) {
      // Joined with others, a last dimension of one element takes the stride of the one before it.
      if (!slice.hasUnitStride() || slice.getDroppedDims().any() || slice.getType().getShape().back() == 1)
        return {Storage::Gapped};
      isSlice = true;
      tensor = slice.getSource();
    } else if (auto destinations = dyn_cast<DestinationStyleOpInterface>(source)) {
      tensor = destinations.getTiedOpOperand(source->getOpResult(number))->get();
    } else if (auto loop = dyn_cast<scf::ForOp>(source)) {
      tensor = loop.getInitArgs()[number];
    } else if (isa<tensor::CastOp, tensor::ExpandShapeOp, tensor::CollapseShapeOp>(source)) {
      tensor = source->getOperand(0);
    } else {
      return {};
    }
  }
}

bool isReshape(Operation *op) {
  const auto isStatic = [](Value value) {
    const auto type = dyn_cast<RankedTensorType>(value.getType());
    return type && type.hasStaticShape() && !type.getEncoding();
  };
  return isa_and_present<tensor::ExpandShapeOp, tensor::CollapseShapeOp, tosa::ReshapeOp>(op) &&
         isStatic(op->getOperand(0)) && isStatic(op->getResult(0));
}

Value beforeReshapes(Value tensor) {
  while (isReshape(tensor.getDefiningOp()))
    tensor = tensor.getDefiningOp()->getOperand(0);
  return tensor;
}

bool canFlatten(Value array) {
  const auto memref = dyn_cast<MemRefType>(array.getType());
  return memref ? memref.getLayout().isIdentity() : provenanceOf(array).storage != Storage::Gapped;
}

bool isTensorArgument(Value value) {
  while (
      isa_and_nonnull<tensor::ExtractSliceOp, tensor::ExpandShapeOp, tensor::CollapseShapeOp, tensor::CastOp>(
          value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  const auto argument = dyn_cast<BlockArgument>(value);
  return argument && isa<TensorType>(value.getType()) &&
         isa<FunctionOpInterface>(argument.getOwner()->getParentOp());
}

} // namespace loupe::passes
