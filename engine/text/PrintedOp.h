// An op as MLIR's printer writes it. Its indentation tells what a module holds, so no dialect is needed.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace loupe::text {

/// It points into the text that it was read from.
struct PrintedOp {
  /// `func.func`, and the `f` of `@f`, if it has a symbol.
  llvm::StringRef name;
  llvm::StringRef symbol;
  /// With any aliases before it. A module's ends where its body starts.
  llvm::StringRef text;
  /// The line that ends a module.
  llvm::StringRef closing;
  std::vector<PrintedOp> body;
  /// The blanks that stood before its first line. Its other lines still have them.
  size_t indent = 0;
  /// Where it starts in the log, from 1.
  int line = 0;

  bool isModule() const { return name.ends_with("module"); }
  bool isFunction() const { return name.ends_with("func"); }
  /// Its own `loc(...)`, unless that is absent or unknown.
  llvm::StringRef location() const;
  /// Visits this op, and then all that its modules hold.
  void walk(llvm::function_ref<void(const PrintedOp &)> visit) const;
};

/// The name of an op that starts the line, and that a pass may have run on.
llvm::StringRef anchorIn(llvm::StringRef line);

/// `ir` holds one op, and starts on the log's `line`.
PrintedOp readPrintedOp(llvm::StringRef ir, int line);

/// Counts the pairs of neighbouring tokens that only one of the two has.
int64_t distanceBetween(const PrintedOp &a, const PrintedOp &b);

} // namespace loupe::text
