// Decides which ops share a node, so that a function of any size gives a picture that can be read.
#pragma once

#include "report/Dataflow.h"

#include <llvm/ADT/ArrayRef.h>

namespace loupe::viz {

enum class FoldKind {
  /// One op.
  None,
  /// An op and its regions.
  Body,
  Unchanged,
  /// Copies of one unrolled op.
  Repeat,
  /// Consecutive ops of any kind, in a graph that would otherwise be too large.
  Stretch,
  /// All the ops of one of a model's layers.
  Layer,
  /// The ops that a transform made for one stage, such as Winograd's input transform.
  Stage,
};

struct FoldedNode {
  FoldKind kind = FoldKind::None;
  /// Indices into `Dataflow::ops`. A `Body` starts with its owner.
  std::vector<int> ops;
  int region = -1;
  std::string group;
  std::string openedFrom;
  /// This becomes `Node::layers`.
  std::vector<int> layers;
};

/// Each op is in exactly one node, and a removed transpose shares its node with no other kind of op.
/// A fold's name does not depend on which others are open.
std::vector<FoldedNode> fold(const Dataflow &flow, llvm::ArrayRef<std::string> openGroups);

} // namespace loupe::viz
