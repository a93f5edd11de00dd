#include "analysis/cost/Compile.h"

#include "analysis/lowering/Extract.h"
#include "analysis/lowering/Lowering.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <mlir/Dialect/LLVMIR/LLVMTypes.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Pass/PassRegistry.h>

namespace loupe::analysis::cost {
namespace {

/// Hides weights, which may be huge or elided, and variables, which other functions may have written.
void hideGlobalValues(mlir::ModuleOp module) {
  for (auto global : module.getOps<mlir::memref::GlobalOp>()) {
    if (global.getConstant() && global.getType().getNumElements() <= largestVisibleConstant &&
        llvm::isa_and_nonnull<mlir::DenseElementsAttr>(global.getInitialValueAttr()))
      continue;
    global.removeInitialValueAttr();
    global.setPublic();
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

} // namespace

llvm::Expected<CompiledFunction> compile(mlir::FunctionOpInterface function,
                                         llvm::ArrayRef<AssumedArgument> arguments,
                                         llvm::TargetMachine &target) {
  mlir::OwningOpRef<mlir::ModuleOp> module = extractFunction(function);
  if (llvm::Error error = bufferize(*module))
    return error;
  hideGlobalValues(*module);

  CompiledFunction compiled;
  compiled.parameters =
      unpackArguments(module->lookupSymbol<mlir::FunctionOpInterface>(function.getNameAttr()), arguments);
  if (llvm::Error error = lowerToLlvmDialect(*module))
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
    each.setLinkage(&each == entry ? llvm::Function::ExternalLinkage : llvm::Function::InternalLinkage);
    each.setDoesNotThrow();
    each.addFnAttr("no-jump-tables", "true");
  }
  optimize(*compiled.module, target);
  addDriver(*entry);
  return compiled;
}

} // namespace loupe::analysis::cost
