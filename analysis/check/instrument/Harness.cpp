#include "analysis/check/instrument/Harness.h"

#include "analysis/check/instrument/Guards.h"
#include "analysis/check/instrument/Hooks.h"

#include <mlir/Conversion/LLVMCommon/MemRefBuilder.h>
#include <mlir/Conversion/LLVMCommon/TypeConverter.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/IR/ImplicitLocOpBuilder.h>

using namespace mlir;

namespace loupe::analysis::check {
namespace {

/// The type of a mutable global as a memref, or null for any other op.
MemRefType mutableGlobalType(Operation *op) {
  if (auto global = dyn_cast<memref::GlobalOp>(op))
    return global.getConstant() ? MemRefType() : global.getType();
  auto global = dyn_cast<LLVM::GlobalOp>(op);
  if (!global || global.getConstant())
    return {};
  Sizes shape;
  Type type = global.getType();
  for (; auto array = dyn_cast<LLVM::LLVMArrayType>(type); type = array.getElementType())
    shape.push_back(static_cast<int64_t>(array.getNumElements()));
  return MemRefType::get(shape, type);
}

/// The mutable globals of the original's file that either side uses. A side that does not use one gets a
/// copy, which it then leaves as it was.
llvm::Expected<std::vector<Output>> shareGlobals(ModuleOp before, ModuleOp after, Operation *original) {
  for (Operation &op : *after.getBody())
    if (mutableGlobalType(&op)) {
      const StringAttr name = SymbolTable::getSymbolName(&op);
      if (!before.lookupSymbol(name) && SymbolTable::lookupNearestSymbolFrom(original, name))
        before.push_back(op.clone());
    }

  std::vector<Output> globals;
  for (Operation &op : *before.getBody()) {
    const MemRefType type = mutableGlobalType(&op);
    if (!type)
      continue;
    const std::string name = SymbolTable::getSymbolName(&op).str();
    const std::optional<Element> element = elementOf(type.getElementType());
    if (!element)
      return llvm::createStringError("global @" + name + " has a type that the check does not handle");
    if (Operation *twin = after.lookupSymbol(name); !twin)
      after.push_back(op.clone());
    else if (mutableGlobalType(twin) != type)
      return llvm::createStringError("global @" + name + " is declared differently on the two sides");
    globals.push_back({"global @" + name, *element, name});
  }
  return globals;
}

class EntryWriter {
public:
  explicit EntryWriter(ModuleOp module)
      : module(module), builder(module.getLoc(), module.getContext()), converter(module.getContext()),
        pointer(LLVM::LLVMPointerType::get(module.getContext())) {}

  void write(const Signature &signature, ArrayRef<Output> globals) {
    auto function = cast<FunctionOpInterface>(module.getBody()->front());
    builder.setInsertionPointToEnd(module.getBody());
    auto entry = func::FuncOp::create(builder, hooks::entry, builder.getFunctionType(pointer, {}));
    builder.setInsertionPointToStart(entry.addEntryBlock());

    SmallVector<Value> arguments;
    for (auto [index, type] : llvm::enumerate(function.getArgumentTypes())) {
      const Value slot = LLVM::GEPOp::create(builder, pointer, pointer, entry.getArgument(0),
                                             ArrayRef<LLVM::GEPArg>{static_cast<int32_t>(index)});
      arguments.push_back(
          loadArgument(LLVM::LoadOp::create(builder, pointer, slot), type, signature.arguments[index]));
    }
    auto lowered = dyn_cast<LLVM::LLVMFuncOp>(*function);
    Operation *call = lowered ? LLVM::CallOp::create(builder, lowered, arguments).getOperation()
                              : func::CallOp::create(builder, cast<func::FuncOp>(*function), arguments);

    for (const Value result : call->getResults())
      report(inMemory(result));
    for (auto [argument, parameter] : llvm::zip(arguments, signature.arguments))
      if (isa<BaseMemRefType>(parameter.type))
        report(argument);
    for (const Output &global : globals)
      report(memoryOf(module.lookupSymbol(global.symbol)));
    func::ReturnOp::create(builder);
  }

private:
  Value convert(Value value, Type type) {
    return UnrealizedConversionCastOp::create(builder, type, value).getResult(0);
  }

  Value loadMemRef(Value descriptor, MemRefType type) {
    const Type lowered = converter.convertType(type);
    // The lowering then fails, and names the type.
    if (!lowered)
      return convert(descriptor, type);
    return convert(LLVM::LoadOp::create(builder, lowered, descriptor), type);
  }

  /// A vector packs odd-sized integers, where memory pads each.
  VectorType paddedType(VectorType type) {
    const Element element = *elementOf(type.getElementType());
    return element.bits == element.bytes() * 8 ? type
                                               : type.clone(builder.getIntegerType(element.bytes() * 8));
  }

  SmallVector<Value> origin(VectorType type) {
    return SmallVector<Value>(type.getRank(), arith::ConstantIndexOp::create(builder, 0));
  }

  Value loadArgument(Value descriptor, Type type, const Parameter &parameter) {
    if (auto ranked = dyn_cast<MemRefType>(type))
      return loadMemRef(descriptor, ranked);
    if (auto unranked = dyn_cast<UnrankedMemRefType>(type)) {
      auto ranked =
          MemRefType::get(parameter.shape, unranked.getElementType(), AffineMap(), unranked.getMemorySpace());
      return memref::CastOp::create(builder, type, loadMemRef(descriptor, ranked));
    }
    auto vectorType = dyn_cast<VectorType>(type);
    if (!vectorType)
      return memref::LoadOp::create(builder, loadMemRef(descriptor, MemRefType::get({}, type)), ValueRange());
    const VectorType padded = paddedType(vectorType);
    const Value memory = loadMemRef(descriptor, MemRefType::get(padded.getShape(), padded.getElementType()));
    const SmallVector<bool> inBounds(padded.getRank(), true);
    const Value value = vector::TransferReadOp::create(builder, padded, memory, origin(padded), std::nullopt,
                                                       ArrayRef(inBounds));
    return padded == type ? value : arith::TruncIOp::create(builder, type, value);
  }

  Value inMemory(Value value) {
    if (isa<BaseMemRefType>(value.getType()))
      return value;
    auto vectorType = dyn_cast<VectorType>(value.getType());
    if (!vectorType) {
      const Value memory = memref::AllocaOp::create(builder, MemRefType::get({}, value.getType()));
      memref::StoreOp::create(builder, value, memory, ValueRange());
      return memory;
    }
    const VectorType padded = paddedType(vectorType);
    if (padded != vectorType)
      value = arith::ExtUIOp::create(builder, padded, value);
    const Value memory =
        memref::AllocaOp::create(builder, MemRefType::get(padded.getShape(), padded.getElementType()));
    const SmallVector<bool> inBounds(padded.getRank(), true);
    vector::TransferWriteOp::create(builder, value, memory, origin(padded), ArrayRef(inBounds));
    return memory;
  }

  void report(Value memory) {
    if (auto ranked = dyn_cast<MemRefType>(memory.getType()))
      memory = memref::CastOp::create(
          builder, UnrankedMemRefType::get(ranked.getElementType(), ranked.getMemorySpace()), memory);
    const Value pair = convert(
        memory, LLVM::LLVMStructType::getLiteral(builder.getContext(), {builder.getI64Type(), pointer}));
    const Value rank = LLVM::ExtractValueOp::create(builder, pair, ArrayRef<int64_t>{0});
    const Value descriptor = LLVM::ExtractValueOp::create(builder, pair, ArrayRef<int64_t>{1});
    callHook(builder, builder.getLoc(), hooks::output, {rank, descriptor});
  }

  Value memoryOf(Operation *global) {
    const MemRefType type = mutableGlobalType(global);
    if (isa<memref::GlobalOp>(global))
      return memref::GetGlobalOp::create(builder, type, SymbolTable::getSymbolName(global).strref());
    const Value address = LLVM::AddressOfOp::create(builder, cast<LLVM::GlobalOp>(global));
    return convert(MemRefDescriptor::fromStaticShape(builder, builder.getLoc(), converter, type, address),
                   type);
  }

  ModuleOp module;
  ImplicitLocOpBuilder builder;
  LLVMTypeConverter converter;
  Type pointer;
};

/// Left alone they would hold zeros, which hides a missing store of zero.
void giveGlobalsOddValues(ModuleOp module) {
  for (auto global : module.getOps<memref::GlobalOp>()) {
    const Type element = global.getType().getElementType();
    if (global.isUninitialized() && element.isIntOrIndexOrFloat()) {
      const Attribute value = element.isFloat() ? Attribute(FloatAttr::get(element, 0.75))
                                                : Attribute(IntegerAttr::get(element, 1));
      global.setInitialValueAttr(
          DenseElementsAttr::get(RankedTensorType::get(global.getType().getShape(), element), value));
    }
  }
}

} // namespace

llvm::Expected<std::vector<Output>> addEntries(ModuleOp before, ModuleOp after, const Signature &signature,
                                               Operation *original) {
  llvm::Expected<std::vector<Output>> globals = shareGlobals(before, after, original);
  if (!globals)
    return globals.takeError();
  for (ModuleOp module : {before, after}) {
    giveGlobalsOddValues(module);
    EntryWriter(module).write(signature, *globals);
  }

  std::vector<Output> outputs;
  for (auto [index, result] : llvm::enumerate(signature.results))
    outputs.push_back({"result " + std::to_string(index), result.element});
  for (auto [index, argument] : llvm::enumerate(signature.arguments))
    if (isa<BaseMemRefType>(argument.type))
      outputs.push_back({"argument " + std::to_string(index), argument.element});
  llvm::append_range(outputs, *globals);
  return outputs;
}

} // namespace loupe::analysis::check
