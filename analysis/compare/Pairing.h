// The ops that two functions' texts spell out, and which of them are the same op.
#pragma once

#include "analysis/compare/FunctionText.h"
#include "report/Graph.h"

#include <llvm/ADT/DenseMap.h>

namespace loupe::analysis {

inline constexpr int noOp = -1;

struct WrittenOp {
  mlir::Operation *op = nullptr;
  std::optional<int64_t> origin;
  /// Hashes the op's name, its attributes and the body that its text implies.
  uint64_t contentHash = 0;
  int parent = noOp;
  /// One past the last op that it holds.
  int end = 0;
  /// An index into the other side.
  int partner = noOp;
  Change change = Change::Kept;
  bool constant = false;
  bool transpose = false;
  /// It is a transpose of a tensor, and the other side has folded it away.
  bool foldedTranspose = false;
};

/// One function's written ops, in the order of its text.
class WrittenOps {
public:
  WrittenOps(FunctionText text, bool isBefore);

  int size() const { return static_cast<int>(ops.size()); }
  WrittenOp &operator[](int index) { return ops[index]; }
  const WrittenOp &operator[](int index) const { return ops[index]; }
  auto begin() const { return ops.begin(); }
  auto end() const { return ops.end(); }

  /// `noOp` for null, for the function itself and for an implied op.
  int indexOf(mlir::Operation *op) const { return indices.lookup_or(op, noOp); }
  int definerOf(mlir::Value value) const { return indexOf(value.getDefiningOp()); }

  bool holdsOps(int index) const { return ops[index].end > index + 1; }
  const SourceMap &source() const { return *text.source; }

  const FunctionText text;
  const bool isBefore;

private:
  /// Returns a hash of the ops that `holder` only implies.
  uint64_t addContents(mlir::Operation *holder, int holderIndex);

  std::vector<WrittenOp> ops;
  llvm::DenseMap<mlir::Operation *, int> indices;
};

struct Pairing {
  WrittenOps before;
  WrittenOps after;
};

bool isConstant(mlir::Value value);

/// True for an op whose region says how to compute one element, such as a linalg op or `tensor.pad`.
bool hasElementBody(mlir::Operation *op);

} // namespace loupe::analysis
