// A pass that the user's own `opt` runs. We see only what it prints, so that becomes the text.
#pragma once

#include "engine/document/FileVersion.h"
#include "engine/steps/Pipeline.h"

#include <set>

namespace loupe::engine {

struct ToolPass {
  ToolPtr tool;
  std::vector<std::string> flags;
  /// Set if a file influences which passes run. It applies with or without a tool.
  std::optional<SandboxPolicy> sandbox;
  /// In place of the last flag, for a pass on any kind of function: as a flag, an `opt` does not nest that.
  std::string nestedFlag;
};

struct Reprint {
  /// This is the input version if the pass changed nothing. An unchanged part keeps its text.
  FileVersionPtr document;
  /// The key is the part's index.
  std::map<int, PassFailure> failures;
};

/// `text` is the version's, with any resources that it lacks at the end.
llvm::Expected<Reprint> runToolPass(const ToolPass &pass, const FileVersionPtr &version,
                                    std::string_view text, const std::set<int> &parts, bool isolateCrashes);

/// We print new ops as MLIR 22 does, which another release may not read. Unchanged parts are not tested.
llvm::Error verifyReadable(const Tool &tool, const FileVersion &output, const FileVersion &input);

} // namespace loupe::engine
