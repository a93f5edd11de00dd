#include "analysis/codegen/Emit.h"

#include "analysis/codegen/Abi.h"
#include "analysis/codegen/Header.h"
#include "analysis/codegen/Target.h"
#include "analysis/cost/riscv/MachineCode.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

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

/// The code generator also uses vectors of its own accord, to merge stores and for short copies.
bool usesVectors(const llvm::Module &module, llvm::TargetMachine &target, const Core &core) {
  if (!target.getMCSubtargetInfo()->checkFeatures("+zve32x"))
    return false;
  for (const llvm::Function &function : module)
    if (llvm::any_of(llvm::instructions(function),
                     [](const llvm::Instruction &it) { return it.getType()->isVectorTy(); }))
      return true;
  const std::optional<cost::MachineCode> code =
      llvm::expectedToOptional(cost::generateCode(*llvm::CloneModule(module), target, core.vectorBits));
  return !code ||
         llvm::any_of(code->instructions, [](const cost::Instruction &it) { return it.vectorType >= 0; });
}

} // namespace

void finishForLinking(cost::CompiledFunction &compiled, llvm::TargetMachine &target, const Core &core) {
  llvm::Module &module = *compiled.module;
  llvm::StripDebugInfo(module);
  // So that the text says which core it was optimized for.
  for (llvm::Function &each : module) {
    each.addFnAttr("target-cpu", target.getTargetCPU());
    each.addFnAttr("target-features", target.getTargetFeatureString());
  }
  module.addModuleFlag(llvm::Module::Error, "target-abi",
                       llvm::MDString::get(module.getContext(), target.Options.MCOptions.ABIName));
  if (usesVectors(module, target, core))
    cost::trapOnShortVectors(*compiled.interface.entry, core.vectorBits);
}

llvm::Expected<std::string> objectOf(llvm::Module &module, llvm::TargetMachine &target) {
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream out(object);
  llvm::legacy::PassManager passes;
  if (target.addPassesToEmitFile(passes, out, nullptr, llvm::CodeGenFileType::ObjectFile))
    return llvm::createStringError("LLVM can't write an object for this core");
  passes.run(module);
  return object.str().str();
}

llvm::Expected<EmittedCode> emitCode(mlir::FunctionOpInterface function, const Core &core,
                                     EmitOptions options) {
  if (function.isExternal())
    return llvm::createStringError("the function has no body");
  const std::unique_ptr<llvm::TargetMachine> target = cost::createTargetMachine(core);
  LoweringLog log{.ownSteps = std::move(options.ownSteps)};
  llvm::Expected<cost::CompiledFunction> compiled = cost::compile(
      function, assumeArguments(function, {}), *target,
      {.firstPasses = options.firstPasses, .log = &log, .forLinking = true, .symbol = options.symbol});
  if (!compiled)
    return compiled.takeError();
  const cost::Interface &interface = compiled->interface;
  // Exporters name a model `main`. The C program that calls it has a `main` of its own.
  if (options.symbol.empty() && function.getName() == "main" && interface.wrapper)
    interface.entry->setLinkage(llvm::Function::InternalLinkage);
  finishForLinking(*compiled, *target, core);

  EmittedCode code{.commands = commandsFor(log, *target)};
  llvm::raw_string_ostream(code.llvmIr) << *compiled->module;
  if (llvm::Error error = headerOf(*compiled, core).moveInto(code.header))
    code.headerError = llvm::toString(std::move(error));
  for (const int line : interface.ownership.unfreedLines)
    code.warnings.push_back("the object never frees the buffer from line " + std::to_string(line) +
                            " of its code, because its last use can't be found");
  if (llvm::Error error = objectOf(*compiled->module, *target).moveInto(code.object))
    return error;
  return code;
}

} // namespace loupe::analysis
