#include "viz/layout/Fold.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVectorExtras.h>

#include <algorithm>

namespace loupe::viz {
namespace {

constexpr int maxVisibleNodes = 300;
/// Layers are mostly a chain, which is quick to lay out.
constexpr int maxVisibleLayers = 2000;
constexpr int maxNodesOfOpenedFold = 120;
constexpr int maxStretches = 40;
constexpr int maxContextOps = 80;
constexpr int maxSingleTransposes = 100;
/// Smaller graphs read well as they are.
constexpr int minNodesToFoldUnchanged = 13;
constexpr int minNodesToFoldRepeats = 25;
constexpr int minNodesWhenCrowded = 50;
constexpr int minUnchangedNodes = 3;
constexpr int minNestNodes = 8;
constexpr int minRepeats = 4;

/// An op, a fold, or (with no kind but with parts) an op drawn with its regions open.
struct Unit {
  FoldKind kind = FoldKind::None;
  int firstOp = 0;
  int region = -1;
  int opCount = 1;
  /// No op in the unit changed, and none is next to a changed op.
  bool farFromChanges = false;
  bool holdsRemovedTranspose = false;
  std::vector<Unit> parts;

  bool isOp() const { return parts.empty(); }
  bool isNest() const { return kind == FoldKind::None && !isOp(); }
};
using Units = std::vector<Unit>;

int visibleNodes(const Units &units);
int visibleNodes(const Unit &unit) { return unit.isNest() ? visibleNodes(unit.parts) : 1; }
int visibleNodes(const Units &units) {
  int count = 0;
  for (const Unit &unit : units)
    count += visibleNodes(unit);
  return count;
}

bool isOneSided(Change change) { return change == Change::Added || change == Change::Removed; }

Unit gather(FoldKind kind, Units parts) {
  Unit unit{kind, parts.front().firstOp, parts.front().region, 0, true};
  for (const Unit &part : parts) {
    unit.opCount += part.opCount;
    unit.farFromChanges &= part.farFromChanges;
    unit.holdsRemovedTranspose |= part.holdsRemovedTranspose;
  }
  unit.parts = std::move(parts);
  return unit;
}

/// Folds each run of at most `maxLength` neighbours in one region that `belongs` accepts.
void foldRuns(Units &units, FoldKind kind, int minNodes, size_t maxLength,
              llvm::function_ref<bool(const Unit &)> belongs) {
  Units folded;
  Units run;
  const auto endRun = [&] {
    if (visibleNodes(run) >= minNodes)
      folded.push_back(gather(kind, std::move(run)));
    else
      std::ranges::move(run, std::back_inserter(folded));
    run.clear();
  };
  for (Unit &unit : units) {
    const bool inRun = belongs(unit);
    if (!run.empty() && (!inRun || run.size() == maxLength || run.back().region != unit.region))
      endRun();
    (inRun ? run : folded).push_back(std::move(unit));
  }
  endRun();
  units = std::move(folded);
}

class Folder {
public:
  Folder(const Dataflow &flow, llvm::ArrayRef<std::string> openGroups)
      : flow(flow), openGroups(openGroups), members(flow.regions.size() + 1), branches(flow.regions.size()),
        fewTransposes(std::ranges::count(flow.ops, true, &FlowOp::removedTranspose) <= maxSingleTransposes) {
    std::vector<bool> owned(flow.regions.size());
    for (const auto &[index, op] : llvm::enumerate(flow.ops)) {
      members[op.region + 1].push_back(static_cast<int>(index));
      if (op.ownRegion >= 0)
        owned[op.ownRegion] = true;
    }
    for (const auto &[index, region] : llvm::enumerate(flow.regions))
      if (!owned[index])
        branches[region.parent].push_back(static_cast<int>(index));
    findContext();
  }

  std::vector<FoldedNode> run() && {
    Units units;
    addUnitsOf(-1, units);
    if (flow.isModel) {
      foldLayers(units);
      std::ranges::stable_sort(units, {}, [&](const Unit &unit) { return placeOf(unit); });
      fit(units, maxVisibleLayers);
    } else {
      foldOps(units);
    }
    emit(units, "");
    return std::move(nodes);
  }

private:
  /// Gathers the units whose first ops have the same key, unless that is empty.
  void foldAlike(Units &units, FoldKind kind, llvm::function_ref<std::string(const FlowOp &)> keyOf) const {
    llvm::MapVector<std::string, Units, std::map<std::string, unsigned>> groups;
    for (Unit &unit : units) {
      const std::string key = keyOf(flow.ops[unit.firstOp]);
      groups[key.empty() ? "#" + std::to_string(unit.firstOp) : key].push_back(std::move(unit));
    }
    units.clear();
    for (auto &[key, parts] : groups)
      units.push_back(key.starts_with('#') ? std::move(parts.front()) : gather(kind, std::move(parts)));
  }

  /// An op that holds layers stays open around them.
  void foldLayers(Units &units) const {
    foldAlike(units, FoldKind::Layer,
              [](const FlowOp &op) { return op.layer < 0 ? "" : std::to_string(op.layer); });
    for (Unit &unit : units)
      if (unit.isNest())
        foldLayers(unit.parts);
  }

  /// A layer stands where its result did, as a group's first op may come long before its other inputs.
  int placeOf(const Unit &unit) const {
    int place = unit.firstOp;
    if (unit.kind == FoldKind::Layer)
      for (const Unit &part : unit.parts)
        place = flow.ops[part.firstOp].change == Change::Added ? place : part.firstOp;
    return place;
  }

  void foldOps(Units &units) const {
    foldAlike(units, FoldKind::Stage, [](const FlowOp &op) {
      return op.stage.empty() || op.change != Change::Added
                 ? ""
                 : std::to_string(op.layer) + std::string(op.stage);
    });
    if (visibleNodes(units) >= minNodesToFoldUnchanged)
      foldUnchanged(units);
    if (const int count = visibleNodes(units); count >= minNodesToFoldRepeats)
      foldRepeats(units, findCopies(), count >= minNodesWhenCrowded);
    if (visibleNodes(units) >= minNodesWhenCrowded)
      foldOneSidedNests(units);
    fit(units, maxVisibleNodes);
  }

  const Dataflow &flow;
  llvm::ArrayRef<std::string> openGroups;
  /// The ops of each region, after those of the function itself.
  std::vector<std::vector<int>> members;
  std::vector<std::vector<int>> branches;
  bool fewTransposes;
  /// The unchanged ops that feed a change or use one. They stay, to show where the change is.
  std::vector<bool> context;
  std::vector<FoldedNode> nodes;

  void findContext() {
    context.assign(flow.ops.size(), false);
    for (const FlowEdge &edge : flow.edges)
      for (const auto &[op, neighbour] : {std::pair(edge.from, edge.to), std::pair(edge.to, edge.from)})
        if (flow.ops[op].change == Change::Kept && flow.ops[neighbour].change != Change::Kept)
          context[op] = true;
    if (llvm::count(context, true) > maxContextOps)
      context.assign(flow.ops.size(), false);
  }

  void addUnitsOf(int region, Units &units) const {
    units.reserve(units.size() + members[region + 1].size());
    for (int index : members[region + 1]) {
      const FlowOp &op = flow.ops[index];
      Unit unit{.firstOp = index,
                .region = op.ownRegion < 0 ? region : op.ownRegion,
                .farFromChanges = op.change == Change::Kept && !context[index],
                .holdsRemovedTranspose = op.removedTranspose};
      if (op.ownRegion >= 0) {
        Units parts{unit};
        addUnitsOf(op.ownRegion, parts);
        for (int branch : branches[op.ownRegion])
          addUnitsOf(branch, parts);
        unit = gather(FoldKind::None, std::move(parts));
        unit.region = region;
        if (flow.regions[op.ownRegion].elementBody && !unit.holdsRemovedTranspose)
          unit.kind = FoldKind::Body;
      }
      units.push_back(std::move(unit));
    }
  }

  bool isRegionOwner(const Unit &unit) const { return unit.isOp() && flow.ops[unit.firstOp].ownRegion >= 0; }

  void foldUnchanged(Units &units) const {
    foldRuns(units, FoldKind::Unchanged, minUnchangedNodes, units.size(),
             [&](const Unit &unit) { return unit.farFromChanges && !isRegionOwner(unit); });
    for (Unit &unit : units)
      if (unit.isNest())
        foldUnchanged(unit.parts);
  }

  /// For each op, the first op that it is a copy of: one that looks alike and is fed by copies of what feeds
  /// it. The links of a chain count too.
  std::vector<int> findCopies() const {
    std::vector<int> first(flow.ops.size());
    std::vector<llvm::SmallVector<int, 2>> inputsOf(flow.ops.size());
    llvm::DenseMap<llvm::hash_code, int> byKey;
    const auto lookOf = [&](int op) {
      return llvm::hash_combine(flow.ops[op].likeness, flow.ops[op].change, flow.ops[op].region);
    };
    auto edge = flow.edges.begin();
    for (int op = 0; op < static_cast<int>(flow.ops.size()); ++op) {
      llvm::SmallVector<int, 2> &inputs = inputsOf[op];
      for (; edge != flow.edges.end() && edge->to == op; ++edge)
        if (edge->from < op && !(flow.ops[op].takesTensorOrMemRef && flow.ops[edge->from].computesIndex))
          inputs.push_back(first[edge->from]);
      llvm::sort(inputs);
      inputs.erase(llvm::unique(inputs), inputs.end());

      const auto continuesChain = [&](int chain) {
        return lookOf(chain) == lookOf(op) && llvm::all_of(inputs, [&](int input) {
                 return input == chain || llvm::binary_search(inputsOf[chain], input);
               });
      };
      if (flow.ops[op].removedTranspose && fewTransposes)
        first[op] = op;
      else if (!inputs.empty() && continuesChain(inputs.back()))
        first[op] = inputs.back();
      else
        first[op] =
            byKey.try_emplace(llvm::hash_combine(lookOf(op), llvm::ArrayRef(inputs)), op).first->second;
    }
    return first;
  }

  void foldRepeats(Units &units, const std::vector<int> &firstCopy, bool crowded) const {
    llvm::DenseMap<int, std::vector<Unit *>> copies;
    for (Unit &unit : units)
      if (unit.isNest())
        foldRepeats(unit.parts, firstCopy, crowded);
      else if (unit.isOp() && !isRegionOwner(unit))
        copies[firstCopy[unit.firstOp]].push_back(&unit);
    for (auto &[original, members] : copies) {
      const Change change = flow.ops[original].change;
      if (members.size() < (crowded && isOneSided(change) ? 2 : minRepeats))
        continue;
      Units parts;
      for (Unit *member : members)
        parts.push_back(std::exchange(*member, Unit{.opCount = 0}));
      *members.front() = gather(FoldKind::Repeat, std::move(parts));
    }
    llvm::erase_if(units, [](const Unit &unit) { return unit.opCount == 0; });
  }

  void findOneSidedNests(Units &units, std::vector<Unit *> &nests) const {
    for (Unit &unit : units) {
      if (!unit.isNest())
        continue;
      std::vector<int> ops;
      const Change change = flow.ops[unit.firstOp].change;
      if (!unit.holdsRemovedTranspose && isOneSided(change))
        collectOps(unit, ops);
      if (ops.empty() || llvm::any_of(ops, [&](int op) { return flow.ops[op].change != change; }))
        findOneSidedNests(unit.parts, nests);
      else if (visibleNodes(unit) >= minNestNodes)
        nests.push_back(&unit);
    }
  }

  /// Several new loop nests read best as the stages of a pipeline. A single one is all that there is to see.
  void foldOneSidedNests(Units &units) const {
    std::vector<Unit *> nests;
    findOneSidedNests(units, nests);
    if (nests.size() > 1)
      for (Unit *nest : nests)
        nest->kind = FoldKind::Body;
  }

  /// Folds the largest regions first, and neighbours only when they are too many themselves.
  void fit(Units &units, int budget) const {
    if (visibleNodes(units) <= budget)
      return;
    if (static_cast<int>(units.size()) > budget)
      foldRuns(units, FoldKind::Stretch, 2, units.size() / std::min(budget, maxStretches) + 1,
               [&](const Unit &unit) {
                 return !isRegionOwner(unit) && !(fewTransposes && unit.isOp() && unit.holdsRemovedTranspose);
               });
    const auto sizes = llvm::map_to_vector(units, [](const Unit &unit) { return visibleNodes(unit); });
    const auto nodesWithShare = [&](int share) {
      return llvm::sum_of(llvm::map_range(sizes, [&](int size) { return std::min(size, share); }));
    };
    int share = budget;
    while (share > 1 && nodesWithShare(share) > budget)
      --share;
    for (auto [unit, size] : llvm::zip(units, sizes))
      if (size > share && share >= maxStretches)
        fit(unit.parts, share);
      else if (size > share)
        unit.kind = FoldKind::Body;
  }

  static void collectOps(const Unit &unit, std::vector<int> &ops) {
    if (unit.isOp())
      ops.push_back(unit.firstOp);
    for (const Unit &part : unit.parts)
      collectOps(part, ops);
  }

  void emit(Units &units, const std::string &openedFrom) {
    for (Unit &unit : units) {
      if (unit.isOp()) {
        nodes.push_back({FoldKind::None, {unit.firstOp}, unit.region, "", openedFrom});
        continue;
      }
      if (unit.isNest()) {
        emit(unit.parts, openedFrom);
        continue;
      }
      constexpr const char *kindNames[] = {"", "body", "unchanged", "repeat", "stretch", "layer", "stage"};
      const std::string group = kindNames[static_cast<int>(unit.kind)] +
                                ("-" + std::to_string(unit.firstOp)) + "-" + std::to_string(unit.opCount);
      if (llvm::is_contained(openGroups, group)) {
        if (unit.kind == FoldKind::Layer)
          openLayer(unit.parts);
        fit(unit.parts, maxNodesOfOpenedFold);
        emit(unit.parts, group);
      } else {
        emitClosed(unit, group, openedFrom);
      }
    }
  }

  /// A layer of one op with a body would open to a fold of the same, so that opens too.
  void openLayer(Units &parts) const {
    const auto working = llvm::make_filter_range(parts, [](const Unit &it) { return !it.isOp(); });
    if (llvm::hasSingleElement(working) && working.begin()->farFromChanges)
      working.begin()->kind = FoldKind::None;
    else
      foldOps(parts);
  }

  void collectLayers(const Unit &unit, std::vector<int> &layers) const {
    if (unit.kind == FoldKind::Layer)
      layers.push_back(flow.ops[unit.firstOp].layer);
    else if (unit.kind == FoldKind::Stretch)
      for (const Unit &part : unit.parts)
        collectLayers(part, layers);
  }

  void emitClosed(const Unit &unit, const std::string &group, const std::string &openedFrom) {
    std::vector<int> ops;
    std::vector<int> transposes;
    collectOps(unit, ops);
    std::sort(ops.begin() + 1, ops.end());
    const auto isRemovedTranspose = [&](int op) { return flow.ops[op].removedTranspose; };
    llvm::copy_if(ops, std::back_inserter(transposes), isRemovedTranspose);
    llvm::erase_if(ops, isRemovedTranspose);
    // A transpose that only feeds a layer stands above it.
    const auto feedsLayer = [&](int op) {
      return unit.kind == FoldKind::Layer && fewTransposes &&
             llvm::none_of(std::ranges::equal_range(flow.edges, op, {}, &FlowEdge::to),
                           [&](const FlowEdge &edge) {
                             return edge.from != op && flow.ops[edge.from].layer == flow.ops[op].layer &&
                                    !flow.ops[edge.from].isEmptyTensor;
                           });
    };
    for (const int op : llvm::make_filter_range(transposes, feedsLayer))
      nodes.push_back({FoldKind::None, {op}, unit.region, "", openedFrom});
    llvm::erase_if(transposes, feedsLayer);
    if (!ops.empty()) {
      nodes.push_back({unit.kind, std::move(ops), unit.region, unit.opCount > 1 ? group : "", openedFrom});
      collectLayers(unit, nodes.back().layers);
    }
    if (fewTransposes || transposes.size() < 2)
      for (int op : transposes)
        nodes.push_back({FoldKind::None, {op}, unit.region, "", openedFrom});
    else
      nodes.push_back({FoldKind::Repeat, std::move(transposes), unit.region, group, openedFrom});
  }
};

} // namespace

std::vector<FoldedNode> fold(const Dataflow &flow, llvm::ArrayRef<std::string> openGroups) {
  return Folder(flow, openGroups).run();
}

} // namespace loupe::viz
