// The pieces of code whose prices make up one side's cost: its layers, or the function in one piece.
#pragma once

#include "analysis/cost/Estimate.h"
#include "analysis/layers/Isolate.h"
#include "engine/serve/Rivals.h"
#include "report/Arguments.h"

namespace loupe::engine {

struct Piece {
  /// Equal for code that costs the same on the same core.
  std::string key;
  /// Of its ops, as `Price::lines`.
  std::vector<int> lines;
  /// Null for the whole function.
  mlir::OwningOpRef<mlir::func::FuncOp> layer;
  analysis::Surroundings surroundings;
};

/// A piece's price, why it has none, or neither while it is still to come.
struct Answer {
  const Price *price = nullptr;
  std::string error;
};

/// What a price depends on besides the code.
struct Terms {
  const Core &core;
  const PinnedArguments &pins;
  /// From `splitPipeline`.
  const std::vector<std::string> &lowering;
};

class Quote {
public:
  /// What is unknown is assumed from `original`, or to be `assumedSize`. The versions must outlive the quote.
  Quote(const FunctionVersion &version, const FunctionVersion &original, Terms terms, int64_t assumedSize)
      : version(version), original(original), terms(terms), assumedSize(assumedSize) {}

  /// Whether its layers are large and self-contained enough to cost alone what they cost together.
  bool suitsLayers();
  /// Whether there are layers to make pieces of at all.
  bool hasLayers() const;
  void splitIntoLayers();
  void keepWhole();

  llvm::ArrayRef<Piece> pieces() const { return parts; }
  /// Changes the IR and may crash, so it is only for a child process.
  llvm::Expected<Cost> estimate(const Piece &piece) const;

  /// Fills in the cycles of each layer that has an answer, and the cost once all have.
  void fill(SideReport &side, llvm::function_ref<Answer(const Piece &)> answerFor) const;

private:
  /// Whether each layer runs once, so that their sum is the function's cost.
  bool isChainOfLayers() const;
  Piece pieceOf(llvm::ArrayRef<mlir::Operation *> code,
                const llvm::DenseMap<mlir::Operation *, mlir::Operation *> &originals,
                llvm::StringRef context) const;

  const FunctionVersion &version;
  const FunctionVersion &original;
  Terms terms;
  int64_t assumedSize;
  std::vector<Piece> parts;
  /// For each layer: it takes integers or sizes from outside itself.
  std::vector<bool> inContext;
  std::vector<int64_t> heldBytes;
};

/// Gives each op of the function, and of what it uses, the place that it has in the text. Only for a child
/// process.
void placeOps(const FunctionVersion &version);

/// Does that, and lowers the ops that only we know, for cost and check.
mlir::FunctionOpInterface prepare(const FunctionVersion &version);

} // namespace loupe::engine
