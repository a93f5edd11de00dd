#pragma once

#include <llvm/IR/Module.h>

namespace loupe::analysis::check {

/// Moves each float that the code rounds by a few units in its last place, by `hooks::noiseSeed`. How far a
/// result then moves tells how much of it is rounding.
void addRoundingNoise(llvm::Module &module);

} // namespace loupe::analysis::check
