#include "analysis/check/execute/HostProgram.h"

#include "analysis/check/execute/Runtime.h"
#include "analysis/check/instrument/Hooks.h"
#include "analysis/check/instrument/ParallelLoops.h"
#include "analysis/check/instrument/Poison.h"
#include "analysis/lowering/Lowering.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h>
#include <llvm/ExecutionEngine/SectionMemoryManager.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace loupe::analysis::check {
namespace {

/// Nothing in the object is registered with this process, and only the runtime's symbols resolve.
class ConfinedMemory : public llvm::SectionMemoryManager {
public:
  ConfinedMemory() : SectionMemoryManager(nullptr, /*ReserveAlloc=*/true) {}

  void registerEHFrames(uint8_t *, uint64_t, size_t) override {}
  uint64_t getSymbolAddress(const std::string &name) override {
    return reinterpret_cast<uint64_t>(findRuntimeSymbol(name));
  }
};

llvm::Error unavailable(llvm::StringRef symbol) {
  return llvm::createStringError("it uses '" + symbol +
                                 "', and only allocation, math and MLIR's print helpers are available");
}

/// The assembler would act on assembly, `.incbin` for one, before any filter is on.
llvm::Error refuseWhatActsEarly(const llvm::Module &module) {
  bool hasAssembly = !module.getModuleInlineAsm().empty();
  for (const llvm::Function &function : module)
    for (const llvm::Instruction &instruction : llvm::instructions(function))
      if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        hasAssembly |= call->isInlineAsm();
  if (hasAssembly)
    return llvm::createStringError("it holds inline assembly");
  if (!module.ifunc_empty())
    return llvm::createStringError("it uses an ifunc");
  if (llvm::any_of(module.globals(),
                   [](const llvm::GlobalVariable &global) { return global.isThreadLocal(); }))
    return llvm::createStringError("it uses a thread-local global");
  // Before optimization, so that the answer does not depend on what that removes.
  for (const llvm::GlobalValue &value : module.global_values())
    if (value.isDeclaration() && !value.use_empty() && !value.getName().starts_with("llvm.") &&
        !findRuntimeSymbol(value.getName()))
      return unavailable(value.getName());
  return llvm::Error::success();
}

void guardDivision(llvm::Instruction &division) {
  using namespace llvm::PatternMatch;
  llvm::Value *divisor = division.getOperand(1);
  if (match(divisor, m_StrictlyPositive()))
    return;
  llvm::IRBuilder<> builder(&division);
  llvm::Type *type = divisor->getType();
  llvm::Value *undefined = builder.CreateIsNull(divisor);
  if (division.getOpcode() == llvm::Instruction::SDiv || division.getOpcode() == llvm::Instruction::SRem) {
    auto *lowest = llvm::ConstantInt::get(type, llvm::APInt::getSignedMinValue(type->getScalarSizeInBits()));
    llvm::Value *isLowest = builder.CreateICmpEQ(division.getOperand(0), lowest);
    llvm::Value *byMinusOne = builder.CreateICmpEQ(divisor, llvm::Constant::getAllOnesValue(type));
    undefined = builder.CreateOr(undefined, builder.CreateAnd(isLowest, byMinusOne));
  }
  if (type->isVectorTy())
    undefined = builder.CreateOrReduce(undefined);
  builder.SetInsertPoint(
      llvm::SplitBlockAndInsertIfThen(undefined, division.getIterator(), /*Unreachable=*/true));
  builder.CreateCall(
      division.getModule()->getOrInsertFunction(hooks::fail, builder.getVoidTy(), builder.getInt64Ty()),
      builder.getInt64(hooks::divisionFault));
}

/// Leaves LLVM no freedom that it could use differently on the two sides.
void pinSemantics(llvm::Module &module, bool reportsPoison) {
  std::vector<llvm::Instruction *> instructions;
  for (llvm::Function &function : module) {
    junkPoison(function, reportsPoison);
    llvm::append_range(instructions, llvm::make_pointer_range(llvm::instructions(function)));
  }
  for (llvm::Instruction *instruction : instructions) {
    instruction->dropPoisonGeneratingFlags();
    if (llvm::isa<llvm::FPMathOperator>(instruction))
      instruction->copyFastMathFlags(llvm::FastMathFlags());
    // Buffers end at a guard page, however that aligns them.
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) && !instruction->isAtomic() &&
        llvm::getLoadStoreType(instruction)->isVectorTy())
      llvm::setLoadStoreAlignment(instruction, llvm::Align(1));
    if (instruction->isIntDivRem())
      guardDivision(*instruction);
  }

  for (llvm::Function &function : module) {
    function.addFnAttr(llvm::Attribute::NoUnwind);
    if (function.getName() == hooks::fail)
      function.setDoesNotReturn();
    if (function.getName() == hooks::junkInteger || function.getName() == hooks::junkFloat) {
      function.setDoesNotAccessMemory();
      function.setWillReturn();
    }
    // Probes make a frame that is too large meet the stack's guard.
    if (!function.isDeclaration())
      function.addFnAttr("probe-stack", "inline-asm");
  }
}

/// Without a target, the passes take no instruction to be legal that a generic machine lacks.
void runPasses(llvm::Module &module, llvm::TargetMachine *target, const std::string &pipeline) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  llvm::cantFail(llvm::unwrap(LLVMRunPasses(wrap(&module), ("function(" + pipeline + ")").c_str(),
                                            reinterpret_cast<LLVMTargetMachineRef>(target), options)));
  LLVMDisposePassBuilderOptions(options);
}

llvm::Expected<Program> load(const llvm::MemoryBuffer &code) {
  auto object = llvm::object::ObjectFile::createObjectFile(code.getMemBufferRef());
  if (!object)
    return object.takeError();
  // Code generation adds calls of its own, and the linker aborts on one that it can't resolve.
  for (const llvm::object::SymbolRef &symbol : (*object)->symbols()) {
    const llvm::StringRef name = llvm::cantFail(symbol.getName());
    if ((llvm::cantFail(symbol.getFlags()) & llvm::object::SymbolRef::SF_Undefined) && !name.empty() &&
        !findRuntimeSymbol(name))
      return unavailable(name);
  }
  Program program{std::make_unique<ConfinedMemory>()};
  llvm::RuntimeDyld linker(*program.memory, *program.memory);
  linker.loadObject(**object);
  if (!linker.hasError())
    linker.finalizeWithMemoryManagerLocking();
  if (linker.hasError())
    return llvm::createStringError(linker.getErrorString());
  program.entry = reinterpret_cast<EntryPoint>(linker.getSymbol(hooks::entry).getAddress());
  return program;
}

} // namespace

llvm::Expected<Program> compileForHost(mlir::ModuleOp module, Variant variant, ProgramOptions options) {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  auto host = llvm::orc::JITTargetMachineBuilder::detectHost();
  if (!host)
    return host.takeError();
  host->setCodeGenOptLevel(options.optimize ? llvm::CodeGenOptLevel::Less : llvm::CodeGenOptLevel::None);
  host->getOptions().AllowFPOpFusion = llvm::FPOpFusion::Strict;
  host->getOptions().TrapUnreachable = true;
  // Their conversions to bf16 flush subnormals, which would make a verdict depend on the host.
  if (host->getTargetTriple().isX86())
    host->addFeatures({"-avx512bf16", "-avxneconvert"});
  auto target = host->createTargetMachine();
  if (!target)
    return target.takeError();

  llvm::LLVMContext context;
  auto translated = translateToLlvmIr(module, **target, context);
  if (!translated)
    return translated.takeError();
  llvm::StripDebugInfo(**translated);
  if (llvm::Error error = refuseWhatActsEarly(**translated))
    return error;
  pinSemantics(**translated, options.reportsPoison);
  if (variant == Variant::WithNoise)
    addRoundingNoise(**translated, options.noise);
  if (variant == Variant::WithRaceSearch) {
    runPasses(**translated, nullptr, "scalarize-masked-mem-intrin");
    reportAccesses(**translated);
  } else {
    unmarkParallelLoops(**translated);
  }
  // Even the short list saves more time in code generation than it takes.
  const std::string tidy = "instsimplify,early-cse,simplifycfg,adce";
  // Unless it is split first, a vector of 28 lanes would pass from block to block as 28 scalars. No float has
  // a flag by now, so vectorizing reorders no sum.
  const std::string loops =
      ",scalarizer<min-bits=256;load-store>,sroa,reassociate,loop-mssa(loop-rotate,licm),"
      "early-cse,simplifycfg,loop-vectorize";
  runPasses(**translated, target->get(), tidy + (options.optimize ? loops : ""));
  auto code = llvm::orc::SimpleCompiler(**target)(**translated);
  if (!code)
    return code.takeError();
  return load(**code);
}

} // namespace loupe::analysis::check
