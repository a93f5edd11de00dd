// A pass that the user's own `opt` runs. We see only what it prints, so that becomes the text.
#pragma once

#include "engine/document/FileVersion.h"
#include "engine/steps/Pipeline.h"

#include <set>

namespace loupe::engine {

struct ToolPass {
  ToolPtr tool;
  std::vector<std::string> flags;
  /// Set where a file has a say in what runs. It holds with or without a tool.
  std::optional<SandboxPolicy> sandbox;
  /// In place of the last flag, for a pass on any kind of function: as a flag, an `opt` does not nest that.
  std::string nestedFlag;
};

struct Reprint {
  /// The same one if the pass changed nothing. A part that it left alone keeps its text.
  FileVersionPtr document;
  /// By part.
  std::map<int, PassFailure> failures;
};

/// `text` is the version's, with any resources that it lacks at the end.
llvm::Expected<Reprint> runToolPass(const ToolPass &pass, const FileVersionPtr &version,
                                    std::string_view text, const std::set<int> &parts, bool isolateCrashes);

/// We print new ops as MLIR 22 does, which another release may not read. Parts that are the input's pass.
llvm::Error verifyReadable(const Tool &tool, const FileVersion &output, const FileVersion &input);

} // namespace loupe::engine
