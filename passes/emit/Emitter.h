// Builds the loops, indices and accesses that replace one op, alike for tensors and memrefs.
#pragma once

#include <mlir/Dialect/Utils/ReshapeOpsUtils.h>
#include <mlir/IR/PatternMatch.h>

namespace loupe::passes {

using Values = llvm::SmallVector<mlir::Value>;

/// `base + offset`, where `base` may be null. The sum becomes an op only where it is used.
struct Index {
  mlir::Value base;
  int64_t offset = 0;

  Index operator+(int64_t more) const { return {base, offset + more}; }
};
using Indices = llvm::SmallVector<Index, 5>;

struct Piece {
  Index start;
  int64_t size = 1;
  /// For a masked tail: how many of the `size` elements exist.
  mlir::Value active;
};

/// What to do with the remainder of a size that is not known.
enum class Tail { Masked, OneByOne };

class Emitter {
public:
  /// Builds with the location of `op`, just before it or before `place`.
  Emitter(mlir::RewriterBase &rewriter, mlir::Operation *op, mlir::Operation *place = nullptr);

  /// Names the ops that are made from here on.
  void beginStage(llvm::StringRef name);

  template <typename Op, typename... Arguments> Op create(Arguments &&...arguments) {
    return Op::create(rewriter, loc, std::forward<Arguments>(arguments)...);
  }
  /// The op that `scalar` is, on these scalars or vectors, with results of `element`.
  mlir::Value createLike(mlir::Operation *scalar, mlir::ValueRange operands, mlir::Type element);

  /// Made once, ahead of all loops.
  mlir::Value constant(mlir::TypedAttr value);
  mlir::Value poison(mlir::Type type);
  mlir::Value broadcast(mlir::Value scalar, int64_t lanes);
  /// A vector of `length` whose first `active` lanes are set.
  mlir::Value mask(Index active, int64_t length);
  mlir::Value valueOf(Index index);
  mlir::OpFoldResult foldedValueOf(Index index);
  Values valuesOf(llvm::ArrayRef<Index> indices);
  Index scale(Index index, int64_t factor);
  Index multiply(Index left, Index right);
  Index add(Index left, Index right);
  Index sizeOf(mlir::Value shaped, unsigned dim);

  Values loop(Index from, Index to, int64_t step, mlir::ValueRange carried,
              llvm::function_ref<Values(mlir::Value, mlir::ValueRange)> body);
  using PieceBody = llvm::function_ref<Values(const Piece &, mlir::ValueRange carried)>;
  /// Covers `size` with pieces of `step` and then the remainder. One piece needs no loop.
  Values forEachPiece(Index size, int64_t step, Tail tail, mlir::ValueRange carried, PieceBody body);

  /// Both stay within bounds, or within `mask`. `write` returns the new tensor; nothing for a memref.
  mlir::Value read(mlir::Value source, llvm::ArrayRef<Index> at, llvm::ArrayRef<int64_t> shape,
                   mlir::Value mask = {});
  /// `dims` are those of the destination that the vector runs along; by default, the last.
  Values write(mlir::Value vector, mlir::Value destination, llvm::ArrayRef<Index> at, mlir::Value mask = {},
               llvm::ArrayRef<unsigned> dims = {});

  mlir::Value load(mlir::Value array, mlir::ValueRange at);
  Values store(mlir::Value scalar, mlir::Value array, mlir::ValueRange at);

  /// Uninitialized, and a tensor or a memref as `like` is.
  mlir::Value allocate(mlir::Value like, llvm::ArrayRef<mlir::OpFoldResult> shape, mlir::Type element);
  /// Frees what `allocate` gave, and ignores any other array.
  void release(mlir::Value array);
  /// Each gives the array itself where every group is one dimension.
  mlir::Value collapse(mlir::Value array, llvm::ArrayRef<mlir::ReassociationIndices> groups);
  mlir::Value expand(mlir::Value array, llvm::ArrayRef<mlir::ReassociationIndices> groups,
                     llvm::ArrayRef<int64_t> shape);

  /// Replaces the op, or else `replaced`, and erases what was built but not used.
  void finish(mlir::ValueRange results, mlir::Operation *replaced = nullptr);

  mlir::RewriterBase &rewriter;
  mlir::Location loc;

private:
  template <typename Op, typename... Arguments> mlir::Value ahead(const void *key, Arguments... arguments);
  /// Makes the op unless an enclosing block has it. Its arguments are values and types.
  template <typename Op> mlir::Value once(auto first, mlir::Value second);

  mlir::Operation *site;
  /// The user's op after the new ones.
  mlir::Operation *next;
  /// The user's op before the new ones, if any.
  mlir::Operation *previous;
  mlir::Operation *lastConstant = nullptr;
  llvm::DenseMap<const void *, mlir::Value> constants;
  llvm::DenseMap<std::tuple<mlir::Block *, mlir::TypeID, const void *, mlir::Value>, mlir::Value> computed;
  llvm::DenseSet<mlir::Value> allocations;
};

inline llvm::ArrayRef<int64_t> shapeOf(mlir::Value array) {
  return mlir::cast<mlir::ShapedType>(array.getType()).getShape();
}

inline bool isTensor(mlir::Value array) { return mlir::isa<mlir::TensorType>(array.getType()); }

/// What a loop that writes the array carries: the tensor, or nothing for a memref.
inline Values carriedFor(mlir::Value array) { return isTensor(array) ? Values{array} : Values{}; }
inline mlir::Value arrayIn(mlir::ValueRange carried, mlir::Value memref) {
  return carried.empty() ? memref : carried.front();
}

} // namespace loupe::passes
