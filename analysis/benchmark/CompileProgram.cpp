#include "analysis/benchmark/CompileProgram.h"

#include "analysis/benchmark/InputValues.h"
#include "analysis/codegen/Emit.h"
#include "analysis/codegen/Target.h"
#include "analysis/lowering/Extract.h"
#include "support/text/Shorten.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/JSON.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>
#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/Matchers.h>
#include <mlir/Support/DebugStringHelper.h>

#include <bit>

namespace loupe::analysis {
namespace {

constexpr llvm::StringLiteral markName = "loupeEnterLayer";

std::string quoted(llvm::StringRef text) { return llvm::formatv("{0}", llvm::json::Value(printable(text))); }

llvm::Error cannotPass(mlir::Type type) {
  return llvm::createStringError("a benchmark can't pass or compare a " + mlir::debugString(type));
}

/// The code runs on the user's board with the user's rights, so it may call only what computes or allocates.
llvm::Error refuseOtherCalls(const llvm::Module &module) {
  const llvm::TargetLibraryInfoImpl library(module.getTargetTriple());
  for (const llvm::Function &function : module) {
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction); call && call->isInlineAsm())
        return llvm::createStringError("a benchmark does not run inline assembly");
    llvm::LibFunc known{};
    if (function.isDeclaration() && !function.isIntrinsic() && !function.use_empty() &&
        !(function.getReturnType()->isFloatingPointTy() && library.getLibFunc(function, known)) &&
        !llvm::is_contained<llvm::ArrayRef<llvm::StringRef>>(
            {markName, "malloc", "calloc", "aligned_alloc", "free", "abort", "puts"}, function.getName()))
      return llvm::createStringError("it calls @" + function.getName() + ", which has no body");
  }
  return llvm::Error::success();
}

/// The sides have the same weights. A name that follows from the content lets the linker keep one copy.
void shareByName(llvm::GlobalVariable &global, llvm::StringRef content) {
  llvm::Module &module = *global.getParent();
  global.setName("loupe.shared." + llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(content))));
  global.setLinkage(llvm::GlobalValue::LinkOnceODRLinkage);
  global.setAlignment(std::max(llvm::Align(64), global.getAlign().valueOrOne()));
  global.setComdat(module.getOrInsertComdat(global.getName()));
}

void shareConstants(llvm::Module &module) {
  constexpr uint64_t leastBytes = 4096;
  for (llvm::GlobalVariable &global : module.globals()) {
    if (!global.isConstant() || !global.hasInitializer() ||
        module.getDataLayout().getTypeAllocSize(global.getValueType()) < leastBytes)
      continue;
    std::string content;
    llvm::raw_string_ostream out(content);
    out << *global.getValueType();
    for (llvm::SmallVector<const llvm::Constant *> parts = {global.getInitializer()}; !parts.empty();)
      if (const llvm::Constant *part = parts.pop_back_val();
          const auto *row = llvm::dyn_cast<llvm::ConstantDataSequential>(part))
        out << 'r' << row->getRawDataValues();
      else if (llvm::isa<llvm::ConstantAggregate>(part))
        for (const llvm::Value *operand : part->operands())
          parts.push_back(llvm::cast<llvm::Constant>(operand));
      else
        out << 'c' << *part;
    shareByName(global, content);
  }
}

/// Half of the digits of the narrowest float must agree. The check on the host is the strict one.
void setTolerance(LoupeProgram &program, llvm::ArrayRef<mlir::Operation *> functions) {
  unsigned precision = std::numeric_limits<double>::digits;
  for (mlir::Operation *top : symbolsUsedBy(functions))
    top->walk([&](mlir::Operation *op) {
      for (const mlir::Type type : llvm::concat<mlir::Type>(op->getOperandTypes(), op->getResultTypes()))
        if (auto number = llvm::dyn_cast<mlir::FloatType>(scalarOf(type)))
          precision = std::min(precision, number.getFPMantissaWidth());
      program.roundsToIntegers |= llvm::isa<mlir::arith::FPToSIOp, mlir::arith::FPToUIOp>(op);
    });
  program.tolerance = std::sqrt(std::ldexp(1.0, 1 - static_cast<int>(precision)));
}

/// Whether some integer operands make its result poison, or its behaviour undefined.
bool restrictsIntegers(mlir::Operation *op) {
  using namespace mlir;
  using namespace mlir::arith;
  if (isa<DivSIOp, DivUIOp, CeilDivSIOp, CeilDivUIOp, FloorDivSIOp, RemSIOp, RemUIOp, ShLIOp, ShRSIOp,
          ShRUIOp>(op) &&
      !matchPattern(op->getOperand(1), m_Constant()))
    return true;
  auto join = dyn_cast<affine::AffineLinearizeIndexOp>(op);
  auto flags = dyn_cast<ArithIntegerOverflowFlagsInterface>(op);
  return (flags && flags.getOverflowAttr().getValue() != IntegerOverflowFlags::none) ||
         isa<affine::AffineDelinearizeIndexOp>(op) || (join && join.getDisjoint()) || op->getAttr("isExact");
}

bool mayBeUndefined(mlir::FunctionOpInterface function, const PinnedArguments &pins) {
  const auto isDrawn = [&](mlir::BlockArgument it) {
    const auto pin = pins.find(it.getArgNumber());
    const bool isGiven = pin != pins.end() && fitsArgument(pin->second, it) &&
                         (pin->second.data || it.getType().isIntOrIndex());
    return scalarOf(it.getType()).isIntOrIndex() && !isGiven;
  };
  return llvm::any_of(function.getArguments(), isDrawn) &&
         llvm::any_of(symbolsUsedBy({function}), [](mlir::Operation *top) {
           return top
               ->walk(
                   [](mlir::Operation *op) { return mlir::WalkResult(mlir::failure(restrictsIntegers(op))); })
               .wasInterrupted();
         });
}

class ProgramBuilder {
public:
  explicit ProgramBuilder(cost::CompiledFunction &compiled)
      : interface(compiled.interface), module(*compiled.module), builder(module.getContext()) {
    call = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), {builder.getPtrTy()}, false),
                                  llvm::Function::InternalLinkage, "loupe.call", module);
    call->setDoesNotThrow();
    builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", call));
  }

  llvm::Error addArgument(unsigned index, const AssumedArgument &assumed, const ArgumentPin *pin,
                          bool isOutput) {
    const mlir::Type type = interface.arguments[index];
    std::optional<LoupeInput> input =
        describeInput(type, assumed.shape, "argument " + std::to_string(index), false);
    if (!input)
      return cannotPass(type);
    const auto memref = llvm::dyn_cast<mlir::MemRefType>(type);
    llvm::Type *passed = interface.entry->getArg(values.size())->getType();
    if (passed->isIntegerTy() && assumed.value) {
      values.push_back(builder.getInt(llvm::APInt(passed->getIntegerBitWidth(), *assumed.value, true, true)));
      return llvm::Error::success();
    }
    const Layout layout = memref ? layoutOf(memref, assumed.shape) : Layout();
    input->count =
        memref ? layout.span * numbersIn(memref.getElementType()) : sizeOf(passed) / input->element.bytes;
    input->output = isOutput ? int64_t{index} : -1;
    input->mayChange = interface.mayWrite[index];
    const std::string given = pin ? bytesOfPin(*pin, input->element) : "";
    llvm::GlobalVariable *data = addInput(*input, given);
    if (!memref) {
      values.push_back(builder.CreateLoad(passed, data));
      return llvm::Error::success();
    }
    values.append({data, data, builder.getInt64(layout.offset)});
    for (const int64_t number : llvm::concat<const int64_t>(assumed.shape, layout.strides))
      values.push_back(builder.getInt64(number));
    return llvm::Error::success();
  }

  llvm::Error addAbsent(const cost::AbsentGlobal &global) {
    // Equal seeds give both sides the same values, in whatever order they have their weights.
    const std::string seed = global.source + std::to_string(global.type.getNumElements());
    std::optional<LoupeInput> input = describeInput(global.type, global.type.getShape(), seed, true);
    if (!input)
      return cannotPass(global.type);
    input->count = global.type.getNumElements() * numbersIn(global.type.getElementType());
    input->mayChange = !global.isConstant;
    llvm::GlobalVariable *data = addInput(*input, "");
    module.getNamedGlobal(global.symbol)->replaceAllUsesWith(data);
    if (global.isConstant)
      shareByName(*data, llvm::join_items(" ", global.symbol, seed, mlir::debugString(global.type)));
    return llvm::Error::success();
  }

  llvm::Error addCall() {
    llvm::CallInst *result = builder.CreateCall(interface.entry, values);
    result->setAttributes(interface.entry->getAttributes().removeFnAttributes(module.getContext()));
    result->setCallingConv(interface.entry->getCallingConv());
    if (!interface.results.empty())
      builder.CreateAlignedStore(result, call->getArg(0), llvm::Align(8));
    builder.CreateRetVoid();
    for (const auto &[index, type] : llvm::enumerate(interface.results)) {
      const std::optional<LoupeElement> element = elementOf(type);
      const auto memref = llvm::dyn_cast<mlir::MemRefType>(type);
      if (!element)
        return cannotPass(type);
      auto *packed = interface.results.size() > 1 ? llvm::cast<llvm::StructType>(result->getType()) : nullptr;
      const uint64_t offset =
          packed ? module.getDataLayout().getStructLayout(packed)->getElementOffset(index).getFixedValue()
                 : 0;
      const llvm::SmallVector<llvm::Type *> types =
          packed ? llvm::to_vector(packed->elements()) : llvm::SmallVector<llvm::Type *>{result->getType()};
      results.push_back(
          record(LoupeResult{*element, static_cast<int64_t>(offset), memref ? memref.getRank() : -1,
                             memref ? numbersIn(memref.getElementType())
                                    : std::min(numbersIn(type), sizeOf(types[index]) / element->bytes),
                             interface.ownership.callerFrees[index]}));
    }
    resultBytes = interface.results.empty() ? 0 : sizeOf(result->getType());
    return llvm::Error::success();
  }

  void addDescription(LoupeProgram own, const BenchmarkProgram &program, const Core &core) {
    llvm::SmallVector<llvm::Constant *> layers;
    for (const auto &[layer, key] : llvm::zip_equal(program.layers, program.layerKeys))
      layers.push_back(record(LoupeLayer{.line = layer.line},
                              {{offsetof(LoupeLayer, key), text(key)},
                               {offsetof(LoupeLayer, quotedLabel), text(quoted(layer.label))}}));
    own.resultBytes = resultBytes;
    own.inputCount = std::ssize(inputs);
    own.resultCount = std::ssize(results);
    own.layerCount = std::ssize(layers);
    const std::string target = core.name + (core.features.empty() ? "" : " with " + core.features);
    llvm::GlobalVariable *description =
        constant(record(own, {{offsetof(LoupeProgram, quotedFunction), text(quoted(program.function))},
                              {offsetof(LoupeProgram, quotedSide), text(quoted(program.side))},
                              {offsetof(LoupeProgram, quotedTarget), text(quoted(target))},
                              {offsetof(LoupeProgram, key), text(program.key)},
                              {offsetof(LoupeProgram, call), call},
                              {offsetof(LoupeProgram, inputs), list(inputs)},
                              {offsetof(LoupeProgram, results), list(results)},
                              {offsetof(LoupeProgram, layers), list(layers)}}));
    description->setSection("loupe_programs");
    llvm::appendToUsed(module, {description});
  }

private:
  int64_t sizeOf(llvm::Type *type) const {
    return static_cast<int64_t>(module.getDataLayout().getTypeAllocSize(type).getKnownMinValue());
  }

  llvm::GlobalVariable *constant(llvm::Constant *value) {
    auto *global =
        new llvm::GlobalVariable(module, value->getType(), true, llvm::GlobalValue::PrivateLinkage, value);
    global->setAlignment(llvm::Align(8));
    return global;
  }
  llvm::Constant *text(llvm::StringRef bytes) {
    return constant(llvm::ConstantDataArray::getString(module.getContext(), bytes));
  }
  llvm::Constant *list(llvm::ArrayRef<llvm::Constant *> records) {
    return constant(llvm::ConstantStruct::getAnon(module.getContext(), records));
  }

  /// The words of a struct of runtime/Program.h, with `pointers` at their offsets.
  template <typename T>
  llvm::Constant *record(const T &value, const std::map<size_t, llvm::Constant *> &pointers = {}) {
    llvm::SmallVector<llvm::Constant *> words;
    for (const auto &[index, word] :
         llvm::enumerate(std::bit_cast<std::array<uint64_t, sizeof(T) / 8>>(value)))
      words.push_back(pointers.contains(8 * index) ? pointers.at(8 * index) : builder.getInt64(word));
    return llvm::ConstantStruct::getAnon(words);
  }

  /// Values that do not fill the input are left out.
  llvm::GlobalVariable *addInput(const LoupeInput &input, const std::string &given) {
    const int64_t bytes = input.count * input.element.bytes;
    auto *type = llvm::ArrayType::get(builder.getInt8Ty(), std::max<int64_t>(bytes, 1));
    auto *data = new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::PrivateLinkage,
                                          llvm::ConstantAggregateZero::get(type));
    data->setAlignment(llvm::Align(256));
    std::map<size_t, llvm::Constant *> pointers = {{offsetof(LoupeInput, data), data}};
    if (bytes > 0 && std::ssize(given) == bytes)
      pointers[offsetof(LoupeInput, given)] = text(given);
    inputs.push_back(record(input, pointers));
    return data;
  }

  const cost::Interface &interface;
  llvm::Module &module;
  llvm::IRBuilder<> builder;
  llvm::Function *call = nullptr;
  llvm::SmallVector<llvm::Value *> values;
  llvm::SmallVector<llvm::Constant *> inputs, results;
  int64_t resultBytes = 0;
};

} // namespace

void markLayers(mlir::FunctionOpInterface function, const Layering &layering) {
  using namespace mlir;
  function.getContext()->loadDialect<func::FuncDialect, arith::ArithDialect>();
  OpBuilder builder(function);
  auto mark = func::FuncOp::create(builder, function.getLoc(), markName,
                                   builder.getFunctionType(builder.getI64Type(), {}));
  mark.setPrivate();
  DenseMap<Operation *, int64_t> layerOf;
  for (const auto &[index, ops] : llvm::enumerate(layering.ops))
    for (Operation *op : ops)
      layerOf[op] = static_cast<int64_t>(index);
  for (Block &block : function.getFunctionBody()) {
    int64_t current = -1;
    for (Operation &op : block) {
      if (!layerOf.contains(&op) || std::exchange(current, layerOf[&op]) == layerOf[&op])
        continue;
      builder.setInsertionPoint(&op);
      const Value number = arith::ConstantIntOp::create(builder, op.getLoc(), current, 64);
      func::CallOp::create(builder, op.getLoc(), mark, number);
    }
  }
}

llvm::Expected<EmittedCode> compileProgram(const BenchmarkProgram &program,
                                           mlir::FunctionOpInterface function, const Core &core,
                                           const PinnedArguments &pins, mlir::FunctionOpInterface original,
                                           const CostOptions &options) {
  if (function.isExternal())
    return llvm::createStringError("the function has no body");
  const auto hasShapeOf = [](mlir::Type first, mlir::Type second) {
    const auto a = llvm::dyn_cast<mlir::ShapedType>(first), b = llvm::dyn_cast<mlir::ShapedType>(second);
    return first == second || (a && b && a.hasRank() && b.hasRank() && a.getShape() == b.getShape());
  };
  if (original.isExternal() ||
      !llvm::equal(original.getArgumentTypes(), function.getArgumentTypes(), hasShapeOf))
    original = function;
  std::vector<AssumedArgument> assumed = assumeArguments(original, pins, options.assumedSize);
  const std::unique_ptr<llvm::TargetMachine> target = cost::createTargetMachine(core);
  llvm::Expected<cost::CompiledFunction> compiled =
      cost::compile(function, assumed, *target, {.firstPasses = options.firstPasses, .forLinking = true});
  if (!compiled)
    return compiled.takeError();
  llvm::Module &module = *compiled->module;
  const cost::Interface &interface = compiled->interface;
  if (llvm::Error error = refuseOtherCalls(module))
    return error;
  // Every side has the same names.
  for (llvm::GlobalObject &each : module.global_objects())
    if (!each.isDeclaration() && !each.hasLocalLinkage())
      each.setLinkage(llvm::GlobalValue::InternalLinkage);
  shareConstants(module);
  finishForLinking(*compiled, *target, core);

  ProgramBuilder builder(*compiled);
  for (const auto &[position, type] : llvm::enumerate(interface.arguments)) {
    const auto index = static_cast<unsigned>(position);
    const bool isAdded = index >= function.getNumArguments();
    if (isAdded)
      assumed.push_back({.shape = llvm::to_vector(llvm::cast<mlir::MemRefType>(type).getShape())});
    const bool isPinned =
        !isAdded && pins.contains(index) && fitsArgument(pins.at(index), original.getArgument(index));
    const bool isOutput = isAdded || (llvm::isa<mlir::MemRefType>(original.getArgumentTypes()[index]) &&
                                      llvm::isa<mlir::MemRefType>(function.getArgumentTypes()[index]));
    if (llvm::Error error =
            builder.addArgument(index, assumed[index], isPinned ? &pins.at(index) : nullptr, isOutput))
      return error;
  }
  for (const cost::AbsentGlobal &global : interface.absent)
    if (llvm::Error error = builder.addAbsent(global))
      return error;
  if (llvm::Error error = builder.addCall())
    return error;

  LoupeProgram own{.function = program.functionNumber,
                   .isBefore = program.side == beforeSide,
                   .isAfter = program.side == afterSide,
                   .marksLayers = program.layers.size() > 1,
                   .mayBeUndefined = mayBeUndefined(original, pins),
                   .vectorBits = core.vectorBits,
                   .seconds = program.seconds};
  setTolerance(own, {function, original});
  own.tolerance = program.tolerance.value_or(own.tolerance);
  builder.addDescription(own, program, core);
  EmittedCode code;
  if (llvm::Error error = objectOf(module, *target).moveInto(code.object))
    return error;
  return code;
}

} // namespace loupe::analysis
