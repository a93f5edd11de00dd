// From the ways in which passes are spelled, to one pass after another.
#pragma once

#include "engine/tool/Tool.h"

namespace loupe::engine {

struct PassList {
  /// As from `splitPipeline`.
  std::vector<std::string> passes;
  /// Flags of the tool that are no passes.
  std::vector<std::string> toolOptions;
};

/// Of what `mlir-opt`, or else `tool`, would be given. Flags that only steer reading and printing are left
/// out.
llvm::Expected<PassList> passesOfFlags(llvm::ArrayRef<std::string> words, const Tool *tool);

/// Of flags, or of a pipeline's text.
llvm::Expected<PassList> passesOf(llvm::StringRef spelling, const Tool *tool);

/// The flag that makes an `opt` run one pass of such a list.
std::string flagFor(llvm::StringRef pass);

} // namespace loupe::engine
