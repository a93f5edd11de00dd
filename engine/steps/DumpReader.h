// Parses the texts that a replay puts together, and says why a dump can't be read.
#pragma once

#include "engine/document/FileVersion.h"
#include "engine/text/DumpedModule.h"

#include <llvm/ADT/StringSet.h>

namespace loupe::engine {

/// One part of a split input, read as a file of its own.
struct PartVersion {
  FileVersionPtr version;
  int index = 0;
  /// Its text is to start no earlier than on this line.
  int line = 1;
};

class DumpReader {
public:
  DumpReader(const std::string &name, std::string_view log, const FileVersion::Reading &how,
             std::vector<Diagnostic> &diagnostics);

  /// Declares the symbols that the text lacks. Null if it has an error, which is then in `error`.
  FileVersionPtr read(const std::string &text);
  /// If not, `error` has the line in the log.
  bool canReadAlone(const text::Dump &dump);
  /// Makes one version of these parts, which are in order. Any part before or between them is empty.
  FileVersionPtr join(llvm::ArrayRef<PartVersion> parts) const;

  void warn(int line, std::string message);
  /// Warns only once of each cause.
  void reportUnreadable(const text::Dump &dump, const Diagnostic &cause);

  Diagnostic error;
  std::optional<std::string> toolFault;

private:
  FileVersionPtr readAsIs(std::string text);

  const std::string &name;
  LineIndex lines;
  FileVersion::Reading how;
  std::vector<Diagnostic> &diagnostics;
  FileVersionPtr previous;
  llvm::StringSet<> causes;
  llvm::DenseMap<const text::Dump *, std::optional<Diagnostic>> errorsAlone;
};

} // namespace loupe::engine
