#include "analysis/check/CheckSame.h"

#include "analysis/check/execute/HostProgram.h"
#include "analysis/check/instrument/Adapters.h"
#include "analysis/check/instrument/Coverage.h"
#include "analysis/check/instrument/Declarations.h"
#include "analysis/check/instrument/Harness.h"
#include "analysis/check/instrument/ParallelLoops.h"
#include "analysis/check/instrument/SeededWeights.h"
#include "analysis/check/verdict/Contracts.h"
#include "analysis/check/verdict/DifferentialTest.h"
#include "analysis/lowering/AsWritten.h"
#include "analysis/lowering/Extract.h"
#include "analysis/lowering/FixedVectors.h"
#include "analysis/lowering/Lowering.h"
#include "analysis/lowering/OpenMp.h"
#include "support/Limits.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/IR/DialectResourceBlobManager.h>

using namespace mlir;

namespace loupe::analysis {
namespace check {
namespace {

/// Loop trips from which optimizing takes less time than it saves.
constexpr double workWorthOptimizing = 3e5;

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

/// Drawing the inputs would show it too, but only after a long compilation.
llvm::Error refuseLargeArguments(const Signature &signature) {
  int64_t bytes = 0;
  for (const Parameter &it : signature.arguments)
    bytes += ShapedType::isStaticShape(it.shape) ? elementCount(it.shape) * it.element.stride() : 0;
  return bytes > limits::checkedBytes ? argumentsTooLarge() : llvm::Error::success();
}

/// One side, from its text to its machine code.
class Side final : public CompiledSide {
public:
  Side(FunctionOpInterface written, StringRef name, const CheckSettings &settings)
      : written(written), name(name), module(extractFunction(written)) {
    fixVectorLength(*module, settings.vectorBits);
    lowerOpenMp(*module);
  }

  FunctionOpInterface function() { return cast<FunctionOpInterface>(module->getBody()->front()); }

  llvm::Error guardAndBufferize(bool countForLoops) {
    if (llvm::Error error = refuseIncomplete(written, *module))
      return cannotRun(std::move(error));
    Operation *first = function();
    guards = addGuards(*module, countForLoops);
    interleaveSums(*module);
    // The size solver has yet to read the integers.
    blockFolding(*module, /*ofIntegers=*/false);
    if (llvm::Error error = bufferize(*module))
      return cannotRun(std::move(error));
    // Bufferization has put the globals of its constants in front.
    if (first != &module->getBody()->front())
      first->moveBefore(&module->getBody()->front());
    return llvm::Error::success();
  }

  llvm::Error compile(ProgramOptions how) {
    options = how;
    parallelLoops = markParallelLoops(*module);
    blockFolding(*module, /*ofIntegers=*/true);
    llvm::Error error = lowerKeepingWrittenFlags(*module);
    if (!error)
      error = compileForHost(*module, Variant::Plain, options).moveInto(programs[Variant::Plain]);
    return error ? cannotRun(std::move(error)) : llvm::Error::success();
  }

  EntryPoint entry(Variant variant) override {
    const auto [found, isNew] = programs.try_emplace(variant);
    if (isNew)
      llvm::consumeError(compileForHost(*module, variant, options).moveInto(found->second));
    return found->second.entry;
  }

  FunctionOpInterface written;
  StringRef name;
  OwningOpRef<ModuleOp> module;

private:
  llvm::Error cannotRun(llvm::Error cause) const {
    return llvm::createStringError(name + " can't be run: " + toString(std::move(cause)));
  }

  ProgramOptions options;
  std::map<Variant, Program> programs;
};

llvm::Expected<Check> compileAndTest(FunctionOpInterface before, FunctionOpInterface after,
                                     const CheckSettings &settings) {
  // This is early enough for the answer to arrive before the caller gives up.
  const auto deadline = std::chrono::steady_clock::now() + limits::checkTime * 9 / 10;
  before->getContext()->loadDialect<arith::ArithDialect, func::FuncDialect>();
  for (Operation *op : settings.probed)
    if (op)
      printResultsOf(op);
  Side original(before, "the original", settings), changed(after, "the changed function", settings);
  adaptToSignature(*changed.module, original.function().getFunctionType());
  llvm::Expected<Signature> signature = sharedSignature(original.function(), changed.function());
  if (!signature)
    return signature.takeError();
  if (llvm::Error error = refuseLargeArguments(*signature))
    return error;
  Traits traits(*original.module, *changed.module);
  std::vector<Caveat> caveats = giveWeightsValues(*original.module, *changed.module);
  changed.watchedBlocks = watchChangedBlocks(*original.module, *changed.module);
  if (const std::vector<std::string> declared = defineDeclaredFunctions(*original.module, *changed.module);
      !declared.empty())
    caveats.push_back({Caveat::Kind::DeclaredCalls, std::ssize(declared), llvm::join(declared, ", ")});

  // An integer may span its whole type, and so make a `for` loop as good as endless.
  const bool takesIntegers = llvm::any_of(
      signature->arguments, [](const Parameter &argument) { return !argument.element.isFloat(); });
  if (llvm::Error error = original.guardAndBufferize(takesIntegers))
    return error;
  if (llvm::Error error = changed.guardAndBufferize(/*countForLoops=*/false))
    return error;

  traits.measureLoops(*original.module);
  const SizeSolver sizeSolver(original.function());
  llvm::Expected<std::vector<Output>> outputs =
      addEntries(*original.module, *changed.module, *signature, before);
  if (!outputs)
    return outputs.takeError();
  const bool optimize = traits.work > workWorthOptimizing || !settings.arguments.empty();
  const NoiseOptions noise{traits.narrowestFloat, mayUsePolynomials(settings.contract, traits)};
  for (Side *side : {&original, &changed})
    if (llvm::Error error = side->compile({optimize, /*reportsPoison=*/side == &original, noise}))
      return error;

  const InputSource inputs{*signature, traits, sizeSolver, original.guards, settings.arguments};
  Check check = runDifferentialTest({original, changed, inputs, *outputs, settings, deadline});
  for (const Caveat &caveat : caveats)
    if (check.verdict != Verdict::Unchecked)
      check.add(caveat);
  return check;
}

} // namespace
} // namespace check

Check checkSame(FunctionOpInterface before, FunctionOpInterface after, const CheckSettings &settings) {
  llvm::Expected<Check> verdict = check::compileAndTest(before, after, settings);
  return verdict ? *verdict : Check{.cause = toString(verdict.takeError()), .isUnrunnable = true};
}

} // namespace loupe::analysis
