#include "analysis/codegen/Emit.h"

#include "analysis/codegen/Target.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Target/TargetMachine.h>

namespace loupe::analysis {
namespace {

std::string forShell(llvm::StringRef text) {
  return "'" + llvm::join(llvm::split(text, '\''), "'\\''") + "'";
}

std::string commandsFor(const LoweringLog &log, const llvm::TargetMachine &target) {
  std::string script =
      "#!/bin/sh\n# Takes a file with the function and what it uses, and prints its assembly.\n";
  for (const std::string &step : log.ownSteps)
    script += "# No stock command does this step: " + step + ".\n";
  const std::string machine =
      llvm::formatv("-mtriple={0} -mcpu={1} -mattr={2} -target-abi={3}", target.getTargetTriple().str(),
                    target.getTargetCPU(), target.getTargetFeatureString(), target.Options.MCOptions.ABIName);
  return script + "mlir-opt \"$1\" --pass-pipeline=" +
         forShell("builtin.module(" + llvm::join(log.passes, ",") + ")") + " |\n" +
         "  mlir-translate --mlir-to-llvmir |\n" + "  opt -O2 " + machine +
         " --disable-builtin=memcpy --disable-builtin=memmove --disable-builtin=memset |\n" + "  llc -O2 " +
         machine + " --min-jump-table-entries=1000000\n";
}

} // namespace

llvm::Expected<EmittedCode> emitCode(mlir::FunctionOpInterface function, const Core &core,
                                     const cost::FirstPasses &firstPasses,
                                     std::vector<std::string> ownSteps) {
  const std::unique_ptr<llvm::TargetMachine> target = cost::createTargetMachine(core);
  LoweringLog log{.ownSteps = std::move(ownSteps)};
  llvm::Expected<cost::CompiledFunction> compiled =
      cost::compile(function, assumeArguments(function, {}), *target,
                    {.firstPasses = firstPasses, .log = &log, .forLinking = true});
  if (!compiled)
    return compiled.takeError();
  llvm::Module &module = *compiled->module;
  llvm::StripDebugInfo(module);
  // So that the text says which core it was optimized for.
  for (llvm::Function &each : module) {
    each.addFnAttr("target-cpu", target->getTargetCPU());
    each.addFnAttr("target-features", target->getTargetFeatureString());
  }
  module.addModuleFlag(llvm::Module::Error, "target-abi",
                       llvm::MDString::get(module.getContext(), target->Options.MCOptions.ABIName));

  EmittedCode code{.commands = commandsFor(log, *target)};
  llvm::raw_string_ostream(code.llvmIr) << module;
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream out(object);
  llvm::legacy::PassManager passes;
  if (target->addPassesToEmitFile(passes, out, nullptr, llvm::CodeGenFileType::ObjectFile))
    return llvm::createStringError("LLVM can't write an object for this core");
  passes.run(module);
  code.object = object.str();
  return code;
}

} // namespace loupe::analysis
