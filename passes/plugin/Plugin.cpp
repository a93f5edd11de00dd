// Each transform as a pass named `loupe-NAME`, for `mlir-opt --load-pass-plugin`.
#include "passes/Registry.h"
#include "report/Request.h"

#include <mlir/Interfaces/FunctionInterfaces.h>
#include <mlir/Pass/Pass.h>
#include <mlir/Pass/PassRegistry.h>
#include <mlir/Tools/Plugins/PassPlugin.h>

#include <deque>

namespace loupe::passes {
namespace {

using namespace mlir;

/// The rewrite of one site may erase another.
struct PendingSites : RewriterBase::Listener {
  void notifyOperationErased(Operation *op) override { erased.insert(op); }

  SmallVector<Operation *> ops;
  DenseSet<Operation *> erased;
};

class TransformPass : public PassWrapper<TransformPass, OperationPass<>> {
public:
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TransformPass)

  explicit TransformPass(const Transform &transform)
      : transform(transform), argument("loupe-" + transform.name) {
    for (const OptionInfo &option : transform.options)
      options.emplace_back(*this, option.name, llvm::cl::desc(option.description),
                           llvm::cl::init(option.defaultValue));
  }
  /// The pass manager copies the options' values itself.
  TransformPass(const TransformPass &other) : TransformPass(other.transform) {}

  StringRef getName() const override { return argument; }
  StringRef getArgument() const override { return argument; }
  StringRef getDescription() const override { return transform.description; }

  void getDependentDialects(DialectRegistry &registry) const override { addMadeDialects(registry); }

  void runOnOperation() override {
    llvm::Expected<Invocation> invocation = settle();
    if (!invocation)
      return fail(getOperation()->getLoc(), invocation.takeError());
    PendingSites sites;
    getOperation()->walk([&](Operation *op) {
      if (op != getOperation() && transform.isSite(op))
        sites.ops.push_back(op);
    });
    Memo memo;
    if (Block *module = getOperation()->getBlock(); module && llvm::any_of(*module, [&](Operation &other) {
                                                      return &other != getOperation() &&
                                                             isa<FunctionOpInterface>(other);
                                                    }))
      memo.scope = getOperation();
    for (Operation *op : sites.ops) {
      if (sites.erased.contains(op))
        continue;
      const Location place = op->getLoc();
      if (const Refusal refusal = transform.match(op, invocation->settings, memo)) {
        if (remarks)
          emitRemark(place) << transform.name << " leaves this op alone: " << *refusal;
        continue;
      }
      IRRewriter rewriter(op, &sites);
      if (llvm::Error error = transform.apply(rewriter, op, invocation->settings, memo).takeError())
        return fail(place, std::move(error));
    }
  }

private:
  llvm::Expected<Invocation> settle() const {
    StepSpec step{.name = transform.name};
    for (const auto &[declared, given] : llvm::zip_equal(transform.options, options))
      step.options.push_back({declared.name, given.getValue()});
    llvm::Expected<const Core &> core = coreNamed(cpu.getValue());
    return core ? resolve(step, *core) : core.takeError();
  }

  void fail(Location place, llvm::Error error) {
    emitError(place) << argument << ": " << llvm::toString(std::move(error));
    signalPassFailure();
  }

  const Transform &transform;
  std::string argument;
  Option<std::string> cpu{*this, "cpu", llvm::cl::desc("The core to tune for"),
                          llvm::cl::init(std::string(defaultCpu))};
  Option<bool> remarks{*this, "remarks", llvm::cl::desc("Say why a site is left alone")};
  std::deque<Option<std::string>> options;
};

void registerPasses() {
  for (const Transform &transform : transforms())
    registerPass([&] { return std::make_unique<TransformPass>(transform); });
}

} // namespace
} // namespace loupe::passes

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "MLIRLoupe", LOUPE_VERSION, loupe::passes::registerPasses};
}
