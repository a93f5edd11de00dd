#pragma once

#include "report/Catalog.h"

#include <llvm/ADT/StringRef.h>

#include <memory>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace loupe::analysis::cost {

/// `core` is one of `cores()`. `features` is as for `llc -mattr`.
std::unique_ptr<llvm::TargetMachine> createTargetMachine(const CoreInfo &core, llvm::StringRef features = "");

} // namespace loupe::analysis::cost
