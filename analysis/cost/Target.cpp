#include "analysis/cost/Target.h"

#include "analysis/cost/Estimate.h"

#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/RISCVTargetParser.h>

extern "C" void LLVMInitializeRISCVTargetMCA();

namespace loupe::analysis {
namespace {

llvm::Triple riscvTriple() { return llvm::Triple("riscv64-unknown-linux-gnu"); }

const llvm::Target &riscvTarget() {
  static const llvm::Target *const target = [] {
    LLVMInitializeRISCVTargetInfo();
    LLVMInitializeRISCVTarget();
    LLVMInitializeRISCVTargetMC();
    LLVMInitializeRISCVAsmPrinter();
    LLVMInitializeRISCVTargetMCA();
    std::string error;
    return llvm::TargetRegistry::lookupTarget(riscvTriple(), error);
  }();
  return *target;
}

/// Some cores have a vector unit, but a model of their scalar side only.
bool modelsVectors(const llvm::MCSchedModel &model) {
  static const unsigned vsetvliClass = [] {
    std::unique_ptr<llvm::MCInstrInfo> opcodes(riscvTarget().createMCInstrInfo());
    unsigned opcode = opcodes->getNumOpcodes() - 1;
    while (opcodes->getName(opcode) != "VSETVLI")
      --opcode;
    return opcodes->get(opcode).getSchedClass();
  }();
  return model.hasInstrSchedModel() && model.getSchedClassDesc(vsetvliClass)->isValid();
}

std::vector<CoreInfo> findCores() {
  const llvm::SmallVector<llvm::StringRef> featured = {"spacemit-x60", "sifive-x280", "sifive-p670"};
  llvm::SmallVector<llvm::StringRef> names = featured;
  llvm::RISCV::fillValidCPUArchList(names, /*IsRV64=*/true);

  std::vector<CoreInfo> found;
  for (llvm::StringRef name : names) {
    auto isNamed = [&](const CoreInfo &core) { return core.name == name; };
    if (!llvm::RISCV::getMArchFromMcpu(name).contains("_v1p0") || llvm::any_of(found, isNamed))
      continue;
    std::unique_ptr<llvm::MCSubtargetInfo> subtarget(
        riscvTarget().createMCSubtargetInfo(riscvTriple(), name, ""));
    if (!modelsVectors(subtarget->getSchedModel()))
      continue;
    int bits = 128;
    while (bits < 65536 && subtarget->checkFeatures("+zvl" + std::to_string(2 * bits) + "b"))
      bits *= 2;
    found.push_back({name.str(), bits, llvm::is_contained(featured, name)});
  }
  return found;
}

} // namespace

const std::vector<CoreInfo> &cores() {
  static const std::vector<CoreInfo> all = findCores();
  return all;
}

std::unique_ptr<llvm::TargetMachine> cost::createTargetMachine(const CoreInfo &core,
                                                               llvm::StringRef features) {
  // Andes' own branches and address arithmetic can't be followed when counting.
  std::string allFeatures = features.empty() ? "-xandesperf" : "-xandesperf," + features.str();
  llvm::TargetOptions options;
  options.MCOptions.ABIName = "lp64d";
  return std::unique_ptr<llvm::TargetMachine>(
      riscvTarget().createTargetMachine(riscvTriple(), core.name, allFeatures, options, llvm::Reloc::Static));
}

} // namespace loupe::analysis
