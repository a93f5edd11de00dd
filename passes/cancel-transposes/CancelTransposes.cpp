// The `cancel-transposes` transform.
//
//   %t = vector.transpose %a, [1, 0]
//   %n = arith.negf %t                     becomes     %n = arith.negf %a
//   %r = vector.transpose %n, [1, 0]
#include "passes/Registry.h"
#include "passes/cancel-transposes/PermutationPlan.h"
#include "support/text/Numbers.h"

#include <mlir/Dialect/Utils/IndexingUtils.h>

using namespace mlir;

namespace loupe::passes {
namespace {

using namespace transposes;

/// Builds the permuted ops beside the old ones, and only then moves uses over and erases.
class Relayer {
public:
  Relayer(RewriterBase &rewriter, const PermutationPlan &plan, Location site)
      : rewriter(rewriter), plan(plan), site(site) {}

  void run() {
    for (const auto &[op, layouts] : plan.permuted)
      rebuild(op, layouts);

    llvm::MapVector<Value, Value> replacements;
    for (Operation *exit : plan.exits) {
      const Value result = exit->getResult(0);
      const Value permuted = permutedForm(exit->getOperand(0), cast<VectorType>(result.getType()));
      rewriter.setInsertionPoint(exit);
      replacements[result] = reshape(rewriter, exit->getLoc(), permuted, result.getType());
    }
    for (Operation *op : plan.permuted.keys())
      for (const Value result : op->getResults())
        if (!llvm::all_of(result.getUsers(), [&](Operation *user) { return goes(user); }))
          replacements[result] = originalForm(result);
    for (auto [old, replacement] : replacements) {
      while (replacements.contains(replacement))
        replacement = replacements.lookup(replacement);
      rewriter.replaceUsesWithIf(old, replacement, [&](OpOperand &use) { return !goes(use.getOwner()); });
    }
    eraseLeftovers();
  }

private:
  bool goes(Operation *op) const { return plan.permuted.contains(op) || plan.exits.contains(op); }

  void rebuild(Operation *op, const OpLayouts &layouts) {
    SmallVector<Value> operands = op->getOperands();
    for (auto [operand, layout] : llvm::zip(operands, layouts))
      if (!layout.empty())
        operand = permutedForm(operand, permutedType(operand, layout));
    rewriter.setInsertionPoint(op);
    for (auto [old, result] : llvm::zip(op->getResults(), buildPermuted(rewriter, op, layouts, operands)))
      permutedForms[old] = result;
  }

  /// `type` matters only for a uniform value: the others have one permuted form.
  Value permutedForm(Value value, VectorType type) {
    rewriter.setInsertionPointAfterValue(value);
    if (isUniform(value)) {
      Value &remade = uniforms[{value, type}];
      if (!remade)
        remade = value.getType() == type ? value : remakeUniform(rewriter, value, type);
      return remade;
    }
    Value &permuted = permutedForms[value];
    if (permuted)
      return permuted;
    if (Operation *definition = value.getDefiningOp(); plan.entries.contains(definition))
      return permuted = definition->getOperand(0);
    const Layout layout = plan.layouts.lookup(value);
    return permuted =
               keepsOrder(value, layout) ? value : vector::TransposeOp::create(rewriter, site, value, layout);
  }

  Value originalForm(Value value) {
    const Value permuted = permutedForms.lookup(value);
    if (!plainVectorOf(value))
      return permuted;
    rewriter.setInsertionPointAfterValue(value);
    const Layout layout = plan.layouts.lookup(value);
    if (keepsOrder(value, layout))
      return reshape(rewriter, value.getLoc(), permuted, value.getType());
    const Value shaped = reshape(rewriter, value.getLoc(), permuted, permutedType(value, layout));
    return vector::TransposeOp::create(rewriter, site, shaped, invertPermutationVector(layout));
  }

  /// The old ops, and then what only they used.
  void eraseLeftovers() {
    SetVector<Operation *> doomed(llvm::from_range, plan.permuted.keys());
    doomed.insert_range(plan.exits);
    doomed.insert_range(plan.entries);
    while (!doomed.empty()) {
      Operation *op = doomed.pop_back_val();
      if (!op->use_empty())
        continue;
      for (const Value operand : op->getOperands())
        if (Operation *definition = operand.getDefiningOp())
          if (goes(definition) || plan.entries.contains(definition) || isa<vector::ShapeCastOp>(definition) ||
              (plainVectorOf(operand) && isUniform(operand)))
            doomed.insert(definition);
      rewriter.eraseOp(op);
    }
  }

  RewriterBase &rewriter;
  const PermutationPlan &plan;
  /// A transpose that only moves keeps this place in the text.
  Location site;
  DenseMap<Value, Value> permutedForms;
  DenseMap<std::pair<Value, Type>, Value> uniforms;
};

bool movesNoElement(vector::TransposeOp op) {
  return plainVectorOf(op.getVector()) && keepsOrder(op.getVector(), Layout(op.getPermutation())) &&
         !isa<vector::MaskOp>(op->getParentOp());
}

Refusal matchTranspose(Operation *op, const Settings &, Memo &memo) {
  const auto site = cast<vector::TransposeOp>(op);
  if (movesNoElement(site))
    return std::nullopt;
  auto plan = memo.get<PermutationPlanner>().planAround(site);
  return plan ? Refusal() : llvm::toString(plan.takeError());
}

llvm::Expected<Outcome> cancelAround(RewriterBase &rewriter, Operation *op, const Settings &, Memo &memo) {
  auto site = cast<vector::TransposeOp>(op);
  std::shared_ptr<const PermutationPlan> plan;
  llvm::consumeError(memo.get<PermutationPlanner>().planAround(site).moveInto(plan));
  memo.get<PermutationPlanner>().forgetPlans();
  if (!plan) {
    assert(movesNoElement(site) && "`match` lets no other transpose through without a plan");
    if (site.getSourceVectorType() == site.getType())
      rewriter.replaceOp(site, site.getVector());
    else
      rewriter.replaceOpWithNewOp<vector::ShapeCastOp>(site, site.getType(), site.getVector());
    return Outcome{{"Removed 1 transpose that moved no element."}};
  }
  Relayer(rewriter, *plan, site.getLoc()).run();
  std::string summary = "Removed " + counted(std::ssize(plan->removed) - plan->added, "transpose");
  if (plan->added > 0)
    summary += " and moved " + std::to_string(plan->added);
  if (!plan->permuted.empty())
    summary += ", by changing the order of dimensions in " + counted(plan->permuted.size(), "op");
  return Outcome{{summary + "."}};
}

} // namespace

Transform cancelTransposesTransform() {
  return {.name = "cancel-transposes",
          .title = "Cancel transposes",
          .description =
              "Pushes a vector.transpose through slices, shape casts and element-wise ops until it "
              "meets its inverse, where that leaves fewer transposes.",
          .isSite = [](Operation *op) { return isa<vector::TransposeOp>(op); },
          .match = matchTranspose,
          .apply = cancelAround,
          .candidates = onlyCandidate,
          .actsJointly = true};
}

} // namespace loupe::passes
