// The C declarations of an emitted object.
#pragma once

#include "analysis/codegen/Compile.h"
#include "cores/Cores.h"

namespace loupe::analysis {

/// Takes a function after `finishForLinking`. An error names the type that C can't pass.
llvm::Expected<std::string> headerOf(const cost::CompiledFunction &compiled, const Core &core);

} // namespace loupe::analysis
