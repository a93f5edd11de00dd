// A group is the layers that one rewrite replaces together: a product or a pooling, the fill, pad and
// transposes before it, and the element-wise layers and transposes after it. It starts as the loop nest of
// one op, and each layer that joins changes a view or the epilogue of that nest.
#pragma once

#include "passes/groups/Elementwise.h"
#include "passes/nest/LoopNest.h"

namespace loupe::passes {

OptionInfo fuseOption();

/// Whether no group can hold both the op that makes the value and one that uses it.
bool endsEveryGroup(mlir::Value value);

class Group {
public:
  struct Rules {
    /// A transpose behind a reshape may need a loop to be split in two.
    bool splitsLoops = true;
    /// Otherwise only layers that RVV has instructions for may join.
    bool takesLibraryCalls = false;
  };

  /// `nest` computes the site by itself, into its `outs`. On memrefs, nothing joins.
  Group(mlir::Operation *site, LoopNest nest, Rules rules);

  /// Only `begin` and `finish` change the IR.
  void foldTransposesOfInputs();
  void foldPadding();
  void foldStart();
  /// For a nest that only reads one array: computes its elements instead, if nothing else needs them.
  void foldProducer();
  /// Takes the longest run of users that leaves one value for others.
  void foldUsers();

  bool hasUsers() const { return result && result.getDefiningOp() != site; }
  /// The first layer that computes something, or else the site.
  mlir::Operation *leader() const { return firstComputing ? firstComputing : site; }

  /// Builds with the location of `named`, where all that the nest reads is in scope.
  Emitter begin(mlir::RewriterBase &rewriter, mlir::Operation *named);
  /// Gives the nest the array to write into.
  void chooseDestination(Emitter &emitter);
  /// Replaces the group's result by `output`, and returns the end of a sentence on what went with the site.
  std::string finish(Emitter &emitter, mlir::Value output);

  LoopNest nest;

private:
  /// A tensor that the group computes: its elements by the nest's loops, and the node of their values.
  struct Computed {
    View view;
    unsigned node = 0;
  };

  void splitLoop(unsigned loop, int64_t innerExtent);
  bool reshape(View &view, mlir::Value reshaped);
  void lookThroughTransposes(View &view);
  void simplifyLeaves(Expression &expression);
  mlir::Operation *firstUser() const;
  bool addUser(mlir::Operation *user);
  bool needsLaterKernel(mlir::Value value) const;

  mlir::Operation *site;
  Rules rules;
  /// Null on memrefs.
  mlir::Value result;
  mlir::Operation *firstComputing = nullptr;
  llvm::SmallPtrSet<mlir::Operation *, 8> members;
  llvm::MapVector<mlir::Value, Computed> computed;
  llvm::SmallVector<std::shared_ptr<const LoweredTosa>> lowerings;
};

} // namespace loupe::passes
