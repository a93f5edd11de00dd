// The module as a log has shown it so far. A dump of a function or of a nested module names no path, so its
// place is found here.
#pragma once

#include "engine/text/PassLog.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SetVector.h>

namespace loupe::text {

/// An op, and what else the log has told of it.
struct DumpedOp {
  DumpedOp() = default;
  DumpedOp(const PrintedOp &printed, const Dump *source);

  /// Null for the module around dumps that have none, and for an op that a later dump will show.
  const PrintedOp *printed = nullptr;
  const Dump *source = nullptr;
  llvm::StringRef symbol;
  std::vector<DumpedOp> body;
  /// The passes that have run on it, and whose result no readable dump has shown.
  llvm::SmallSetVector<llvm::StringRef, 2> unseenPasses;
  /// Its dump may be of another op of its name.
  bool isGuessed = false;
  /// Each dump that was placed here since the last of the whole module, and the op that it replaced.
  std::vector<std::pair<const Dump *, const PrintedOp *>> history;

  void walk(llvm::function_ref<void(DumpedOp &)> visit);
};

class DumpedModule {
public:
  /// What a module that is only an estimate keeps of the ops that no dump of their own shows.
  enum class Keep { All, AllButFunctions, Nothing };

  /// The module as it was at the first of `dumps`, none of which is outermost. A pass on a function leaves
  /// the rest alone, so that comes from `frame`, the nearest dump of the whole module, if there is one.
  static DumpedModule atFirstOf(llvm::ArrayRef<const Dump *> dumps, const Dump *frame, Keep keep);

  /// Returns the op that the dump is of, and the modules around it, outermost first. `group` has the dumps
  /// between the two nearest of the whole module. An op that is new gets a place at the end.
  std::vector<DumpedOp *> place(const Dump &dump, llvm::ArrayRef<const Dump *> group);
  /// `op` is from `place`.
  static void replace(DumpedOp &op, const Dump &dump);

  /// As `place`, for the path of a `FunctionId`. It stops at the first symbol that is missing.
  std::vector<DumpedOp *> find(llvm::ArrayRef<std::string> path);

  /// With `firstLine`, the text starts on that line of the log, and each op stands on its own line if it can.
  std::string print(const Resources &resources, std::optional<int> firstLine = std::nullopt) const;

  DumpedOp root;

private:
  /// The dumps come last to first.
  bool isRewinding = false;
};

} // namespace loupe::text
