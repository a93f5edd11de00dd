#include "analysis/cost/riscv/MachineCode.h"

#include "analysis/cost/riscv/Decoder.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/AsmPrinter.h>
#include <llvm/CodeGen/AsmPrinterHandler.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSection.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/MCSymbol.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>

namespace loupe::analysis::cost {
namespace {

/// Stands where an assembly or object file would be written.
class CodeRecorder : public llvm::MCStreamer {
public:
  CodeRecorder(llvm::MCContext &context, const llvm::TargetMachine &target, int vectorBits, MachineCode &code)
      : MCStreamer(context), decoder(target, vectorBits, code.addresses), code(code) {
    context.setUseNamesOnTempLabels(true);
    target.getTarget().createNullTargetStreamer(*this);
  }

  void emitInstruction(const llvm::MCInst &encoded, const llvm::MCSubtargetInfo &) override {
    if (!origin)
      return;
    code.instructions.push_back(decoder.decode(encoded, *origin));
    code.instructions.back().labels = std::exchange(labels, {});
    code.functions.back().end = static_cast<int>(code.instructions.size());
  }

  void emitLabel(llvm::MCSymbol *symbol, llvm::SMLoc place) override {
    MCStreamer::emitLabel(symbol, place);
    llvm::StringRef section = getCurrentSectionOnly()->getName();
    bool isReadOnly = section.starts_with(".rodata") || section.starts_with(".srodata");
    constant = isReadOnly ? &code.constants[decoder.addressOf(symbol->getName())] : nullptr;
    if (symbol->getName().starts_with(".LBB"))
      labels.push_back(symbol->getName().str());
  }

  void emitBytes(llvm::StringRef bytes) override {
    if (constant)
      *constant += bytes;
  }

  // What follows a gap or an address in a constant stays unknown.
  void emitFill(const llvm::MCExpr &, uint64_t, llvm::SMLoc) override { constant = nullptr; }
  void emitValueImpl(const llvm::MCExpr *, unsigned, llvm::SMLoc) override { constant = nullptr; }
  bool emitSymbolAttribute(llvm::MCSymbol *, llvm::MCSymbolAttr) override { return true; }
  void emitCommonSymbol(llvm::MCSymbol *, uint64_t, llvm::Align) override {}

  void beginFunction(llvm::StringRef name) {
    int next = static_cast<int>(code.instructions.size());
    code.functions.push_back({name.str(), next, next});
    labels.clear();
  }

  void setOrigin(const llvm::MachineInstr *instruction) { origin = instruction; }

private:
  Decoder decoder;
  MachineCode &code;
  const llvm::MachineInstr *origin = nullptr;
  std::vector<std::string> labels;
  std::string *constant = nullptr;
};

/// Tells the recorder what the instructions that it is about to get were made from.
class OriginTracker : public llvm::AsmPrinterHandler {
public:
  explicit OriginTracker(CodeRecorder &recorder) : recorder(recorder) {}

  void beginFunction(const llvm::MachineFunction *function) override {
    recorder.beginFunction(function->getName());
  }
  void beginInstruction(const llvm::MachineInstr *instruction) override { recorder.setOrigin(instruction); }
  void endInstruction() override { recorder.setOrigin(nullptr); }
  void endFunction(const llvm::MachineFunction *) override {}
  void endModule() override {}

private:
  CodeRecorder &recorder;
};

void keepFirstError(const llvm::DiagnosticInfo *diagnostic, void *message) {
  auto &text = *static_cast<std::string *>(message);
  if (diagnostic->getSeverity() != llvm::DS_Error || !text.empty())
    return;
  llvm::raw_string_ostream stream(text);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
}

} // namespace

llvm::Expected<MachineCode> generateCode(llvm::Module &module, llvm::TargetMachine &target, int vectorBits) {
  for (const llvm::Function &function : module)
    for (const llvm::BasicBlock &block : function)
      for (const llvm::Instruction &instruction : block)
        if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction); call && call->isInlineAsm())
          return llvm::createStringError("inline assembly can't be counted");

  MachineCode code;
  llvm::legacy::PassManager passes;
  passes.add(new llvm::TargetLibraryInfoWrapperPass(target.getTargetTriple()));
  auto *machineInfo = new llvm::MachineModuleInfoWrapperPass(&target);
  llvm::TargetPassConfig *config = target.createPassConfig(passes);
  config->setDisableVerify(true);
  passes.add(config);
  passes.add(machineInfo);
  config->addISelPasses();
  config->addMachinePasses();
  config->setInitialized();

  auto recorder =
      std::make_unique<CodeRecorder>(machineInfo->getMMI().getContext(), target, vectorBits, code);
  auto tracker = std::make_unique<OriginTracker>(*recorder);
  llvm::AsmPrinter *printer = target.getTarget().createAsmPrinter(target, std::move(recorder));
  printer->addAsmPrinterHandler(std::move(tracker));
  passes.add(printer);

  std::string error;
  module.getContext().setDiagnosticHandlerCallBack(keepFirstError, &error);
  passes.run(module);
  module.getContext().setDiagnosticHandlerCallBack(nullptr);
  if (!error.empty())
    return llvm::createStringError("LLVM could not generate code: " + llvm::StringRef(error).trim());
  return code;
}

} // namespace loupe::analysis::cost
