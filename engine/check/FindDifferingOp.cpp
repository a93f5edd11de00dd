#include "engine/check/FindDifferingOp.h"

#include "analysis/check/instrument/Declarations.h"
#include "analysis/compare/Compare.h"
#include "analysis/compare/Pairing.h"

#include <mlir/Interfaces/CallInterfaces.h>

namespace loupe::engine {
namespace {

using namespace mlir;

/// Each takes a compilation of both sides.
constexpr size_t mostProbes = 12;

/// In the order in which they compute their values, so an op comes after those that it holds.
std::vector<OpOfSides> changedOpsOf(const VersionPair &pair, const analysis::Pairing &pairing) {
  const auto &[before, after] = pairing;
  const auto isInScope = [&](int side, Operation *op) {
    return !pair.differingSlice ||
           llvm::any_of(pair.differingSlice->ops[side], [&](Operation *top) { return top->isAncestor(op); });
  };
  // A new op stands for the one that it replaced at the operand of an op that both sides have.
  DenseMap<Operation *, Operation *> replaced;
  for (const analysis::WrittenOp &user : after)
    if (user.partner != analysis::noOp)
      for (const auto &[was, is] : llvm::zip(before[user.partner].op->getOperands(), user.op->getOperands()))
        if (const int old = before.definerOf(was);
            old != analysis::noOp && before[old].partner == analysis::noOp)
          replaced.try_emplace(is.getDefiningOp(), before[old].op);

  std::vector<OpOfSides> changed, unpaired;
  pair.after.function->op->walk([&](Operation *op) {
    const int index = after.indexOf(op);
    if (index == analysis::noOp || !isInScope(1, op) ||
        (after[index].change == Change::Kept && !(pair.usesChanged && isa<CallOpInterface>(op))))
      return;
    Operation *twin =
        after[index].partner == analysis::noOp ? replaced.lookup(op) : before[after[index].partner].op;
    (twin && isInScope(0, twin) ? changed : unpaired).push_back({twin, op});
  });
  for (const analysis::WrittenOp &op : before) {
    if (op.partner != analysis::noOp || !isInScope(0, op.op) || analysis::isSupport(op.op))
      continue;
    // The ops that a whole layer was rewritten into have no counterparts.
    if (op.parent == analysis::noOp && op.op->getNumRegions() > 0 && unpaired.size() > mostProbes)
      changed.clear();
    unpaired.insert(unpaired.size() > mostProbes && op.parent == analysis::noOp ? unpaired.begin()
                                                                                : unpaired.end(),
                    {op.op, nullptr});
  }
  llvm::append_range(changed, unpaired);
  return changed;
}

/// An op that has only got another operand is not at fault if the op that it used to take is gone.
OpOfSides foldedInto(const OpOfSides &user, const analysis::Pairing &pairing) {
  if (user[0] && user[1] && user[0]->getName() == user[1]->getName() &&
      user[0]->getAttrDictionary() == user[1]->getAttrDictionary())
    for (const Value operand : user[0]->getOperands())
      if (const int source = pairing.before.definerOf(operand);
          source != analysis::noOp && pairing.before[source].partner == analysis::noOp &&
          !analysis::isSupport(pairing.before[source].op))
        return {pairing.before[source].op, nullptr};
  return user;
}

/// The vector index ops are lowered before a probe could be put behind them.
bool canProbe(const OpOfSides &ops) {
  return llvm::all_of(ops,
                      [](Operation *it) { return it && it->getName().getDialectNamespace() != "affvec"; }) &&
         ops[0]->getResultTypes() == ops[1]->getResultTypes() &&
         llvm::all_of(ops, analysis::check::hasPrintableResults);
}

} // namespace

BlamedOp findDifferingOp(const VersionPair &pair) {
  const analysis::Matching matching = analysis::matchOps(pair.before.text(), pair.after.text());
  const std::vector<OpOfSides> changed = changedOpsOf(pair, *matching);
  std::vector<Check> verdicts(changed.size());
  std::vector<ChildJob> jobs;
  analysis::CheckSettings settings = pair.settings;
  settings.onlyRun = pair.differingSlice ? pair.differingRun : pair.check.run;
  for (auto [ops, verdict] : llvm::zip_equal(changed, verdicts))
    if (settings.probed = ops; changed.size() > 1 && jobs.size() < mostProbes && canProbe(ops))
      jobs.push_back(
          checkJob(pair, pair.differingSlice ? &*pair.differingSlice : nullptr, settings, verdict));
  runInChildren(jobs);
  if (const auto found = std::ranges::find(verdicts, Verdict::Different, &Check::verdict);
      found != verdicts.end())
    return {foldedInto(changed[found - verdicts.begin()], *matching)};
  std::vector<OpOfSides> unknown;
  for (const auto &[ops, check] : llvm::zip_equal(changed, verdicts))
    if (check.verdict == Verdict::Unchecked)
      unknown.push_back(ops);
  if (unknown.empty())
    return {};
  // An op that is gone stands for the new ones too, and for those in its regions.
  Operation *first = unknown.front()[0];
  const bool hasRivals = llvm::any_of(llvm::drop_begin(unknown), [&](const OpOfSides &other) {
    return !first || (other[0] && !first->isAncestor(other[0]) && !other[0]->isAncestor(first));
  });
  return {foldedInto(unknown.front(), *matching), hasRivals};
}

} // namespace loupe::engine
