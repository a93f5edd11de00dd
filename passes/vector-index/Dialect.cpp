#include "passes/vector-index/Dialect.h"

#include "passes/expand-index/Lanes.h"
#include "passes/vector-index/VectorIndex.h"

#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/Interfaces/ViewLikeInterface.h>

#include "passes/vector-index/dialect-defs.inc"
#define GET_OP_CLASSES
#include "passes/vector-index/op-defs.inc"

using namespace mlir;

namespace loupe::vector_index {
namespace {

using Operands = SmallVector<OpAsmParser::UnresolvedOperand>;

/// `(4, %n) {attributes}`
ParseResult parseBasis(OpAsmParser &parser, OperationState &state, Operands &dynamic,
                       DenseI64ArrayAttr &basis) {
  return failure(parseDynamicIndexList(parser, dynamic, basis, nullptr, AsmParser::Delimiter::Paren) ||
                 parser.parseOptionalAttrDict(state.attributes));
}

void printBasisAndTypes(OpAsmPrinter &printer, auto op) {
  printDynamicIndexList(printer, op, op.getDynamicBasis(), op.getStaticBasis(), TypeRange(),
                        AsmParser::Delimiter::Paren);
  printer.printOptionalAttrDict(op->getDiscardableAttrDictionary().getValue());
  printer << " : " << op->getResultTypes();
}

LogicalResult verifySameType(function_ref<InFlightDiagnostic()> emitError, Type shared, TypeRange types) {
  for (Type type : types)
    if (type != shared)
      return emitError() << "needs one type for its indices and results, but has " << shared << " and "
                         << type;
  return success();
}

LogicalResult verifyIndexOp(auto op) {
  const Type type = op.getLinearIndex().getType();
  if (failed(verifySameType([&] { return op.emitOpError(); }, type, op.getMultiIndex().getTypes())))
    return failure();
  if (!isa<VectorType>(type) || !cast<VectorType>(type).getElementType().isIndex())
    return op.emitOpError("needs index or a vector of index, but has ") << type;

  const ArrayRef<int64_t> basis = op.getStaticBasis();
  const size_t indices = op.getMultiIndex().size();
  if (indices == 0 || (indices != basis.size() && indices != basis.size() + 1))
    return op.emitOpError("needs an index for each basis element, or one more, but has ")
           << indices << " for " << basis.size();
  if (llvm::count_if(basis, ShapedType::isDynamic) != std::ssize(op.getDynamicBasis()))
    return op.emitOpError("needs one operand for each dynamic basis element");
  if (llvm::any_of(basis, [](int64_t size) { return size <= 0 && ShapedType::isStatic(size); }))
    return op.emitOpError("needs a positive basis");
  return success();
}

} // namespace

void VectorIndexDialect::initialize() { addOperations<DelinearizeOp, LinearizeOp>(); }

ParseResult DelinearizeOp::parse(OpAsmParser &parser, OperationState &state) {
  OpAsmParser::UnresolvedOperand index;
  Operands dynamic;
  const auto emitError = [&] { return parser.emitError(parser.getNameLoc()); };
  return failure(parser.parseOperand(index) || parser.parseKeyword("into") ||
                 parseBasis(parser, state, dynamic, state.getOrAddProperties<Properties>().static_basis) ||
                 parser.parseColonTypeList(state.types) ||
                 failed(verifySameType(emitError, state.types.front(), state.types)) ||
                 parser.resolveOperand(index, state.types.front(), state.operands) ||
                 parser.resolveOperands(dynamic, parser.getBuilder().getIndexType(), state.operands));
}

void DelinearizeOp::print(OpAsmPrinter &printer) {
  printer << ' ' << getLinearIndex() << " into ";
  printBasisAndTypes(printer, *this);
}

LogicalResult DelinearizeOp::verify() { return verifyIndexOp(*this); }

ParseResult LinearizeOp::parse(OpAsmParser &parser, OperationState &state) {
  auto &properties = state.getOrAddProperties<Properties>();
  properties.disjoint = succeeded(parser.parseOptionalKeyword("disjoint"));
  Operands indices;
  Operands dynamic;
  Type type;
  if (parser.parseOperandList(indices, AsmParser::Delimiter::Square) || parser.parseKeyword("by") ||
      parseBasis(parser, state, dynamic, properties.static_basis) || parser.parseColonType(type))
    return failure();
  properties.operandSegmentSizes = {static_cast<int32_t>(indices.size()),
                                    static_cast<int32_t>(dynamic.size())};
  state.addTypes(type);
  return failure(parser.resolveOperands(indices, type, state.operands) ||
                 parser.resolveOperands(dynamic, parser.getBuilder().getIndexType(), state.operands));
}

void LinearizeOp::print(OpAsmPrinter &printer) {
  printer << (getDisjoint() ? " disjoint [" : " [") << getMultiIndex() << "] by ";
  printBasisAndTypes(printer, *this);
}

LogicalResult LinearizeOp::verify() { return verifyIndexOp(*this); }

void lowerLaneByLane(Operation *root) {
  IRRewriter rewriter(root->getContext());
  const auto lower = [&](Operation *op, ValueRange vectors, passes::LaneFunction scalarOp) {
    if (!passes::canMapLanes(cast<VectorType>(op->getResult(0).getType())))
      return;
    rewriter.setInsertionPoint(op);
    rewriter.replaceOp(op, passes::mapLanes(rewriter, op->getLoc(), vectors, op->getNumResults(), scalarOp));
  };
  root->walk([&](DelinearizeOp op) {
    lower(op, op->getOperands().take_front(), [&](ValueRange lane) -> SmallVector<Value> {
      const bool hasOuterBound = op.getNumResults() == op.getStaticBasis().size();
      return affine::AffineDelinearizeIndexOp::create(rewriter, op.getLoc(), lane.front(),
                                                      op.getDynamicBasis(), op.getStaticBasis(),
                                                      hasOuterBound)
          .getResults();
    });
  });
  root->walk([&](LinearizeOp op) {
    lower(op, op.getMultiIndex(), [&](ValueRange lane) -> SmallVector<Value> {
      return {affine::AffineLinearizeIndexOp::create(rewriter, op.getLoc(), lane, op.getDynamicBasis(),
                                                     op.getStaticBasis(), op.getDisjoint())};
    });
  });
}

} // namespace loupe::vector_index
