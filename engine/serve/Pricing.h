// The cost stage. Each distinct piece is estimated once, in a child process of its own.
#pragma once

#include "engine/serve/ComparedFunctions.h"
#include "engine/serve/PriceBook.h"
#include "engine/serve/Quote.h"

namespace loupe::engine {

struct Pricing {
  PriceBook &book;
  Terms terms;
  bool withAssembly = true;
};

/// Calls `onProgress` now and then, with the layers that are ready filled in.
void estimateCosts(llvm::ArrayRef<ComparedFunction *> subjects, const Pricing &pricing,
                   llvm::function_ref<void()> onProgress);

/// Of the after side, in a child process.
llvm::Expected<EmittedCode> emitCode(const ComparedFunction &subject, const Terms &terms);

/// Sets `Site::cycles` of those that were rewritten.
void priceSites(llvm::MutableArrayRef<Site> sites, llvm::ArrayRef<FunctionReport> functions);

} // namespace loupe::engine
