#include "analysis/check/CheckSame.h"

#include "analysis/check/execute/HostProgram.h"
#include "analysis/check/instrument/Coverage.h"
#include "analysis/check/instrument/Declarations.h"
#include "analysis/check/instrument/Descriptors.h"
#include "analysis/check/instrument/FixedVectors.h"
#include "analysis/check/instrument/Harness.h"
#include "analysis/check/instrument/SeededWeights.h"
#include "analysis/check/verdict/DifferentialTest.h"
#include "analysis/lowering/Extract.h"
#include "analysis/lowering/Lowering.h"
#include "support/Limits.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/IR/DialectResourceBlobManager.h>

using namespace mlir;

namespace loupe::analysis {
namespace check {
namespace {

/// Loop trips from which optimizing takes less time than it saves.
constexpr double workWorthOptimizing = 2e6;

constexpr StringLiteral originalName = "the original";
constexpr StringLiteral changedName = "the changed function";

llvm::Error cannotRun(StringRef side, llvm::Error cause) {
  return llvm::createStringError(side + " can't be run: " + toString(std::move(cause)));
}

llvm::Error refuseIncomplete(FunctionOpInterface function, ModuleOp extracted) {
  if (!isa<func::FuncOp, LLVM::LLVMFuncOp>(function))
    return llvm::createStringError("it is a '" + function->getName().getStringRef() + "'");
  if (function.isExternal())
    return llvm::createStringError("it has no body");
  if (function->getBlock() && !function->getBlock()->getOps<LLVM::GlobalCtorsOp>().empty())
    return llvm::createStringError("its module has global constructors");
  bool elided = false;
  extracted.walk([&](Operation *op) {
    for (const NamedAttribute attribute : op->getAttrDictionary())
      if (auto resource = dyn_cast<DenseResourceElementsAttr>(attribute.getValue()))
        elided |= !resource.getRawHandle().getBlob();
  });
  return elided ? llvm::createStringError(
                      "its weights were elided from the file, and none can stand in for them")
                : llvm::Error::success();
}

llvm::Expected<Guards> guardAndBufferize(FunctionOpInterface function, ModuleOp module, bool countForLoops) {
  if (llvm::Error error = refuseIncomplete(function, module))
    return error;
  Guards guards = addGuards(module, countForLoops);
  if (llvm::Error error = bufferize(module))
    return error;
  // Bufferization has put the globals of its constants in front.
  if (Operation *first = module.lookupSymbol(function.getName()); first != &module.getBody()->front())
    first->moveBefore(&module.getBody()->front());
  return guards;
}

/// One side, from its text to its machine code.
class Side {
public:
  Side(FunctionOpInterface written, StringRef name, int vectorBits)
      : written(written), name(name), module(extractFunction(written)) {
    fixVectorLength(*module, vectorBits);
  }

  FunctionOpInterface function() { return cast<FunctionOpInterface>(module->getBody()->front()); }

  llvm::Error guard(bool countForLoops) {
    llvm::Error error = guardAndBufferize(written, *module, countForLoops).moveInto(guards);
    return error ? cannotRun(name, std::move(error)) : llvm::Error::success();
  }

  llvm::Error compile(ProgramOptions how) {
    options = how;
    llvm::Error error = lowerToLlvmDialect(*module);
    if (!error)
      error = compileForHost(*module, options).moveInto(program);
    return error ? cannotRun(name, std::move(error)) : llvm::Error::success();
  }

  EntryPoint noisyEntry() {
    if (!std::exchange(options.isNoisy, true))
      llvm::consumeError(compileForHost(*module, options).moveInto(noisy));
    return noisy.entry;
  }

  FunctionOpInterface written;
  StringRef name;
  OwningOpRef<ModuleOp> module;
  Guards guards;
  Program program;

private:
  ProgramOptions options;
  Program noisy;
};

llvm::Expected<Check> compileAndJudge(FunctionOpInterface before, FunctionOpInterface after,
                                      const CheckSettings &settings) {
  // Early enough for the answer to arrive before the caller gives up.
  const auto deadline = std::chrono::steady_clock::now() + limits::checkTime * 9 / 10;
  Side original(before, originalName, settings.vectorBits), changed(after, changedName, settings.vectorBits);
  callThroughDescriptors(*changed.module, original.function().getFunctionType());
  llvm::Expected<Signature> signature = sharedSignature(original.function(), changed.function());
  if (!signature)
    return signature.takeError();
  const Traits traits(*original.module, *changed.module);
  const SmallVector<Block *> branches = changedBranches(*original.module, *changed.module);
  std::vector<std::string> clauses = giveWeightsValues(*original.module, *changed.module);
  recordDeclaredCalls(*changed.module);
  if (const std::vector<std::string> declared = recordDeclaredCalls(*original.module); !declared.empty())
    clauses.push_back("calls to " + llvm::join(declared, ", ") + " are compared, not run");

  // An integer may span its whole type, and so make a `for` loop as good as endless.
  const bool takesIntegers = llvm::any_of(
      signature->arguments, [](const Parameter &argument) { return !argument.element.isFloat(); });
  changed.module->getContext()->loadDialect<arith::ArithDialect, func::FuncDialect>();
  std::vector<int> watchedLines = watch(branches);
  if (llvm::Error error = original.guard(takesIntegers))
    return error;
  if (llvm::Error error = changed.guard(/*countForLoops=*/false))
    return error;
  changed.guards.watchedLines = std::move(watchedLines);

  const double work = workOf(*original.module);
  const SizeSolver sizeSolver(original.function());
  llvm::Expected<std::vector<Output>> outputs =
      addEntries(*original.module, *changed.module, *signature, before);
  if (!outputs)
    return outputs.takeError();
  const bool optimize = work > workWorthOptimizing || !settings.arguments.empty();
  if (llvm::Error error = original.compile({optimize, /*reportsPoison=*/true}))
    return error;
  if (llvm::Error error = changed.compile({optimize}))
    return error;

  const InputSource inputs{
      *signature, traits, sizeSolver, original.guards, settings.arguments, work, settings.tolerance == 0};
  Check verdict = judge({{original.program.entry, original.guards, [&] { return original.noisyEntry(); }},
                         {changed.program.entry, changed.guards, [&] { return changed.noisyEntry(); }},
                         inputs,
                         *outputs,
                         settings,
                         deadline});
  if (verdict.verdict != Verdict::Unchecked)
    for (const std::string &clause : clauses)
      verdict.detail += "; " + clause;
  return verdict;
}

} // namespace
} // namespace check

Check checkSame(FunctionOpInterface before, FunctionOpInterface after, const CheckSettings &settings) {
  llvm::Expected<Check> verdict = check::compileAndJudge(before, after, settings);
  return verdict ? *verdict : Check{.detail = toString(verdict.takeError()), .isUnrunnable = true};
}

} // namespace loupe::analysis
