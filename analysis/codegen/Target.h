#pragma once

#include "cores/Cores.h"

#include <llvm/ADT/StringRef.h>

#include <memory>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace loupe::analysis::cost {

/// `features` is as for `llc -mattr`.
std::unique_ptr<llvm::TargetMachine> createTargetMachine(const Core &core, llvm::StringRef features = "");

} // namespace loupe::analysis::cost
