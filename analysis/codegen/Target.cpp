#include "analysis/codegen/Target.h"

#include <llvm/MC/MCSubtargetInfo.h>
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

llvm::Error cost::addFeatures(Core &core, llvm::StringRef features) {
  if (features.empty())
    return llvm::Error::success();
  const auto subtargetWith = [&](llvm::StringRef list) {
    return std::unique_ptr<llvm::MCSubtargetInfo>(
        riscvTarget().createMCSubtargetInfo(riscvTriple(), core.name, list));
  };
  const auto known = subtargetWith("")->getAllProcessorFeatures();
  for (const llvm::StringRef feature : llvm::split(features, ',')) {
    if (!feature.starts_with("+") && !feature.starts_with("-"))
      return llvm::createStringError("'" + feature + "' in --mattr must start with + or -");
    if (llvm::none_of(known,
                      [&](const llvm::SubtargetFeatureKV &it) { return feature.drop_front() == it.Key; }))
      return llvm::createStringError("unknown feature '" + feature.drop_front() +
                                     "' in --mattr; `llc -mtriple=riscv64 -mattr=help` lists them");
  }
  const std::unique_ptr<llvm::MCSubtargetInfo> subtarget = subtargetWith(features);
  const auto has = [&](llvm::StringRef name) {
    return llvm::any_of(known, [&](const llvm::SubtargetFeatureKV &it) {
      return name == it.Key && subtarget->hasFeature(it.Value);
    });
  };
  for (const llvm::StringRef needed : {"+64bit", "+d", "-32bit", "-e"})
    if (has(needed.drop_front()) != needed.starts_with("+"))
      return llvm::createStringError("--mattr must leave the core with " + needed + ", for the lp64d ABI");
  constexpr int longestVector = 65536;
  for (int bits = 32; bits <= longestVector; bits *= 2)
    if (has("zvl" + std::to_string(bits) + "b"))
      core.vectorBits = bits;
  core.features = features;
  return llvm::Error::success();
}

std::unique_ptr<llvm::TargetMachine> cost::createTargetMachine(const Core &core, llvm::StringRef features) {
  // Andes' own branches and address arithmetic can't be followed when counting.
  std::string allFeatures = "-xandesperf";
  for (const llvm::StringRef more : {llvm::StringRef(core.features), features})
    allFeatures += more.empty() ? "" : "," + more.str();
  llvm::TargetOptions options;
  options.MCOptions.ABIName = "lp64d";
  return std::unique_ptr<llvm::TargetMachine>(
      riscvTarget().createTargetMachine(riscvTriple(), core.name, allFeatures, options, llvm::Reloc::Static));
}

} // namespace loupe::analysis
