// The union of two sides' dataflow, before it is folded and laid out. Constants are not in it: they are
// words in their users' labels.
#pragma once

#include "report/Report.h"

#include <array>
#include <functional>

namespace loupe {

struct FlowOp {
  Change change = Change::Kept;
  bool removedTranspose = false;
  /// The op is in another region on each side, so it stands here twice: once removed, and once added.
  bool moved = false;
  /// Where the sides differ, this is the name on the after side.
  std::string_view name;
  /// Equal for ops that look like copies of one unrolled op.
  uint64_t likeness = 0;
  /// Indices into `Dataflow::regions`, or -1: the region that holds the op, and the one that it owns.
  int region = -1;
  int ownRegion = -1;
  /// Unrolled reads and writes differ in how they get their indices, and are copies all the same.
  bool computesIndex = false;
  bool takesTensorOrMemRef = false;
  /// A `tensor.empty`, which may give its shape to many layers, and gives data to none.
  bool isEmptyTensor = false;
  /// For an op at the top of the function: its `Layer::row` or -1, and the stage that a transform made it
  /// for.
  int layer = -1;
  std::string_view stage;
};

/// An op with regions owns one of these. If it has several, each is a child of that one.
struct FlowRegion {
  Change change = Change::Kept;
  std::string label;
  int parent = -1;
  /// The scalar body of a linalg op or the like, which reads best folded.
  bool elementBody = false;
};

struct FlowEdge {
  /// Indices into `Dataflow::ops`.
  int from = 0;
  int to = 0;
  EdgeKind kind = EdgeKind::Data;
  Change change = Change::Kept;
};

/// What a label may say of an op on one side, beyond its `OpView`.
struct OpNotes {
  /// What tells the op from others of its name: offsets, a predicate, a changed attribute.
  std::string detail;
  /// The tensors, memrefs and vectors that it takes from the function's arguments and from weights.
  std::vector<std::string> inputs;
};

struct FlowOpText {
  OpPair pair;
  OpNotes before;
  OpNotes after;
};

struct Dataflow {
  /// In the order of the text, with each side's own ops in between.
  std::vector<FlowOp> ops;
  /// A parent comes before its children.
  std::vector<FlowRegion> regions;
  /// These have been through `mergeEdges`.
  std::vector<FlowEdge> edges;
  bool isModel = false;
  /// By row, on each side. Null where a side lacks the layer.
  std::vector<std::array<const Layer *, 2>> layers;
  /// Printing an op is slow, and few ops of a large function are shown, so their text is made on demand.
  std::function<FlowOpText(int op)> describe;
};

/// `Added` or `Removed` for what one side alone has, else `Kept`.
constexpr Change changeOfPresence(bool onBefore, bool onAfter) {
  return onBefore == onAfter ? Change::Kept : onAfter ? Change::Added : Change::Removed;
}

/// Sorts edges by their targets, and makes one of those with the same ends and kind, on each side that had
/// one.
void mergeEdges(std::vector<FlowEdge> &edges);

} // namespace loupe
