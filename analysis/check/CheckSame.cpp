#include "analysis/check/CheckSame.h"

#include "analysis/check/Harness.h"
#include "analysis/check/Program.h"
#include "analysis/check/Trial.h"
#include "analysis/lowering/Extract.h"
#include "analysis/lowering/Lowering.h"
#include "report/Limits.h"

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
  return elided ? llvm::createStringError("its weights were elided from the file") : llvm::Error::success();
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

llvm::Expected<Check> compileAndJudge(FunctionOpInterface before, FunctionOpInterface after,
                                      const CheckSettings &settings) {
  // Early enough for the answer to arrive before the caller gives up.
  const auto deadline = std::chrono::steady_clock::now() + limits::checkTime * 9 / 10;
  llvm::Expected<Signature> signature = sharedSignature(before, after);
  if (!signature)
    return signature.takeError();
  OwningOpRef<ModuleOp> original = extractFunction(before);
  OwningOpRef<ModuleOp> changed = extractFunction(after);
  const Traits traits(*original);

  // An element may span its whole type, and so make a `for` loop as good as endless.
  const bool takesIntegers = llvm::any_of(signature->arguments, [](const Parameter &argument) {
    return !argument.element.isFloat() && argument.form != Parameter::Scalar;
  });
  llvm::Expected<Guards> originalGuards = guardAndBufferize(before, *original, takesIntegers);
  if (!originalGuards)
    return cannotRun(originalName, originalGuards.takeError());
  llvm::Expected<Guards> changedGuards = guardAndBufferize(after, *changed, /*countForLoops=*/false);
  if (!changedGuards)
    return cannotRun(changedName, changedGuards.takeError());

  const double work = workOf(*original);
  const SizeRules sizeRules(*original, *signature);
  llvm::Expected<std::vector<Output>> outputs = addEntries(*original, *changed, *signature, before);
  if (!outputs)
    return outputs.takeError();
  const bool optimize = work > workWorthOptimizing || !settings.arguments.empty();
  llvm::Expected<Program> originalProgram = compileForHost(*original, optimize);
  if (!originalProgram)
    return cannotRun(originalName, originalProgram.takeError());
  llvm::Expected<Program> changedProgram = compileForHost(*changed, optimize);
  if (!changedProgram)
    return cannotRun(changedName, changedProgram.takeError());

  const InputSource inputs{
      *signature, traits, sizeRules, *originalGuards, settings.arguments, work, settings.tolerance == 0};
  return judge({{originalProgram->entry, *originalGuards},
                {changedProgram->entry, *changedGuards},
                inputs,
                *outputs,
                settings.tolerance,
                deadline});
}

} // namespace
} // namespace check

Check checkSame(FunctionOpInterface before, FunctionOpInterface after, const CheckSettings &settings) {
  llvm::Expected<Check> verdict = check::compileAndJudge(before, after, settings);
  return verdict ? *verdict : Check{Verdict::Unchecked, toString(verdict.takeError())};
}

} // namespace loupe::analysis
