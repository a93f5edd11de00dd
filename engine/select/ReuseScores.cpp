#include "engine/select/ReuseScores.h"

#include "analysis/codegen/Globals.h"
#include "analysis/layers/LayerMarks.h"
#include "passes/groups/Group.h"

#include <llvm/ADT/EquivalenceClasses.h>

namespace loupe::engine {
namespace {

using namespace mlir;

using Ops = SmallVector<Operation *>;

/// A constant or an empty tensor is copied to wherever it is used, so it joins nothing.
bool isCopied(Operation *op) { return analysis::isSupport(op) && op->getNumOperands() == 0; }

/// The components of a function's top-level ops, each in text order.
std::vector<Ops> componentsOf(const FunctionVersion &version) {
  Block &body = FunctionOpInterface(version.function->op).front();
  llvm::EquivalenceClasses<Operation *> classes;
  for (const ArrayRef<Operation *> layer : version.layering->ops)
    for (Operation *op : layer)
      classes.unionSets(body.findAncestorOpInBlock(*layer.front()), body.findAncestorOpInBlock(*op));
  for (Operation &op : body.without_terminator())
    for (const Value input : analysis::inputsOf(&op))
      if (Operation *source = input.getDefiningOp();
          source && !isCopied(source) && !passes::endsEveryGroup(input))
        classes.unionSets(source, &op);
  llvm::MapVector<Operation *, Ops> components;
  for (Operation &op : body)
    if (classes.contains(&op))
      components[classes.getLeaderValue(&op)].push_back(&op);
  const auto found = llvm::make_second_range(components);
  return {found.begin(), found.end()};
}

/// What a rewrite can tell of a constant that the estimate does not look into.
void describeWeight(llvm::raw_ostream &out, Operation *op) {
  const ElementsAttr weight = analysis::weightOf(op, analysis::cost::largestVisibleConstant);
  if (auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(weight))
    out << " resource " << resource.getData().size();
  else if (weight && weight.isSplat())
    out << weight;
  else if (weight)
    out << weight.getAbstractAttribute().getName();
}

/// Tells what stands on the other side of a value that enters or leaves the component, and in which order.
void describeBorder(llvm::raw_ostream &out, Value value, ArrayRef<Operation *> ops) {
  const auto describe = [&](Operation *op) {
    Operation *top = ops.front()->getBlock()->findAncestorOpInBlock(*op);
    const auto *next = llvm::partition_point(ops, [&](Operation *it) { return it->isBeforeInBlock(top); });
    return next != ops.end() && *next == top
               ? ""
               : op->getName().getStringRef().str() + std::to_string(next - ops.begin());
  };
  Operation *source = value.getDefiningOp();
  if (source && isCopied(source)) {
    describeWeight(out << '\n', source);
    return;
  }
  std::set<std::string> users;
  for (Operation *user : value.getUsers())
    users.insert(describe(user));
  out << '\n' << llvm::join(users, " ") << " from ";
  if (source)
    out << describe(source);
  else
    out << cast<FunctionOpInterface>(ops.front()->getParentOp())
               .getArgAttrDict(cast<BlockArgument>(value).getArgNumber());
}

std::string describe(const SelectionContext &selection) {
  std::string text;
  for (const PlannedStep &step : selection.list.steps) {
    text += "\n" + step.spec.name;
    for (const auto &[name, value] : step.invocation.settings.options)
      text += llvm::join_items("", " ", name, "=", value);
  }
  return text;
}

/// Returns nothing if the ops use a symbol, whose code the key would lack.
std::optional<std::string> describe(ArrayRef<Operation *> ops, const DenseSet<Operation *> &dead) {
  analysis::IsolatedLayer isolated = analysis::isolate(ops, dead);
  if (const auto uses = SymbolTable::getSymbolUses(&isolated.function->getBody()); !uses || !uses->empty())
    return std::nullopt;
  isolated.function->walk(analysis::removeLayerMarks);
  std::string text;
  llvm::raw_string_ostream out(text);
  printForKey(out, {isolated.function.get()});
  for (Operation *op : ops)
    for (const Value value : analysis::inputsOf(op))
      describeBorder(out, value, ops);
  for (Operation *op : ops)
    for (const Value value : op->getResults())
      describeBorder(out << dead.contains(op), value, ops);
  return text;
}

/// The groups of sites in one component.
using Sites = std::vector<SiteGroup *>;

/// Adds the function's components to `byKey`, unless it is not estimated layer by layer.
void addComponents(const SelectionContext &selection, const Sites &groups, const CostContext &costs,
                   llvm::MapVector<std::string, std::vector<Sites>, llvm::StringMap<unsigned>> &byKey) {
  CandidateVersions versions(selection.input, selection.start);
  const FunctionVersion &version = versions.startOf(groups.front()->function);
  CostUnits units(version, version, costs);
  if (!versions.layersOf(groups.front()->function).isModel() || !units.suitsLayers() ||
      llvm::any_of(selection.list.steps, [&](const PlannedStep &step) {
        return step.invocation.transform->actsJointly && llvm::any_of(groups, [&](const SiteGroup *group) {
                 return &selection.step(group->candidates.front().step) == &step;
               });
      }))
    return;
  std::map<int64_t, SiteGroup *> byOrigin;
  for (SiteGroup *group : groups)
    for (const int64_t origin : group->origins)
      byOrigin[origin] = group;
  const std::string context =
      costs.describe() + std::to_string(units.units().front().surroundings.bytes) + describe(selection);
  const DenseSet<Operation *> dead = analysis::deadOpsOf(version.function->op);
  std::vector<std::pair<std::string, Sites>> components;
  DenseSet<SiteGroup *> placed;
  for (const Ops &ops : componentsOf(version)) {
    llvm::SetVector<SiteGroup *> own;
    std::string sites;
    int index = 0;
    for (Operation *top : ops)
      top->walk([&](Operation *op) {
        const auto site = byOrigin.find(version.document->originOf(op).value_or(-1));
        ++index;
        if (site == byOrigin.end())
          return;
        sites += "\n" + std::to_string(index);
        if (own.insert(site->second))
          for (const Candidate &it : site->second->candidates)
            sites +=
                llvm::join_items(" ", std::to_string(it.step), spell(it.options), it.isAdvice ? "?" : "");
      });
    if (own.empty())
      continue;
    const std::optional<std::string> code = describe(ops, dead);
    if (!code || !llvm::all_of(own, [&](SiteGroup *it) { return placed.insert(it).second; }))
      return;
    components.emplace_back(keyOf(context + sites + *code), Sites(own.begin(), own.end()));
  }
  for (const auto &[key, sites] : components)
    byKey[key].push_back(sites);
}

/// Returns nothing unless each score has cycles that are those of layers alone.
std::optional<std::vector<int64_t>> figuresOf(const Sites &sites) {
  std::vector<int64_t> figures;
  for (const SiteGroup *group : sites)
    for (const Score &score : group->scores) {
      if (!score.cycles || !score.isOfLayers)
        return std::nullopt;
      llvm::append_values(figures, score.cycles->before, score.cycles->after, score.assumed);
    }
  return figures;
}

void setScores(const Sites &sites, ArrayRef<int64_t> figures) {
  for (SiteGroup *group : sites)
    for (; group->scores.size() < group->candidates.size(); figures = figures.drop_front(3))
      group->scores.push_back(
          {.cycles = CycleChange{figures[0], figures[1]}, .assumed = figures[2] != 0, .isOfLayers = true});
}

} // namespace

void scoreOrReuse(const SelectionContext &selection, llvm::MutableArrayRef<SiteGroup> groups,
                  const CostContext &costs) {
  std::map<FunctionId, Sites> byFunction;
  for (SiteGroup &group : groups)
    byFunction[group.function].push_back(&group);
  llvm::MapVector<std::string, std::vector<Sites>, llvm::StringMap<unsigned>> byKey;
  for (const Sites &own : llvm::make_second_range(byFunction))
    addComponents(selection, own, costs, byKey);

  // The first of some equal components stands for them all.
  DenseSet<const SiteGroup *> reused;
  for (const auto &[key, equals] : byKey)
    for (const Sites &sites : llvm::drop_begin(equals, costs.cache.findFigures(key) ? 0 : 1))
      reused.insert_range(sites);
  const auto scoreAllBut = [&](llvm::function_ref<bool(const SiteGroup *)> isLeft) {
    scoreCandidates(selection, llvm::filter_to_vector(llvm::make_pointer_range(groups), std::not_fn(isLeft)),
                    costs);
  };
  scoreAllBut([&](const SiteGroup *it) { return reused.contains(it); });
  for (const auto &[key, equals] : byKey) {
    const std::optional<std::vector<int64_t>> kept = costs.cache.findFigures(key);
    const std::optional<std::vector<int64_t>> figures = kept ? kept : figuresOf(equals.front());
    if (figures && !kept)
      costs.cache.addFigures(key, *figures);
    for (const Sites &sites : figures ? ArrayRef(equals) : ArrayRef<Sites>())
      setScores(sites, *figures);
  }
  // An error names its own lines, so each component has to find its own.
  scoreAllBut([](const SiteGroup *it) { return !it->scores.empty(); });
}

} // namespace loupe::engine
