#pragma once

#include "cores/Cores.h"

#include <llvm/ADT/StringRef.h>

#include <memory>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace loupe::analysis::cost {

/// Gives the core the extensions of `--mattr`, and the least vector length that they state.
llvm::Error addFeatures(Core &core, llvm::StringRef features);

/// `features` is as for `llc -mattr`, and follows the core's own.
std::unique_ptr<llvm::TargetMachine> createTargetMachine(const Core &core, llvm::StringRef features = "");

} // namespace loupe::analysis::cost
