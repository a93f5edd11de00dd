#include "analysis/check/instrument/Declarations.h"

#include "analysis/check/execute/Runtime.h"
#include "analysis/check/inputs/Signature.h"
#include "analysis/check/instrument/Guards.h"
#include "analysis/check/instrument/Hooks.h"

#include <llvm/Support/FormatVariadic.h>
#include <mlir/Dialect/Arith/Utils/Utils.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Complex/IR/Complex.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

using namespace mlir;

namespace loupe::analysis::check {
namespace {

/// The name of the runtime's helper that prints or overwrites a memref of this element type.
std::string helperFor(StringRef action, Type element) {
  return llvm::formatv("loupe.{0}.{1}", action, element);
}

bool isNumbers(Type type) {
  const Type element = getElementTypeOrSelf(type);
  return elementOf(element) && (element.isSignlessInteger() || !element.isInteger());
}

bool canPrint(Type type) {
  const auto memref = dyn_cast<BaseMemRefType>(type);
  return isNumbers(type) && (!memref || !memref.getMemorySpace()) &&
         (!isa<TensorType, BaseMemRefType>(type) ||
          findRuntimeSymbol(helperFor("print", getElementTypeOrSelf(type))));
}

bool canRecord(func::FuncOp function) {
  const auto canMake = [](Type type) {
    const auto memref = dyn_cast<MemRefType>(type);
    return isNumbers(type) && (!isa<ShapedType>(type) || cast<ShapedType>(type).hasStaticShape()) &&
           (!memref || memref.getLayout().isIdentity());
  };
  return llvm::all_of(function.getArgumentTypes(), canPrint) &&
         llvm::all_of(function.getResultTypes(), canMake);
}

void print(ImplicitLocOpBuilder &builder, Value value, bool thenOverwrite = false) {
  builder.getContext()->loadDialect<bufferization::BufferizationDialect, vector::VectorDialect>();
  const Type element = getElementTypeOrSelf(value);
  if (isa<ComplexType>(value.getType()))
    value = tensor::FromElementsOp::create(builder, value);
  if (auto tensor = dyn_cast<TensorType>(value.getType()))
    value = bufferization::ToBufferOp::create(
        builder, bufferization::getMemRefTypeWithFullyDynamicLayout(tensor), value, /*read_only=*/true);
  if (isa<MemRefType>(value.getType()))
    value = memref::CastOp::create(builder, UnrankedMemRefType::get(element, 0), value);
  if (isa<BaseMemRefType>(value.getType()))
    callHook(builder, builder.getLoc(), helperFor("print", element), value);
  else
    vector::PrintOp::create(builder, value);
  if (thenOverwrite)
    callHook(builder, builder.getLoc(), helperFor("overwrite", element), value);
}

/// A callee can't write to a tensor, to an argument that is declared read-only, or to a constant.
bool mayWrite(func::FuncOp function, unsigned index) {
  const auto access = function.getArgAttrOfType<StringAttr>(index, "bufferization.access");
  if (!isa<BaseMemRefType>(function.getArgumentTypes()[index]) ||
      (access && !access.strref().contains("write")) || function.getArgAttr(index, "llvm.readonly"))
    return false;
  const auto findConstant = [&](func::CallOp call) {
    Value source = call.getCallee() == function.getName() ? call.getOperand(index) : nullptr;
    while (source && source.getDefiningOp<ViewLikeOpInterface>())
      source = source.getDefiningOp<ViewLikeOpInterface>().getViewSource();
    auto global = source ? source.getDefiningOp<memref::GetGlobalOp>() : nullptr;
    return WalkResult(failure(
        global &&
        SymbolTable::lookupNearestSymbolFrom<memref::GlobalOp>(call, global.getNameAttr()).getConstant()));
  };
  return !function->getParentOp()->walk(findConstant).wasInterrupted();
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

std::vector<std::string> defineDeclaredFunctions(ModuleOp original, ModuleOp changed) {
  original.getContext()->loadDialect<complex::ComplexDialect, linalg::LinalgDialect, vector::VectorDialect>();
  std::vector<std::string> names;
  for (ModuleOp module : {changed, original})
    for (func::FuncOp function : llvm::to_vector(module.getOps<func::FuncOp>())) {
      const std::string name = function.getName().str();
      if (!function.isExternal() || findRuntimeSymbol(name) || findRuntimeSymbol("_mlir_ciface_" + name) ||
          !canRecord(function))
        continue;
      // The original says what is written, as bufferization may have turned a tensor into a memref.
      auto declared = original.lookupSymbol<func::FuncOp>(name);
      auto builder = ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), function.addEntryBlock());
      vector::PrintOp::create(builder, (recordedCall + name + "\n").str());
      for (const auto &[index, argument] : llvm::enumerate(function.getArguments()))
        print(builder, argument,
              declared && index < declared.getNumArguments() && isa<BaseMemRefType>(argument.getType()) &&
                  mayWrite(declared, index));
      func::ReturnOp::create(builder, llvm::map_to_vector(function.getResultTypes(),
                                                          [&](Type type) { return answer(builder, type); }));
      if (module == original)
        names.push_back("@" + name);
    }
  return names;
}

bool hasPrintableResults(Operation *op) {
  return op->getNumResults() > 0 && !isa<vector::MaskOp>(op->getParentOp()) &&
         llvm::all_of(op->getResultTypes(), [](Type it) { return canPrint(it) && !isa<BaseMemRefType>(it); });
}

void printResultsOf(Operation *op) {
  ImplicitLocOpBuilder builder(op->getLoc(), op->getBlock(), std::next(op->getIterator()));
  for (const Value result : op->getResults())
    print(builder, result);
}

} // namespace loupe::analysis::check
