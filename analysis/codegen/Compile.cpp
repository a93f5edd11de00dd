#include "analysis/codegen/Compile.h"

#include "analysis/codegen/Remarks.h"
#include "analysis/lowering/Extract.h"
#include "support/text/ElideData.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/UB/IR/UBOps.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Pass/PassRegistry.h>

namespace loupe::analysis::cost {
namespace {

/// Whether the elements are the user's data, and no pattern such as a mask or a sequence of indices.
bool isData(mlir::DenseElementsAttr elements) {
  if (elements.isSplat() || elements.getNumElements() <= largestShownConstant ||
      elements.getElementType().isInteger(1))
    return false;
  if (!elements.getElementType().isIntOrIndex())
    return true;
  const auto values = llvm::to_vector(elements.getValues<llvm::APInt>());
  return !llvm::all_of(llvm::seq<size_t>(2, values.size()), [&](size_t index) {
    return values[index] - values[index - 1] == values[1] - values[0];
  });
}

/// Folding would turn data into immediates of the assembly, which reports show. Nothing folds a resource.
void turnDataIntoResources(mlir::ModuleOp module) {
  using namespace mlir;
  module.walk([](arith::ConstantOp constant) {
    const auto elements = dyn_cast<DenseIntOrFPElementsAttr>(constant.getValue());
    if (!elements || !elements.getElementType().isIntOrFloat() ||
        elements.getElementType().getIntOrFloatBitWidth() % 8 != 0 ||
        elements.getNumElements() > largestVisibleConstant || !isData(elements))
      return;
    const auto type = RankedTensorType::get(elements.getType().getShape(), elements.getElementType());
    constant.getContext()->loadDialect<vector::VectorDialect, ub::UBDialect>();
    ImplicitLocOpBuilder builder(constant.getLoc(), constant);
    Value hidden = arith::ConstantOp::create(
        builder, DenseResourceElementsAttr::get(
                     type, "data", HeapAsmResourceBlob::allocateAndCopyWithAlign(elements.getRawData(), 8)));
    if (const auto vector = dyn_cast<VectorType>(constant.getType()))
      hidden = vector::TransferReadOp::create(
          builder, vector, hidden,
          SmallVector<Value>(vector.getRank(), arith::ConstantIndexOp::create(builder, 0)),
          /*padding=*/std::nullopt, SmallVector<bool>(vector.getRank(), true));
    constant.replaceAllUsesWith(hidden);
    constant.erase();
  });
}

/// Hides weights, which may be huge or elided, and variables, which other functions may have written.
/// With `keepValues`, it only names those that have one, for `optimize` to hide.
std::vector<std::string> hideGlobalValues(mlir::ModuleOp module, bool keepValues) {
  std::vector<std::string> kept;
  for (auto global : module.getOps<mlir::memref::GlobalOp>()) {
    const mlir::Attribute value = global.getInitialValueAttr();
    if (const auto elements = llvm::dyn_cast_if_present<mlir::DenseElementsAttr>(value);
        elements && global.getConstant() && elements.getNumElements() <= largestVisibleConstant &&
        !isData(elements))
      continue;
    const auto resource = llvm::dyn_cast_if_present<mlir::DenseResourceElementsAttr>(value);
    if (keepValues && value && (!resource || resource.getRawHandle().getBlob()))
      kept.push_back(global.getName().str());
    else
      global.removeInitialValueAttr();
    global.setPublic();
  }
  return kept;
}

/// An unranked argument arrives as a pointer to its sizes, which the estimate could not follow.
void giveArgumentsRanks(mlir::FunctionOpInterface function) {
  using namespace mlir;
  for (BlockArgument argument : function.getArguments()) {
    auto unranked = dyn_cast<ShapedType>(argument.getType());
    if (!unranked || unranked.hasRank())
      continue;
    const auto cast = llvm::find_if(argument.getUsers(), llvm::IsaPred<tensor::CastOp, memref::CastOp>);
    if (cast == argument.getUsers().end())
      continue;
    Operation *back = OpBuilder::atBlockBegin(&function.front()).clone(**cast);
    argument.replaceAllUsesExcept(back->getResult(0), back);
    argument.setType(back->getResult(0).getType());
    back->getResult(0).setType(unranked);
    function.setType(function.cloneTypeWith(function.front().getArgumentTypes(), function.getResultTypes()));
  }
}

/// MLIR passes a memref as two pointers, an offset, its sizes and its strides.
std::vector<Parameter> unpackArguments(mlir::FunctionOpInterface bufferized,
                                       llvm::ArrayRef<AssumedArgument> arguments) {
  std::vector<Parameter> parameters;
  for (auto [index, type, assumed] : llvm::enumerate(bufferized.getArgumentTypes(), arguments)) {
    auto argument = static_cast<unsigned>(index);
    Parameter address = {static_cast<int64_t>(index + 256) << 44, argument, true};
    auto memref = llvm::dyn_cast<mlir::MemRefType>(type);
    if (llvm::isa<mlir::UnrankedMemRefType>(type)) {
      parameters.insert(parameters.end(), {{std::nullopt, argument}, address});
    } else if (!memref) {
      parameters.push_back(llvm::isa<mlir::LLVM::LLVMPointerType>(type) ? address
                                                                        : Parameter{assumed.value, argument});
    } else {
      parameters.insert(parameters.end(), {address, address, {0, argument}});
      for (int64_t extent : assumed.shape)
        parameters.push_back({extent, argument});
      for (size_t dimension = 1; dimension <= assumed.shape.size(); ++dimension) {
        uint64_t stride = 1;
        for (int64_t extent : llvm::drop_begin(assumed.shape, dimension))
          stride *= extent;
        parameters.push_back({static_cast<int64_t>(stride), argument});
      }
    }
  }
  return parameters;
}

/// Code that the user lowered may hold them. The code generator would make each a loop over single bytes, too
/// late for the vectorizer.
void turnLongCopiesIntoLoops(llvm::Module &module, llvm::TargetMachine &target, LoweringLog *log) {
  constexpr uint64_t longestInline = 64;
  llvm::SmallVector<llvm::MemIntrinsic *> calls;
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *call = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction);
          call && (!call->getLengthInBytes() || call->getLengthInBytes()->ugt(longestInline)))
        calls.push_back(call);
  for (llvm::MemIntrinsic *call : calls) {
    const llvm::TargetTransformInfo costs = target.getTargetTransformInfo(*call->getFunction());
    if (auto *copy = llvm::dyn_cast<llvm::MemCpyInst>(call))
      llvm::expandMemCpyAsLoop(copy, costs);
    else if (auto *fill = llvm::dyn_cast<llvm::MemSetInst>(call))
      llvm::expandMemSetAsLoop(fill);
    else if (!llvm::expandMemMoveAsLoop(llvm::cast<llvm::MemMoveInst>(call), costs))
      continue;
    call->eraseFromParent();
  }
  if (log && !calls.empty())
    log->ownSteps.emplace_back("turn memcpy, memmove and memset into loops before LLVM optimizes");
}

void optimize(llvm::Module &module, llvm::TargetMachine &target, llvm::ArrayRef<std::string> hidden) {
  // A definition that another may replace tells LLVM as little as none.
  for (const std::string &name : hidden)
    module.getNamedGlobal(name)->setLinkage(llvm::GlobalValue::WeakAnyLinkage);

  // Otherwise LLVM turns loops that copy or fill back into calls, whose work can't be counted.
  llvm::TargetLibraryInfoImpl library(target.getTargetTriple());
  for (llvm::LibFunc function : {llvm::LibFunc_memcpy, llvm::LibFunc_memmove, llvm::LibFunc_memset})
    library.setUnavailable(function);

  llvm::PipelineTuningOptions tuning;
  tuning.SLPVectorization = true;
  llvm::PassBuilder builder(&target, tuning);
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  functions.registerPass([&] { return llvm::TargetLibraryAnalysis(library); });
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2).run(module, modules);
  // Two objects may each have a constant of this name.
  for (const std::string &name : hidden)
    if (llvm::GlobalVariable *global = module.getNamedGlobal(name); global->isConstant())
      global->setLinkage(llvm::GlobalValue::InternalLinkage);
}

void addDriver(llvm::Function &entry) {
  llvm::Module &module = *entry.getParent();
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Type *word = builder.getInt64Ty();
  llvm::Constant *table =
      module.getOrInsertGlobal(parameterTableName, llvm::ArrayType::get(word, entry.arg_size()));
  auto *driver = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                        llvm::Function::ExternalLinkage, driverName, module);
  driver->setDoesNotThrow();
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", driver));

  llvm::SmallVector<llvm::Value *> values;
  for (llvm::Argument &parameter : entry.args()) {
    llvm::Type *type = parameter.getType();
    if (!type->isIntOrPtrTy()) {
      values.push_back(llvm::PoisonValue::get(type));
      continue;
    }
    // Volatile, or a run of loads could become one vector load.
    llvm::Value *value =
        builder.CreateLoad(word, builder.CreateConstGEP1_64(word, table, parameter.getArgNo()), true);
    values.push_back(type->isPointerTy() ? builder.CreateIntToPtr(value, type)
                                         : builder.CreateSExtOrTrunc(value, type));
  }
  builder.CreateCall(&entry, values)->setCallingConv(entry.getCallingConv());
  builder.CreateRetVoid();
}

/// The user's passes may have added out-parameters, or have taken the memrefs apart already.
llvm::Expected<std::vector<Parameter>> parametersOf(mlir::FunctionOpInterface bufferized,
                                                    mlir::FunctionOpInterface written,
                                                    std::vector<AssumedArgument> arguments) {
  if (llvm::isa<mlir::LLVM::LLVMFuncOp>(bufferized) && !llvm::isa<mlir::LLVM::LLVMFuncOp>(written)) {
    mlir::OwningOpRef<mlir::ModuleOp> ours = extractFunction(written);
    if (llvm::Error error = bufferize(*ours))
      return error;
    std::vector<Parameter> parameters =
        unpackArguments(ours->lookupSymbol<mlir::FunctionOpInterface>(written.getNameAttr()), arguments);
    if (parameters.size() == bufferized.getNumArguments())
      return parameters;
  } else if (bufferized.getNumArguments() >= arguments.size()) {
    for (const mlir::Type added : bufferized.getArgumentTypes().drop_front(arguments.size()))
      if (auto buffer = llvm::dyn_cast<mlir::MemRefType>(added); buffer && buffer.hasStaticShape())
        arguments.push_back({.shape = llvm::to_vector(buffer.getShape())});
    const auto keepsRank = [](mlir::Type type, const AssumedArgument &argument) {
      const auto buffer = llvm::dyn_cast<mlir::MemRefType>(type);
      return !buffer || buffer.getRank() == std::ssize(argument.shape);
    };
    if (llvm::equal(bufferized.getArgumentTypes(), arguments, keepsRank))
      return unpackArguments(bufferized, arguments);
  }
  return llvm::createStringError(
      "after the passes of --lowering, its arguments can't be matched with those as written");
}

} // namespace

llvm::Expected<CompiledFunction> compile(mlir::FunctionOpInterface function,
                                         llvm::ArrayRef<AssumedArgument> arguments,
                                         llvm::TargetMachine &target, const CompileOptions &options) {
  mlir::OwningOpRef<mlir::ModuleOp> module = extractFunction(function);
  if (!options.forLinking)
    giveArgumentsRanks(llvm::cast<mlir::FunctionOpInterface>(module->getBody()->front()));
  if (llvm::Error error =
          options.firstPasses ? options.firstPasses(*module, options.log) : llvm::Error::success())
    return error;
  turnDataIntoResources(*module);
  if (llvm::Error error = bufferize(*module, options.log))
    return error;
  const std::vector<std::string> hidden = hideGlobalValues(*module, options.forLinking);
  if (options.log && !hidden.empty())
    options.log->ownSteps.emplace_back("hide the values of weights and variables from LLVM");

  auto bufferized = module->lookupSymbol<mlir::FunctionOpInterface>(function.getNameAttr());
  if (!bufferized)
    return llvm::createStringError("the passes of --lowering removed or renamed the function");
  CompiledFunction compiled;
  if (llvm::Error error = parametersOf(bufferized, function, arguments.vec()).moveInto(compiled.parameters))
    return error;
  compiled.buffers = lifetimesIn(bufferized);
  if (options.forLinking)
    bufferized->setAttr(mlir::LLVM::LLVMDialect::getEmitCWrapperAttrName(),
                        mlir::UnitAttr::get(module->getContext()));
  if (llvm::Error error = lowerToLlvmDialect(*module, options.log))
    return error;

  // Instructions get their lines only inside a scope. No DWARF is wanted.
  mlir::PassManager scopes(module->getContext());
  scopes.enableVerifier(false);
  if (failed(mlir::parsePassPipeline("ensure-debug-info-scope-on-llvm-func{emission-kind=None}", scopes)) ||
      failed(scopes.run(*module)))
    return llvm::createStringError("could not tie the code to its lines");

  compiled.context = std::make_unique<llvm::LLVMContext>();
  if (llvm::Error error = translateToLlvmIr(*module, target, *compiled.context).moveInto(compiled.module))
    return error;

  llvm::Function *entry = compiled.module->getFunction(function.getName());
  for (llvm::Function &each : *compiled.module) {
    if (each.isDeclaration())
      continue;
    const bool isWrapper = options.forLinking && each.getName() == ("_mlir_ciface_" + entry->getName()).str();
    // The wrapper is to run the function's own code, not a copy.
    for (llvm::User *user : entry->users())
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(user);
          isWrapper && call && call->getFunction() == &each)
        call->setIsNoInline();
    each.setLinkage(&each == entry || isWrapper ? llvm::Function::ExternalLinkage
                                                : llvm::Function::InternalLinkage);
    each.setDoesNotThrow();
    each.addFnAttr("no-jump-tables", "true");
  }
  turnLongCopiesIntoLoops(*compiled.module, target, options.log);
  compiled.remarks =
      collectVectorizerRemarks(*compiled.context, [&] { optimize(*compiled.module, target, hidden); });
  if (!options.forLinking)
    addDriver(*entry);
  return compiled;
}

} // namespace loupe::analysis::cost
