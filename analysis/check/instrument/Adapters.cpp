#include "analysis/check/instrument/Adapters.h"

#include <mlir/Conversion/LLVMCommon/MemRefBuilder.h>
#include <mlir/Conversion/LLVMCommon/TypeConverter.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace loupe::analysis::check {

namespace {

/// Adds an empty function that takes over the name of `callee`, and gives a builder for its body.
ImplicitLocOpBuilder startAdapter(FunctionOpInterface callee, FunctionType type) {
  const std::string name = callee.getName().str();
  std::ignore = SymbolTable(callee->getParentOp()).rename(callee, name + ".adapted");
  ImplicitLocOpBuilder builder(callee.getLoc(), callee);
  builder.setInsertionPointToStart(func::FuncOp::create(builder, name, type).addEntryBlock());
  return builder;
}

void callWithOutParameters(func::FuncOp callee, FunctionType wanted) {
  const ArrayRef<Type> added = callee.getArgumentTypes().drop_front(wanted.getNumInputs());
  const auto isArray = llvm::IsaPred<RankedTensorType, MemRefType>;
  if (!llvm::all_of_zip(
          llvm::filter_to_vector(wanted.getResults(), isArray), added,
          [](Type, Type it) { return isa<MemRefType>(it) && cast<MemRefType>(it).hasStaticShape(); }) ||
      callee.getNumResults() + added.size() != wanted.getNumResults())
    return;
  const auto denseType = [](Type it) {
    return MemRefType::get(cast<MemRefType>(it).getShape(), getElementTypeOrSelf(it));
  };
  SmallVector<Type> types;
  for (size_t array = 0, other = 0; const Type type : wanted.getResults())
    types.push_back(isArray(type) ? denseType(added[array++]) : callee.getResultTypes()[other++]);
  callee.getContext()->loadDialect<memref::MemRefDialect>();
  ImplicitLocOpBuilder builder =
      startAdapter(callee, wanted.clone(callee.getArgumentTypes().drop_back(added.size()), types));
  SmallVector<Value> operands(builder.getBlock()->getArguments()), buffers, results;
  for (const Type type : added)
    operands.push_back(builder.createOrFold<memref::CastOp>(
        type, buffers.emplace_back(memref::AllocOp::create(builder, denseType(type)))));
  auto call = func::CallOp::create(builder, callee, operands);
  for (size_t array = 0, other = 0; const Type type : wanted.getResults())
    results.push_back(isArray(type) ? buffers[array++] : call.getResult(other++));
  func::ReturnOp::create(builder, results);
}

void callThroughDescriptors(LLVM::LLVMFuncOp lowered, FunctionType wanted) {
  if (llvm::any_of(wanted.getInputs(), llvm::IsaPred<UnrankedMemRefType>))
    return;
  const LLVMTypeConverter converter(lowered.getContext());
  TypeConverter::SignatureConversion conversion(wanted.getNumInputs());
  if (converter.convertFunctionSignature(wanted, /*isVariadic=*/false, /*useBarePtrCallConv=*/false,
                                         conversion) != lowered.getFunctionType())
    return;

  ImplicitLocOpBuilder builder = startAdapter(lowered, wanted);
  const auto castTo = [&](Type to, Value value) {
    return to == value.getType() ? value
                                 : UnrealizedConversionCastOp::create(builder, to, value).getResult(0);
  };
  SmallVector<Value> operands;
  for (const Value argument : builder.getBlock()->getArguments()) {
    const Value converted = castTo(converter.convertType(argument.getType()), argument);
    if (const auto memref = dyn_cast<MemRefType>(argument.getType()))
      MemRefDescriptor::unpack(builder, builder.getLoc(), converted, memref, operands);
    else
      operands.push_back(converted);
  }
  const Value packed = LLVM::CallOp::create(builder, lowered, operands).getResult();
  SmallVector<Value> results;
  for (const auto &[index, result] : llvm::enumerate(wanted.getResults()))
    results.push_back(
        castTo(result, wanted.getNumResults() == 1
                           ? packed
                           : LLVM::ExtractValueOp::create(builder, packed, static_cast<int64_t>(index))));
  func::ReturnOp::create(builder, results);
}

} // namespace

void adaptToSignature(ModuleOp module, Type type) {
  auto function = cast<FunctionOpInterface>(module.getBody()->front());
  const auto wanted = dyn_cast<FunctionType>(type);
  if (auto lowered = dyn_cast<LLVM::LLVMFuncOp>(*function); lowered && wanted)
    callThroughDescriptors(lowered, wanted);
  else if (auto plain = dyn_cast<func::FuncOp>(*function);
           plain && wanted && plain.getNumArguments() > wanted.getNumInputs())
    callWithOutParameters(plain, wanted);
}

} // namespace loupe::analysis::check
