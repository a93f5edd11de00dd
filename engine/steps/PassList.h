// Turns `opt` flags or a textual pipeline into a flat list of passes.
#pragma once

#include "engine/tool/Tool.h"

namespace loupe::engine {

struct PassList {
  std::vector<std::string> passes;
  /// These are the tool's flags that are not passes.
  std::vector<std::string> toolOptions;
};

/// Reads the flags of `mlir-opt`, or of `tool`. Flags that only affect parsing and printing are dropped.
llvm::Expected<PassList> passesOfFlags(llvm::ArrayRef<std::string> words, const Tool *tool);

/// Accepts either flags or a textual pipeline.
llvm::Expected<PassList> passesOf(llvm::StringRef spelling, const Tool *tool);

/// The flag that makes an `opt` run one pass of such a list.
std::string flagFor(llvm::StringRef pass);

} // namespace loupe::engine
