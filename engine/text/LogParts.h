// With `--split-input-file`, a log holds the whole pipeline once for each part, and nothing marks where the
// next part starts.
#pragma once

#include "engine/text/PassLog.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseSet.h>

#include <set>

namespace loupe::text {

struct LogPart {
  llvm::ArrayRef<Dump> dumps;
  /// It has the functions of the part before it, and only their ops suggest that it is another.
  bool isGuessed = false;
  /// These dumps may be of another input than the earlier dumps of their symbol.
  std::set<const Dump *> ambiguous;
  /// So may these, as a program's output stands between them.
  llvm::DenseSet<const Dump *> afterOutput;
};

std::vector<LogPart> splitIntoParts(llvm::ArrayRef<Dump> dumps);

} // namespace loupe::text
