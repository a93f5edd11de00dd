#include "analysis/check/instrument/Descriptors.h"

#include <mlir/Conversion/LLVMCommon/MemRefBuilder.h>
#include <mlir/Conversion/LLVMCommon/TypeConverter.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>

using namespace mlir;

namespace loupe::analysis::check {

void callThroughDescriptors(ModuleOp module, Type type) {
  auto lowered = dyn_cast<LLVM::LLVMFuncOp>(module.getBody()->front());
  const auto wanted = dyn_cast<FunctionType>(type);
  if (!lowered || !wanted || llvm::any_of(wanted.getInputs(), llvm::IsaPred<UnrankedMemRefType>))
    return;
  const LLVMTypeConverter converter(module.getContext());
  TypeConverter::SignatureConversion conversion(wanted.getNumInputs());
  if (converter.convertFunctionSignature(wanted, /*isVariadic=*/false, /*useBarePtrCallConv=*/false,
                                         conversion) != lowered.getFunctionType())
    return;

  const std::string name = lowered.getName().str();
  std::ignore = SymbolTable(module).rename(lowered, name + ".lowered");
  ImplicitLocOpBuilder builder(lowered.getLoc(), lowered);
  auto caller = func::FuncOp::create(builder, name, wanted);
  builder.setInsertionPointToStart(caller.addEntryBlock());
  const auto castTo = [&](Type to, Value value) {
    return to == value.getType() ? value
                                 : UnrealizedConversionCastOp::create(builder, to, value).getResult(0);
  };
  SmallVector<Value> operands;
  for (const Value argument : caller.getArguments()) {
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

} // namespace loupe::analysis::check
