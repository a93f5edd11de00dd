#include "viz/layout/Sketch.h"

#include "support/text/Numbers.h"
#include "support/text/Shorten.h"
#include "viz/layout/Wires.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace loupe::viz {
namespace {

constexpr size_t maxLabelBytes = 44;
constexpr size_t narrowLabelBytes = 30;
/// Room for a layer's cycles and its gain.
constexpr double badgeColumns = 27;
/// A search finds only the ops that are listed, so the folds list them all unless there are more than this.
constexpr size_t mostSearchableOps = 60'000;
constexpr size_t maxListedOps = 1500;
constexpr size_t maxSearchedOps = 100;
constexpr double paddingX = 9;
constexpr double paddingY = 5;

using Label = std::vector<std::string>;

/// Selects one side of whatever has two.
struct LabelSide {
  Change absent;
  std::optional<OpView> OpPair::*view;
  OpNotes FlowOpText::*notes;
  Label Node::*label;
};
constexpr LabelSide labelSides[] = {
    {Change::Added, &OpPair::before, &FlowOpText::before, &Node::beforeLabel},
    {Change::Removed, &OpPair::after, &FlowOpText::after, &Node::afterLabel},
};

std::string joinPresent(const std::string &first, std::string_view separator, const std::string &second) {
  return first.empty() || second.empty() ? first + second : first + std::string(separator) + second;
}

std::string joinFirstWords(llvm::ArrayRef<std::string> words) {
  return llvm::join(words.take_front(maxWordsPerNode), ", ") + (words.size() > maxWordsPerNode ? ", …" : "");
}

/// Adds two parts as one line if that keeps the box narrow.
void addWrapped(Label &label, const std::string &first, std::string_view separator,
                const std::string &second) {
  const std::string line = joinPresent(first, separator, second);
  if (line.size() <= std::max(narrowLabelBytes, label.front().size()))
    label.push_back(line);
  else
    label.insert(label.end(), {first, second});
}

/// A bare `4` or `[%i]` would not read as an operand.
std::string introduced(const std::string &operands) {
  if (operands.empty() || operands.starts_with('%'))
    return operands;
  return (operands.starts_with('[') ? "at " : "with ") + operands;
}

/// True for `%addf_2` on an `arith.addf`.
bool onlyRepeatsOpName(const OpView &view) {
  const llvm::StringRef stem = llvm::StringRef(view.value).split(',').first.ltrim('%').rtrim("_0123456789");
  return !stem.empty() && llvm::StringRef(view.op).ends_with("." + stem.str());
}

/// "addf ×3, select, …": as many as fit a line, most frequent first.
std::string listNames(const Dataflow &flow, llvm::ArrayRef<int> ops, size_t room) {
  llvm::MapVector<llvm::StringRef, int64_t> counts;
  for (int op : ops)
    ++counts[flow.ops[op].name];
  auto names = counts.takeVector();
  std::ranges::stable_sort(names, std::greater(), [](const auto &entry) {
    return entry.first.ends_with(".yield") ? 0 : entry.second;
  });
  std::string list;
  for (const auto &[name, count] : names) {

    std::string entry = name.substr(name.rfind('.') + 1).str() + (count > 1 ? " ×" + withCommas(count) : "");
    if (!list.empty() && list.size() + entry.size() > room)
      return list + ", …";
    list = joinPresent(list, ", ", entry);
  }
  return list;
}

class Sketcher {
public:
  Sketcher(const Dataflow &flow, const std::vector<FoldedNode> &folded, std::optional<Change> absent)
      : flow(flow), folded(folded), absent(absent), wires(wire(flow, folded, absent)) {
    for (const std::vector<FlowEdge> &words : wires.words)
      for (const FlowEdge &edge : words)
        namedElsewhere.insert(edge.from);
  }

  Sketch run(bool isInside) && {
    for (const FlowEdge &edge : wires.drawn)
      result.graph.edges.push_back({edge.from, edge.to, edge.kind, edge.change});
    const size_t folds = llvm::count_if(folded, [](const FoldedNode &node) { return node.ops.size() > 1; });
    // The inside of a layer need not list what the layer does.
    const size_t listedPerFold = flow.ops.size() <= mostSearchableOps && !isInside
                                     ? SIZE_MAX / 2
                                     : std::clamp<size_t>(maxListedOps / std::max<size_t>(folds, 1), 16, 200);
    for (size_t index = 0; index < folded.size(); ++index)
      addNode(index, listedPerFold);
    addRegions();
    return std::move(result);
  }

private:
  const Dataflow &flow;
  const std::vector<FoldedNode> &folded;
  std::optional<Change> absent;
  Wires wires;
  /// The ops whose results stand as words in other labels.
  llvm::DenseSet<int> namedElsewhere;
  Sketch result;

  std::string inlinedValues(size_t node, const LabelSide &side) const {
    std::vector<std::string> words;
    for (const FlowEdge &edge : wires.words[node]) {
      if (edge.change == side.absent)
        continue;
      // What a loop hands to its body, a terminator to a user or a store to a load has no name at that op.
      const OpView producer = *(flow.describe(edge.from).pair.*side.view);
      const int own = flow.ops[edge.from].ownRegion;
      const bool named = !producer.value.empty() && (own < 0 || flow.regions[own].elementBody);
      words.push_back(named ? producer.value : "line " + std::to_string(producer.range.line));
    }
    return joinFirstWords(words);
  }

  Label opLabel(int op, const LabelSide &side, const std::string &words) const {
    const FlowOpText text = flow.describe(op);
    const OpView &view = *(text.pair.*side.view);
    Label label{view.op};
    const bool named =
        namedElsewhere.contains(op) || view.type.starts_with("memref") || !onlyRepeatsOpName(view);
    addWrapped(label, named ? view.value : "", ": ", view.type);
    if (flow.ops[op].removedTranspose) {
      label.emplace_back(view.op == "vector.transpose" ? "transpose removed" : "transpose folded");
      return label;
    }
    addWrapped(label, (text.*side.notes).detail, " · ",
               introduced(joinPresent(view.inlineOperands, ", ", words)));
    if (flow.ops[op].moved)
      label.emplace_back(flow.ops[op].change == Change::Added ? "moved here" : "moved away");
    return label;
  }

  /// The arguments and weights that some ops of a fold take, which would otherwise vanish from the picture.
  std::string inputsOf(llvm::ArrayRef<int> ops, const LabelSide &side) const {
    std::vector<std::string> inputs;
    for (int op : ops.take_front(maxSearchedOps))
      for (const FlowOpText text = flow.describe(op); const std::string &input : (text.*side.notes).inputs)
        if (!llvm::is_contained(inputs, input) && inputs.size() <= maxWordsPerNode)
          inputs.push_back(input);
    return joinFirstWords(inputs);
  }

  Label foldLabel(const FoldedNode &node, llvm::ArrayRef<int> ops, const LabelSide &side,
                  const std::string &words) const {
    const auto count = static_cast<int64_t>(ops.size());
    const auto viewOf = [&](int op) { return *(flow.describe(op).pair.*side.view); };
    const OpView first = viewOf(ops.front());
    if (node.kind == FoldKind::Body && ops.front() == node.ops.front()) {
      Label label = opLabel(ops.front(), side, joinPresent(inputsOf(ops.drop_front(), side), ", ", words));
      label.push_back(counted(count - 1, "op") + ": " + listNames(flow, ops.drop_front(), 22));
      return label;
    }
    if (node.kind == FoldKind::Repeat)
      return {withCommas(count) + " × " + first.op, first.type,
              flow.ops[ops.front()].removedTranspose ? "transposes removed"
                                                     : joinPresent(inputsOf(ops, side), ", ", words)};
    const int lastLine = viewOf(ops.back()).range.endLine;
    return {counted(count, node.kind == FoldKind::Unchanged ? "unchanged op" : "op"),
            listNames(flow, ops, 26),
            "lines " + std::to_string(first.range.line) + "–" + std::to_string(lastLine), words};
  }

  const Layer *layerAt(int row, const LabelSide &side) const { return flow.layers[row][&side - labelSides]; }

  Label layerLabel(const FoldedNode &node, llvm::ArrayRef<int> ops, const LabelSide &side) const {
    const Layer *layer = layerAt(node.layers.front(), side);
    if (!layer)
      return opLabel(ops.front(), side, "");
    const std::string what = joinPresent(layer->kind, " ", layer->detail);
    Label label = {layer->label.empty() ? what : layer->label, layer->label.empty() ? "" : what};
    // An exporter gives one name to a convolution, its pad and its fill. Only the first has a detail.
    if (layer->detail.empty() && !layer->label.empty() && llvm::any_of(flow.layers, [&](const auto &sides) {
          const Layer *other = sides[&side - labelSides];
          return other && other != layer && other->label == layer->label;
        }))
      label = {what + " of " + layer->label};
    // On the before side too, the node holds what was fused.
    const Layer *latest = flow.layers[node.layers.front()].back();
    for (llvm::ArrayRef<std::string> rest = (latest ? latest : layer)->fused; !rest.empty();) {
      const auto line = rest.take_front(maxWordsPerNode);
      label.push_back("+ " + llvm::join(line, ", "));
      rest = rest.drop_front(line.size());
    }
    if (layer->changed)
      label.push_back("now " + (layer->stages.empty() ? counted(std::ssize(ops), "op")
                                                      : counted(std::ssize(layer->stages), "stage")));
    else if (layer->detail.empty())
      label.push_back(layer->shapes);
    return label;
  }

  Label layersLabel(const FoldedNode &node, const LabelSide &side) const {
    std::vector<const Layer *> layers;
    for (const int row : node.layers)
      if (const Layer *layer = layerAt(row, side))
        layers.push_back(layer);
    if (layers.empty())
      return {"no layers"};
    return {counted(std::ssize(layers), "layer"),
            layers.front()->label.empty() || layers.back()->label.empty()
                ? ""
                : layers.front()->label + " to " + layers.back()->label,
            "lines " + std::to_string(layers.front()->range.line) + "–" +
                std::to_string(layers.back()->range.endLine)};
  }

  Label stageLabel(llvm::ArrayRef<int> ops, const LabelSide &side) const {
    const auto nest = llvm::find_if(ops, [&](int op) { return flow.ops[op].ownRegion >= 0; });
    return {std::string(flow.ops[ops.front()].stage),
            std::string(flow.ops[nest == ops.end() ? ops.back() : *nest].name) +
                (ops.size() > 1 ? ", " + counted(std::ssize(ops), "op") + " in all" : ""),
            inputsOf(ops, side)};
  }

  void addNode(size_t index, size_t listed) {
    const FoldedNode &source = folded[index];
    const FlowOp &first = flow.ops[source.ops.front()];
    const bool uniform = llvm::all_of(
        source.ops, [&](int op) { return flow.ops[op].change == first.change && !flow.ops[op].moved; });
    Node node{.change = uniform ? first.change : Change::Changed,
              .removedTranspose = first.removedTranspose,
              .opCount = static_cast<int64_t>(source.ops.size()),
              .group = source.group,
              .openedFrom = source.openedFrom,
              .titled = source.kind == FoldKind::Layer || source.kind == FoldKind::Stage,
              .layers = source.layers,
              .region = source.region,
              .box = {.width = source.layers.empty() ? 0 : badgeColumns * labelFont.advance}};
    for (const auto &[position, op] : llvm::enumerate(source.ops))
      if (position < listed / 2 || position + listed / 2 >= source.ops.size())
        node.ops.push_back(flow.describe(op).pair);

    for (const LabelSide &side : labelSides) {
      const auto ops =
          llvm::filter_to_vector(source.ops, [&](int op) { return flow.ops[op].change != side.absent; });
      if (ops.empty() || (absent && absent != side.absent))
        continue;
      const std::string words = inlinedValues(index, side);
      if (std::optional<OpView> &view = node.ops.front().*side.view; source.kind == FoldKind::None)
        view->inlineOperands = joinPresent(view->inlineOperands, ", ", words);
      Label &label = node.*side.label;
      for (const std::string &line : source.kind == FoldKind::Layer   ? layerLabel(source, ops, side)
                                     : source.kind == FoldKind::Stage ? stageLabel(ops, side)
                                     : !source.layers.empty()         ? layersLabel(source, side)
                                     : ops.size() == 1                ? opLabel(ops.front(), side, words)
                                                                      : foldLabel(source, ops, side, words))
        if (!line.empty())
          label.push_back(shortened(printable(line), maxLabelBytes));
      for (const std::string &line : label)
        node.box.width =
            std::max(node.box.width, std::ceil(columnsOf(line) * labelFont.advance + 2 * paddingX));
      node.box.height = std::max(
          node.box.height, (label.size() + !source.layers.empty()) * labelFont.lineHeight + 2 * paddingY);
    }
    result.graph.nodes.push_back(std::move(node));
  }

  /// Only the regions that hold a node are drawn.
  void addRegions() {
    std::vector<bool> used(flow.regions.size());
    for (const Node &node : result.graph.nodes)
      for (int region = node.region; region >= 0 && !used[region]; region = flow.regions[region].parent)
        used[region] = true;
    std::vector<int> drawnAs(flow.regions.size(), -1);
    const auto drawn = [&](int region) { return region < 0 ? -1 : drawnAs[region]; };
    for (const auto &[index, region] : llvm::enumerate(flow.regions)) {
      if (!used[index])
        continue;
      drawnAs[index] = static_cast<int>(result.graph.regions.size());
      result.graph.regions.push_back({region.change, region.label, drawn(region.parent)});
    }
    for (Node &node : result.graph.nodes)
      node.region = drawn(node.region);
    result.owners.assign(result.graph.regions.size(), -1);
    for (const auto &[index, op] : llvm::enumerate(flow.ops))
      if (drawn(op.ownRegion) >= 0)
        result.owners[drawn(op.ownRegion)] = wires.nodeOf[index];
  }
};

} // namespace

Sketch sketch(const Dataflow &flow, const std::vector<FoldedNode> &folded, std::optional<Change> absent,
              bool isInside) {
  return Sketcher(flow, folded, absent).run(isInside);
}

} // namespace loupe::viz
