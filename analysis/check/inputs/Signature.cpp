#include "analysis/check/inputs/Signature.h"

#include "analysis/shapes/SizeSolver.h"

#include <llvm/Support/FormatVariadic.h>
#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/TypeUtilities.h>
#include <mlir/Interfaces/CallInterfaces.h>
#include <mlir/Interfaces/LoopLikeInterface.h>

using namespace mlir;

namespace loupe::analysis::check {
namespace {

std::optional<Parameter> parameterOf(Type type) {
  const std::optional<Element> element = elementOf(getElementTypeOrSelf(type));
  if (!element)
    return std::nullopt;
  Parameter parameter{type, *element};
  if (auto shaped = dyn_cast<ShapedType>(type))
    parameter.shape = shaped.hasRank() ? Sizes(shaped.getShape()) : Sizes{ShapedType::kDynamic};
  if (auto vector = dyn_cast<VectorType>(type); vector && vector.isScalable())
    return std::nullopt;
  if (auto tensor = dyn_cast<RankedTensorType>(type); tensor && tensor.getEncoding())
    return std::nullopt;
  if (auto memref = dyn_cast<MemRefType>(type); memref && !memref.getLayout().isIdentity())
    if (failed(memref.getStridesAndOffset(parameter.strides, parameter.offset)))
      return std::nullopt;
  return parameter;
}

llvm::Expected<std::vector<Parameter>> parametersOf(ArrayRef<Type> types, StringRef noun) {
  std::vector<Parameter> parameters;
  for (Type type : types) {
    const std::optional<Parameter> parameter = parameterOf(type);
    if (!parameter)
      return llvm::createStringError(llvm::formatv("{0} {1} has type {2}, which the check does not handle",
                                                   noun, parameters.size(), type));
    parameters.push_back(*parameter);
  }
  return parameters;
}

/// Bufferization may have turned a tensor into a memref, of any layout that holds a row-major array.
bool takesSameArgument(const Parameter &before, Type afterType) {
  const std::optional<Parameter> after = parameterOf(afterType);
  if (!after || after->element != before.element || after->shape != before.shape)
    return false;
  if (isa<TensorType>(before.type) && isa<BaseMemRefType>(afterType))
    return llvm::all_of(after->strides, ShapedType::isDynamic) &&
           (after->offset == 0 || ShapedType::isDynamic(after->offset));
  const auto kindOf = [](Type it) {
    return std::tuple(isa<VectorType>(it), isa<TensorType>(it), isa<BaseMemRefType>(it));
  };
  return kindOf(afterType) == kindOf(before.type) && after->strides == before.strides &&
         after->offset == before.offset;
}

/// It follows a value into the results and regions of each user, and out through terminators.
bool isUsedAsSize(Value argument) {
  SetVector<Value> reached;
  reached.insert(argument);
  for (size_t next = 0; next < reached.size(); ++next)
    for (OpOperand &use : reached[next].getUses()) {
      Operation *user = use.getOwner();
      auto loop = dyn_cast<LoopLikeOpInterface>(user);
      if (user->getName().getDialectNamespace() == "affine" || isa<CallOpInterface>(user) ||
          (loop && loop.getLoopInductionVars() && !loop.getTiedLoopRegionIterArg(&use)))
        return true;
      Operation *op = user->hasTrait<OpTrait::IsTerminator>() ? user->getParentOp() : user;
      const auto follow = [&](ValueRange values) {
        for (const Value value : values)
          if (!getElementTypeOrSelf(value).isInteger(1))
            reached.insert(value);
      };
      follow(op->getResults());
      for (Block *successor : user->getSuccessors())
        follow(successor->getArguments());
      for (Region &region : isa<FunctionOpInterface>(op) ? MutableArrayRef<Region>() : op->getRegions())
        follow(region.getArguments());
    }
  return false;
}

} // namespace

std::optional<Element> elementOf(Type type) {
  if (type.isIndex())
    return Element{};
  if (auto complex = dyn_cast<ComplexType>(type)) {
    const std::optional<Element> part = elementOf(complex.getElementType());
    return part && part->isFloat() && part->bits >= 32 ? std::optional(Element{part->format, part->bits, 2})
                                                       : std::nullopt;
  }
  if (!type.isIntOrFloat())
    return std::nullopt;
  const unsigned bits = type.getIntOrFloatBitWidth();
  if (type.isInteger())
    return bits >= 1 && bits <= 64 ? std::optional(Element{Element::Integer, bits}) : std::nullopt;
  if (type.isF16() || type.isBF16())
    return Element{type.isF16() ? Element::F16 : Element::BF16, bits};
  if (type.isF32() || type.isF64())
    return Element{type.isF32() ? Element::F32 : Element::F64, bits};
  return std::nullopt;
}

llvm::Expected<Signature> sharedSignature(FunctionOpInterface before, FunctionOpInterface after) {
  auto arguments = parametersOf(before.getArgumentTypes(), "argument");
  if (!arguments)
    return arguments.takeError();
  auto results = parametersOf(before.getResultTypes(), "result");
  if (!results)
    return results.takeError();
  // Shapes are compared when the two have run.
  const auto givesSameResult = [](const Parameter &was, Type is) {
    return parameterOf(is) && parameterOf(is)->element == was.element;
  };
  if (!llvm::all_of_zip(*arguments, after.getArgumentTypes(), takesSameArgument) ||
      !llvm::all_of_zip(*results, after.getResultTypes(), givesSameResult))
    return llvm::createStringError(llvm::formatv("the signatures differ: {0} became {1}",
                                                 before.getFunctionType(), after.getFunctionType()));
  for (auto [argument, parameter] : llvm::zip(before.getArguments(), *arguments)) {
    if (isa<UnrankedTensorType, UnrankedMemRefType>(parameter.type))
      parameter.shape = Sizes(shapeOfArgument(argument));
    parameter.isSize = getElementTypeOrSelf(parameter.type).isIndex() && isUsedAsSize(argument);
  }
  return Signature{std::move(*arguments), std::move(*results)};
}

} // namespace loupe::analysis::check
