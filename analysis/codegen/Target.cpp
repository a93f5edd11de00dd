#include "analysis/codegen/Target.h"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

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

} // namespace

std::unique_ptr<llvm::TargetMachine> cost::createTargetMachine(const Core &core, llvm::StringRef features) {
  // Andes' own branches and address arithmetic can't be followed when counting.
  std::string allFeatures = features.empty() ? "-xandesperf" : "-xandesperf," + features.str();
  llvm::TargetOptions options;
  options.MCOptions.ABIName = "lp64d";
  return std::unique_ptr<llvm::TargetMachine>(
      riscvTarget().createTargetMachine(riscvTriple(), core.name, allFeatures, options, llvm::Reloc::Static));
}

} // namespace loupe::analysis
