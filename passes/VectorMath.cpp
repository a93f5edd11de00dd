// The `vector-math` transform. RVV has no `exp`, so each lane is a library call. A polynomial is plain
// arithmetic, which LLVM vectorizes and a kernel's epilogue can take.
#include "passes/Registry.h"

#include <mlir/Dialect/Linalg/Transforms/Transforms.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/Math/Transforms/Passes.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

using namespace mlir;

namespace loupe::passes {
namespace {

/// MLIR's polynomials are for f32, through which the narrower floats go.
SmallVector<Operation *> callsIn(Operation *op) {
  SmallVector<Operation *> calls;
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    for (Operation &inner : *structured.getBlock())
      if (isa<math::ExpOp, math::TanhOp, math::ErfOp>(inner) &&
          isa<Float16Type, BFloat16Type, Float32Type>(inner.getResult(0).getType()))
        calls.push_back(&inner);
  return calls;
}

llvm::Expected<Outcome> approximate(RewriterBase &rewriter, Operation *op, const Settings &, Memo &) {
  // The text of a named op only implies its body.
  if (!isa<linalg::GenericOp, linalg::MapOp, linalg::ReduceOp>(op))
    op = *linalg::generalizeNamedOp(rewriter, cast<linalg::LinalgOp>(op));
  op->getContext()->loadDialect<arith::ArithDialect>();
  const SmallVector<Operation *> calls = callsIn(op);
  SetVector<StringRef> names;
  for (Operation *call : calls)
    names.insert(call->getName().stripDialect());
  // MLIR's `exp` converts its argument to an integer, which makes poison of a NaN.
  for (Operation *call : llvm::make_filter_range(calls, llvm::IsaPred<math::ExpOp>)) {
    rewriter.setInsertionPointAfter(call);
    const Value argument = call->getOperand(0), power = call->getResult(0);
    const Value isNan =
        arith::CmpFOp::create(rewriter, call->getLoc(), arith::CmpFPredicate::UNO, argument, argument);
    auto guarded = arith::SelectOp::create(rewriter, call->getLoc(), isNan, argument, power);
    rewriter.replaceAllUsesExcept(power, guarded, guarded);
  }
  RewritePatternSet patterns(op->getContext());
  const auto isWanted = [&](StringRef name) { return names.contains(name.rsplit('.').second); };
  populateMathF32ExpansionPatterns(patterns, isWanted);
  populateMathPolynomialApproximationPatterns(patterns, isWanted);
  GreedyRewriteConfig config;
  config.setListener(cast_if_present<RewriterBase::Listener>(rewriter.getListener()))
      .setStrictness(GreedyRewriteStrictness::ExistingAndNewOps)
      .enableFolding(false)
      .enableConstantCSE(false);
  if (failed(applyOpPatternsGreedily(calls, std::move(patterns), config)) || !callsIn(op).empty())
    return llvm::createStringError("MLIR has no approximation for one of its functions");
  return Outcome{{"MLIR's polynomial took the place of " + llvm::join(names, " and ") + "."}};
}

} // namespace

Transform vectorMathTransform() {
  return {.name = "vector-math",
          .title = "Approximate math functions",
          .description = "Replaces exp, tanh, erf and the sigmoid by polynomials, which become vector code.",
          .contract = FloatContract::Approximates,
          .isSite = [](Operation *op) { return !callsIn(op).empty(); },
          .match = [](Operation *, const Settings &, Memo &) { return Refusal(); },
          .apply = approximate,
          .candidates = onlyCandidate,
          .tosaOps = {"tosa.exp", "tosa.tanh", "tosa.erf", "tosa.sigmoid"},
          .phase = Phase::Math};
}

} // namespace loupe::passes
