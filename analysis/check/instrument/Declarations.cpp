#include "analysis/check/instrument/Declarations.h"

#include "analysis/check/execute/Runtime.h"
#include "analysis/check/inputs/Signature.h"
#include "analysis/check/instrument/Guards.h"
#include "analysis/check/instrument/Hooks.h"

#include <mlir/Dialect/Arith/Utils/Utils.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

using namespace mlir;

namespace loupe::analysis::check {
namespace {

/// The runtime's helper that prints a memref of this type; empty if there is none.
std::string printerFor(Type element) {
  std::string name = "loupe.print.";
  llvm::raw_string_ostream(name) << element;
  return findRuntimeSymbol(name) ? name : "";
}

bool isNumbers(Type type) {
  const Type element = getElementTypeOrSelf(type);
  return elementOf(element) && (element.isSignlessIntOrIndex() || element.isFloat());
}

bool canRecord(func::FuncOp function) {
  const auto canPrint = [](Type type) {
    const auto memref = dyn_cast<BaseMemRefType>(type);
    return isNumbers(type) && (!memref || !memref.getMemorySpace()) &&
           (!isa<TensorType, BaseMemRefType>(type) || !printerFor(getElementTypeOrSelf(type)).empty());
  };
  const auto canMake = [](Type type) {
    const auto memref = dyn_cast<MemRefType>(type);
    return isNumbers(type) && (!isa<ShapedType>(type) || cast<ShapedType>(type).hasStaticShape()) &&
           (!memref || memref.getLayout().isIdentity());
  };
  return llvm::all_of(function.getArgumentTypes(), canPrint) &&
         llvm::all_of(function.getResultTypes(), canMake);
}

void print(ImplicitLocOpBuilder &builder, Value value) {
  const Type element = getElementTypeOrSelf(value);
  if (auto tensor = dyn_cast<TensorType>(value.getType()))
    value = bufferization::ToBufferOp::create(
        builder, bufferization::getMemRefTypeWithFullyDynamicLayout(tensor), value, /*read_only=*/true);
  if (isa<MemRefType>(value.getType()))
    value = memref::CastOp::create(builder, UnrankedMemRefType::get(element, 0), value);
  if (isa<BaseMemRefType>(value.getType()))
    callHook(builder, builder.getLoc(), printerFor(element), value);
  else
    vector::PrintOp::create(builder, value);
}

Value answer(ImplicitLocOpBuilder &builder, Type type) {
  const Value number = callHook(builder, builder.getLoc(), hooks::answer, {}, builder.getI64Type());
  const Value scalar = convertScalarToDtype(builder, builder.getLoc(), number, getElementTypeOrSelf(type),
                                            /*isUnsignedCast=*/false);
  if (isa<VectorType>(type))
    return vector::BroadcastOp::create(builder, type, scalar);
  if (isa<TensorType>(type))
    return tensor::SplatOp::create(builder, scalar, type);
  if (!isa<MemRefType>(type))
    return scalar;
  const Value buffer = memref::AllocOp::create(builder, cast<MemRefType>(type));
  linalg::FillOp::create(builder, scalar, buffer);
  return buffer;
}

} // namespace

std::vector<std::string> recordDeclaredCalls(ModuleOp module) {
  std::vector<std::string> names;
  for (func::FuncOp function : llvm::to_vector(module.getOps<func::FuncOp>())) {
    const std::string name = function.getName().str();
    if (!function.isExternal() || findRuntimeSymbol(name) || findRuntimeSymbol("_mlir_ciface_" + name) ||
        !canRecord(function))
      continue;
    module.getContext()
        ->loadDialect<arith::ArithDialect, bufferization::BufferizationDialect, linalg::LinalgDialect,
                      vector::VectorDialect>();
    auto builder = ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), function.addEntryBlock());
    vector::PrintOp::create(builder, (recordedCall + name + "\n").str());
    for (const Value argument : function.getArguments())
      print(builder, argument);
    func::ReturnOp::create(builder, llvm::map_to_vector(function.getResultTypes(),
                                                        [&](Type type) { return answer(builder, type); }));
    names.push_back("@" + name);
  }
  return names;
}

} // namespace loupe::analysis::check
