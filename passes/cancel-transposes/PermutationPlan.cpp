#include "passes/cancel-transposes/PermutationPlan.h"

#include "passes/cancel-transposes/MinimumCut.h"

#include <mlir/Dialect/Utils/IndexingUtils.h>

#include <deque>

using namespace mlir;

namespace loupe::passes::transposes {
namespace {

/// An element to transpose outweighs any number of shape casts.
constexpr int64_t costOfElement = 1 << 20;

/// In values. Smaller neighbourhoods are searched anew from each site, on the IR as it then is.
constexpr size_t largeNeighbourhood = 128;

Layout layoutOfResult(vector::TransposeOp op) { return Layout(invertPermutationVector(op.getPermutation())); }

/// The ops around a value that can work on its permuted form, and the transposes at their boundary.
class Neighbourhood {
public:
  Neighbourhood(vector::TransposeOp site, bool downstream) {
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

  /// The transposes from which a search, downstream or not, would find these ops again.
  SmallVector<std::pair<Operation *, int>> rim() const {
    SmallVector<std::pair<Operation *, int>> searches;
    if (plan.layouts.size() < largeNeighbourhood)
      return searches;
    const auto holds = [&](Value value, const Layout &layout) {
      return plan.layouts.contains(value) && !isFree(value) &&
             haveSameOrder(value, plan.layouts.find(value)->second, layout);
    };
    for (Operation *op : llvm::concat<Operation *const>(plan.entries, plan.exits)) {
      auto transpose = cast<vector::TransposeOp>(op);
      if (holds(transpose.getResult(), layoutOfResult(transpose)))
        searches.emplace_back(op, true);
      if (holds(transpose.getVector(), Layout(transpose.getPermutation())))
        searches.emplace_back(op, false);
    }
    return searches;
  }

  std::shared_ptr<const PermutationPlan> solve() {
    keepInOrder(chooseOps());
    return count() ? std::make_shared<PermutationPlan>(std::move(plan)) : nullptr;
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

  /// A value costs a transpose if the ops at it are not all permuted or all left, which makes this a cut.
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
    const std::vector<bool> permuted = cut.solve();
    DenseSet<Operation *> chosen;
    for (const auto [op, node] : nodes)
      if (permuted[node])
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
      plan.permuted[op] = std::move(candidates[op]);
      for (Operation *user : op->getUsers())
        if (chosen.contains(user) && --waiting[user] == 0)
          ready.push_back(user);
    }
  }

  /// Settles which transposes go, and returns whether that is a gain.
  bool count() {
    const auto isPermuted = [&](Operation *op) { return plan.permuted.contains(op); };
    const auto elementsOf = [&](Value value) {
      return keepsOrder(value, plan.layouts.find(value)->second) ? 0 : plainVectorOf(value).getNumElements();
    };
    const auto isWantedAsIs = [&](Value value) {
      return llvm::any_of(value.getUsers(),
                          [&](Operation *op) { return !isPermuted(op) && !isExitOf(op, value); });
    };
    int64_t elementsSaved = 0;
    DenseSet<Value> withPermutedForm;
    for (const Value value : plan.layouts.keys()) {
      const bool enters = isEntryOf(value.getDefiningOp(), value);
      const bool comesPermuted = enters || isPermuted(value.getDefiningOp());
      // A free value, such as a constant, may have users all over the function.
      if (isFree(value) || comesPermuted || llvm::any_of(value.getUsers(), isPermuted))
        withPermutedForm.insert(value);
      if (!isFree(value) && elementsOf(value) > 0 &&
          (comesPermuted ? !enters && isWantedAsIs(value) : withPermutedForm.contains(value))) {
        ++plan.added;
        elementsSaved -= elementsOf(value);
      }
    }
    plan.exits.remove_if([&](Operation *op) { return !withPermutedForm.contains(op->getOperand(0)); });
    for (Operation *op : llvm::concat<Operation *const>(plan.entries, plan.exits)) {
      const bool exits = plan.exits.contains(op);
      if (exits || !isWantedAsIs(op->getResult(0))) {
        plan.removed.insert(op);
        elementsSaved += elementsOf(exits ? op->getOperand(0) : op->getResult(0));
      }
    }
    return std::ssize(plan.removed) > plan.added && elementsSaved >= 0;
  }

  PermutationPlan plan;
  llvm::MapVector<Operation *, OpLayouts> candidates;
  std::deque<std::pair<Operation *, Value>> pending;
};

} // namespace

PermutationPlanner::Answer PermutationPlanner::search(vector::TransposeOp site, bool downstream) {
  for (const Answers *known : {&gains, &losses})
    if (const auto found = known->find({site, downstream}); found != known->end())
      return found->second;
  Neighbourhood neighbourhood(site, downstream);
  const auto rim = neighbourhood.rim();
  Answer answer{neighbourhood.solve()};
  if (neighbourhood.obstacle)
    answer.obstacle = neighbourhood.obstacle->getName().getStringRef();
  for (const auto &each : rim)
    (answer.plan ? gains : losses)[each] = answer;
  return answer;
}

llvm::Expected<std::shared_ptr<const PermutationPlan>>
PermutationPlanner::planAround(vector::TransposeOp site) {
  if (!plainVectorOf(site.getResult()) || isa<vector::MaskOp>(site->getParentOp()))
    return llvm::createStringError("scalable, 0-D and masked transposes are left as they are");
  const auto removesSite = [&](const Answer &answer) {
    return answer.plan && answer.plan->removed.contains(site);
  };
  const Answer downstream = search(site, true);
  if (removesSite(downstream))
    return downstream.plan;
  if (const Answer upstream = search(site, false); removesSite(upstream))
    return upstream.plan;
  if (downstream.obstacle.empty())
    return llvm::createStringError(
        "no transpose would disappear: this one meets no inverse that would cancel it");
  return llvm::createStringError("no transpose would disappear: " + downstream.obstacle +
                                 " needs the elements in this order");
}

} // namespace loupe::passes::transposes
