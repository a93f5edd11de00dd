// Keeps what LLVM's loop vectorizer says about the loops that it leaves scalar.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/LLVMContext.h>

#include <map>

namespace loupe::analysis::cost {

/// Calls `optimize`, and returns the first reason for each line.
std::map<int, std::string> collectVectorizerRemarks(llvm::LLVMContext &context,
                                                    llvm::function_ref<void()> optimize);

} // namespace loupe::analysis::cost
