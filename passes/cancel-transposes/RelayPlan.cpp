#include "passes/cancel-transposes/RelayPlan.h"

#include "passes/cancel-transposes/MinimumCut.h"

#include <mlir/Dialect/Utils/IndexingUtils.h>

#include <deque>

using namespace mlir;

namespace loupe::passes::transposes {
namespace {

/// An element to transpose outweighs any number of shape casts.
constexpr int64_t costOfElement = 1 << 20;

Layout layoutOfResult(vector::TransposeOp op) { return Layout(invertPermutationVector(op.getPermutation())); }

/// The ops around a value that can work on its relaid form, and the transposes at their rim.
class Neighbourhood {
public:
  Neighbourhood(vector::TransposeOp site, bool downstream) : site(site) {
    (downstream ? plan.entries : plan.exits).insert(site);
    if (downstream)
      reach(site.getResult(), layoutOfResult(site));
    else
      reach(site.getVector(), Layout(site.getPermutation()));
    while (!pending.empty()) {
      const auto [op, value] = pending.front();
      pending.pop_front();
      visit(op, value);
    }
  }

  std::optional<RelayPlan> solve() {
    keepInOrder(chooseOps());
    return count() ? std::optional(std::move(plan)) : std::nullopt;
  }

  /// The nearest op that a transpose can't pass.
  Operation *obstacle = nullptr;

private:
  /// Such a value serves ops of both kinds at no cost, so what lies beyond it does not matter.
  bool isFree(Value value) const {
    return isUniform(value) || llvm::is_sorted(plan.layouts.find(value)->second);
  }

  static SmallVector<Operation *> opsAt(Value value) {
    SmallVector<Operation *> ops(value.getUsers());
    if (Operation *definition = value.getDefiningOp())
      ops.push_back(definition);
    return ops;
  }

  void reach(Value value, const Layout &layout) {
    if (!plan.layouts.try_emplace(value, layout).second || isFree(value))
      return;
    for (Operation *op : opsAt(value)) {
      // Towards more dimensions a layout is a guess, so any other way to the op goes first.
      const bool guesses =
          keepsOrder(value, layout) || llvm::any_of(valuesOf(op), [&](Value other) {
            return plainVectorOf(other) && plainVectorOf(other).getRank() > std::ssize(layout);
          });
      pending.emplace(guesses ? pending.end() : pending.begin(), op, value);
    }
  }

  void visit(Operation *op, Value value) {
    if (candidates.contains(op) || plan.entries.contains(op) || plan.exits.contains(op))
      return;
    const Layout layout = plan.layouts.lookup(value);
    if (auto transpose = dyn_cast<vector::TransposeOp>(op);
        transpose && !isa<vector::MaskOp>(op->getParentOp())) {
      const bool enters = value == transpose.getResult();
      if (haveSameOrder(value, layout,
                        enters ? layoutOfResult(transpose) : Layout(transpose.getPermutation())))
        (enters ? plan.entries : plan.exits).insert(op);
      return;
    }
    std::optional<OpLayouts> layouts = inferLayouts(op, value, layout);
    const SmallVector<Value> values = valuesOf(op);
    const auto agrees = [&](auto pair) {
      const auto &[other, wanted] = pair;
      const auto *known = plan.layouts.find(other);
      return known == plan.layouts.end() || isUniform(other) || haveSameOrder(other, known->second, wanted);
    };
    if (!layouts || !llvm::all_of(llvm::zip(values, *layouts), agrees)) {
      obstacle = obstacle ? obstacle : op;
      return;
    }
    for (auto [other, wanted] : llvm::zip(values, *layouts))
      if (!wanted.empty())
        reach(other, wanted);
    candidates[op] = std::move(*layouts);
  }

  bool isEntryOf(Operation *op, Value value) const {
    return plan.entries.contains(op) && op->getResult(0) == value;
  }
  bool isExitOf(Operation *op, Value value) const {
    return plan.exits.contains(op) && op->getOperand(0) == value;
  }

  /// A value costs a transpose if the ops at it are not all relaid or all left, which makes this a cut.
  DenseSet<Operation *> chooseOps() {
    MinimumCut cut;
    DenseMap<Operation *, int> nodes;
    for (Operation *op : candidates.keys())
      nodes[op] = cut.addNode();
    for (const auto &[value, layout] : plan.layouts) {
      if (isFree(value))
        continue;
      const int in = cut.addNode();
      const int out = cut.addNode();
      const int64_t elements = std::min(plainVectorOf(value).getNumElements(), costOfElement);
      cut.addEdge(in, out, keepsOrder(value, layout) ? 1 : elements * costOfElement);
      const auto attach = [&](int node) {
        cut.addEdge(node, in, MinimumCut::uncuttable);
        cut.addEdge(out, node, MinimumCut::uncuttable);
      };
      for (Operation *op : opsAt(value))
        attach(isEntryOf(op, value) || isExitOf(op, value) ? MinimumCut::source
                                                           : nodes.lookup_or(op, MinimumCut::sink));
      if (isa<BlockArgument>(value))
        attach(MinimumCut::sink);
    }
    const std::vector<bool> relaid = cut.solve();
    DenseSet<Operation *> chosen;
    for (const auto [op, node] : nodes)
      if (relaid[node])
        chosen.insert(op);
    return chosen;
  }

  /// Leaves out the ops on a cycle, which unreachable code and graph regions may have.
  void keepInOrder(const DenseSet<Operation *> &chosen) {
    DenseMap<Operation *, int64_t> waiting;
    SmallVector<Operation *> ready;
    for (Operation *op : candidates.keys()) {
      waiting[op] =
          llvm::count_if(op->getOperands(), [&](Value it) { return chosen.contains(it.getDefiningOp()); });
      if (chosen.contains(op) && waiting[op] == 0)
        ready.push_back(op);
    }
    while (!ready.empty()) {
      Operation *op = ready.pop_back_val();
      plan.relaid[op] = std::move(candidates[op]);
      for (Operation *user : op->getUsers())
        if (chosen.contains(user) && --waiting[user] == 0)
          ready.push_back(user);
    }
  }

  /// Settles which transposes go, and returns whether that is a gain.
  bool count() {
    DenseSet<Operation *> removed;
    int64_t elementsSaved = 0;
    for (const auto &[value, layout] : plan.layouts) {
      Operation *definition = value.getDefiningOp();
      const auto isRelaid = [&](Operation *op) { return plan.relaid.contains(op); };
      const bool enters = isEntryOf(definition, value);
      const bool comesRelaid = enters || isRelaid(definition);
      const bool wantedRelaid = llvm::any_of(value.getUsers(), isRelaid);
      const bool wantedAsIs = llvm::any_of(
          value.getUsers(), [&](Operation *op) { return !isRelaid(op) && !isExitOf(op, value); });
      const int64_t elements = keepsOrder(value, layout) ? 0 : plainVectorOf(value).getNumElements();

      for (Operation *op : opsAt(value))
        if (isExitOf(op, value) ? comesRelaid || wantedRelaid || isFree(value)
                                : isEntryOf(op, value) && !wantedAsIs) {
          removed.insert(op);
          elementsSaved += elements;
        }
      if (elements > 0 && !isFree(value) && (comesRelaid ? wantedAsIs && !enters : wantedRelaid)) {
        ++plan.added;
        elementsSaved -= elements;
      }
    }
    plan.exits.remove_if([&](Operation *op) { return !removed.contains(op); });
    plan.removed = removed.size();
    return removed.contains(site) && plan.removed > plan.added && elementsSaved >= 0;
  }

  vector::TransposeOp site;
  RelayPlan plan;
  llvm::MapVector<Operation *, OpLayouts> candidates;
  std::deque<std::pair<Operation *, Value>> pending;
};

} // namespace

llvm::Expected<RelayPlan> planAround(vector::TransposeOp site) {
  if (!plainVectorOf(site.getResult()) || isa<vector::MaskOp>(site->getParentOp()))
    return llvm::createStringError("scalable, 0-D and masked transposes are left as they are");
  Neighbourhood downstream(site, true);
  if (std::optional<RelayPlan> plan = downstream.solve())
    return std::move(*plan);
  if (std::optional<RelayPlan> plan = Neighbourhood(site, false).solve())
    return std::move(*plan);
  if (!downstream.obstacle)
    return llvm::createStringError(
        "no transpose would disappear: this one meets no inverse that would cancel it");
  return llvm::createStringError(
      "no transpose would disappear: " + downstream.obstacle->getName().getStringRef() +
      " needs the elements in this order");
}

} // namespace loupe::passes::transposes
