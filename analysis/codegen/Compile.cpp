#include "analysis/codegen/Compile.h"

#include "analysis/codegen/Abi.h"
#include "analysis/codegen/Remarks.h"
#include "analysis/lowering/Extract.h"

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
#include <mlir/Pass/PassManager.h>
#include <mlir/Pass/PassRegistry.h>

namespace loupe::analysis::cost {
namespace {

constexpr llvm::StringLiteral wrapperPrefix = "_mlir_ciface_";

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

/// MLIR numbers these strings with one counter for the whole process, so earlier work would show in the code.
void renumberMessages(llvm::Module &module) {
  for (llvm::GlobalVariable &global : module.globals())
    for (const llvm::StringRef name : {"assert_msg", "vector_print_str"})
      if (global.hasPrivateLinkage() && global.getName().starts_with(name))
        global.setName(name);
}

void optimize(llvm::Module &module, llvm::TargetMachine &target) {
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
llvm::Error describeArguments(CompiledFunction &compiled, mlir::FunctionOpInterface bufferized,
                              mlir::FunctionOpInterface written, std::vector<AssumedArgument> arguments) {
  const auto describe = [&](mlir::FunctionOpInterface function) {
    Interface &interface = compiled.interface;
    compiled.parameters = unpackArguments(function, arguments);
    interface.arguments.assign(function.getArgumentTypes());
    interface.results.assign(function.getResultTypes());
    interface.ownership.callerFrees.resize(interface.results.size());
    for (const auto &[index, type] : llvm::enumerate(interface.arguments)) {
      const bool isTensor =
          index < written.getNumArguments() && llvm::isa<mlir::TensorType>(written.getArgumentTypes()[index]);
      interface.mayWrite.push_back(isTensor ? isWritable(written, index)
                                            : llvm::isa<mlir::BaseMemRefType>(type));
    }
  };
  if (llvm::isa<mlir::LLVM::LLVMFuncOp>(bufferized) && !llvm::isa<mlir::LLVM::LLVMFuncOp>(written)) {
    mlir::OwningOpRef<mlir::ModuleOp> ours = extractFunction(written);
    if (llvm::Error error = bufferize(*ours))
      return error;
    describe(ours->lookupSymbol<mlir::FunctionOpInterface>(written.getNameAttr()));
    if (compiled.parameters.size() == bufferized.getNumArguments())
      return llvm::Error::success();
  } else if (bufferized.getNumArguments() >= arguments.size()) {
    for (const mlir::Type added : bufferized.getArgumentTypes().drop_front(arguments.size()))
      if (auto buffer = llvm::dyn_cast<mlir::MemRefType>(added); buffer && buffer.hasStaticShape())
        arguments.push_back({.shape = llvm::to_vector(buffer.getShape())});
    const auto keepsRank = [](mlir::Type type, const AssumedArgument &argument) {
      const auto buffer = llvm::dyn_cast<mlir::MemRefType>(type);
      return !buffer || buffer.getRank() == std::ssize(argument.shape);
    };
    if (llvm::equal(bufferized.getArgumentTypes(), arguments, keepsRank)) {
      describe(bufferized);
      return llvm::Error::success();
    }
  }
  return llvm::createStringError(
      "after the passes of --lowering, its arguments can't be matched with those as written");
}

/// Takes a module from `extractFunction`.
llvm::Expected<Ownership> lowerToBuffers(mlir::ModuleOp module, Globals &globals,
                                         const CompileOptions &options) {
  auto function = llvm::cast<mlir::FunctionOpInterface>(module.getBody()->front());
  const mlir::StringAttr name = function.getNameAttr();
  if (!options.forLinking)
    giveArgumentsRanks(function);
  if (protectArguments(function) && options.log)
    options.log->ownSteps.emplace_back("mark the tensor arguments with bufferization.writable = false");
  LoweringLog::run(options.log, module, "give each elided constant a resource of its own",
                   [&](mlir::ModuleOp) { globals.separateElided(module); });
  if (llvm::Error error =
          options.firstPasses ? options.firstPasses(module, options.log) : llvm::Error::success())
    return error;
  turnDataIntoResources(module);
  return bufferizeAndFree(module, name, options.log);
}

/// Leaves only the function and its C interface visible to other objects, under the name `symbol`.
llvm::Error exportFunction(llvm::Module &module, Interface &interface, llvm::StringRef symbol) {
  for (llvm::Function &each : module) {
    if (each.isDeclaration())
      continue;
    const bool isExported = &each == interface.entry || &each == interface.wrapper;
    each.setLinkage(isExported ? llvm::Function::ExternalLinkage : llvm::Function::InternalLinkage);
    each.setDoesNotThrow();
    each.addFnAttr("no-jump-tables", "true");
  }
  // The wrapper is to run the function's own code, not a copy.
  for (llvm::User *user : interface.entry->users())
    if (auto *call = llvm::dyn_cast<llvm::CallBase>(user); call && call->getFunction() == interface.wrapper)
      call->setIsNoInline();
  for (const auto &[function, name] :
       {std::pair(interface.entry, symbol.str()), {interface.wrapper, (wrapperPrefix + symbol).str()}}) {
    if (!function || symbol.empty())
      continue;
    if (llvm::GlobalValue *other = module.getNamedValue(name); other && other != function)
      return llvm::createStringError("--symbol " + symbol + " is taken: the code uses another '" + name +
                                     "'");
    function->setName(name);
  }
  return llvm::Error::success();
}

} // namespace

llvm::Expected<std::vector<Lifetime>> buffersOf(mlir::FunctionOpInterface function) {
  mlir::OwningOpRef<mlir::ModuleOp> module = extractFunction(function);
  Globals globals;
  if (llvm::Error error = lowerToBuffers(*module, globals, {}).takeError())
    return error;
  return lifetimesIn(module->lookupSymbol<mlir::FunctionOpInterface>(function.getNameAttr()));
}

llvm::Expected<CompiledFunction> compile(mlir::FunctionOpInterface function,
                                         llvm::ArrayRef<AssumedArgument> arguments,
                                         llvm::TargetMachine &target, const CompileOptions &options) {
  mlir::OwningOpRef<mlir::ModuleOp> module = extractFunction(function);
  CompiledFunction compiled;
  Interface &interface = compiled.interface;
  Globals globals;
  if (llvm::Error error = lowerToBuffers(*module, globals, options).moveInto(interface.ownership))
    return error;
  globals.hideValues(*module, options.forLinking);
  if (options.log && globals.keepsHiddenValues())
    options.log->ownSteps.emplace_back("hide the values of weights and variables from LLVM");

  auto bufferized = module->lookupSymbol<mlir::FunctionOpInterface>(function.getNameAttr());
  if (!bufferized)
    return llvm::createStringError("the passes of --lowering removed or renamed the function");
  if (llvm::Error error = describeArguments(compiled, bufferized, function, arguments.vec()))
    return error;
  compiled.buffers = lifetimesIn(bufferized);
  LoweringLog::run(options.log, *module, "extend narrow integers as the psABI demands",
                   [&](mlir::ModuleOp) { extendNarrowIntegers(bufferized); });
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

  llvm::Module &code = *compiled.module;
  interface.entry = code.getFunction(function.getName());
  if (options.forLinking)
    interface.wrapper = code.getFunction((wrapperPrefix + function.getName()).str());
  if (llvm::Error error = exportFunction(code, interface, options.symbol))
    return error;
  renumberMessages(code);
  turnLongCopiesIntoLoops(code, target, options.log);
  compiled.remarks = collectVectorizerRemarks(
      *compiled.context, [&] { globals.whileHidden(code, [&] { optimize(code, target); }); });
  if (options.forLinking)
    interface.absent = globals.nameAbsent(code, interface.entry->getName());
  else
    addDriver(*interface.entry);
  return compiled;
}

} // namespace loupe::analysis::cost
