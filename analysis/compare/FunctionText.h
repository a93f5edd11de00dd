// A function together with the text that it was parsed from.
#pragma once

#include "support/text/Text.h"

#include <mlir/Interfaces/FunctionInterfaces.h>

namespace loupe::analysis {

/// Each call takes constant or logarithmic time.
class SourceMap {
public:
  virtual ~SourceMap() = default;

  /// The whole text of the side, as the user spells it.
  virtual std::string_view text() const = 0;
  virtual const LineIndex &lines() const = 0;
  /// False for an op that the text only implies, such as an implicit terminator or the body of a named linalg
  /// op.
  virtual bool isWritten(mlir::Operation *op) const = 0;
  /// From its first result name to its end, if it is written.
  virtual std::optional<Range> rangeOf(mlir::Operation *op) const = 0;
  /// `%sum` or `%r#1`. Empty for a value that the text does not name.
  virtual std::string nameOf(mlir::Value value) const = 0;
  /// Where in the first input the op stands, or the op that it was rewritten from. Ops of two sides with
  /// one origin came from one op. Nothing where that is unknown, as in the after side of a diff.
  virtual std::optional<int64_t> originOf(mlir::Operation *op) const = 0;
  /// Where a rewrite of another op took over the work of the input's op at `origin`: the origin of that other
  /// op, or `origin` itself if the work was not needed. `function` is of this side.
  virtual std::optional<int64_t> fusedInto(mlir::Operation *function, int64_t origin) const = 0;
  /// The name in the op's written `loc(...)`, and that of the stage which a transform made it for. May be
  /// empty.
  virtual llvm::StringRef labelOf(mlir::Operation *op) const = 0;
  virtual llvm::StringRef stageOf(mlir::Operation *op) const = 0;

  /// The op's name as the user spells it: a vector index op is `affine.…`, whatever dialect holds it.
  virtual llvm::StringRef spellingOf(mlir::Operation *op) const = 0;
};

/// Two that are compared are in one context, so equal types and attributes are identical.
struct FunctionText {
  mlir::FunctionOpInterface function;
  const SourceMap *source = nullptr;
};

} // namespace loupe::analysis
