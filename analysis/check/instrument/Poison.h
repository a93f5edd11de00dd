// Poison in LLVM IR: a shift, conversion or lane that is out of range, or a broken promise such as `exact`.
#pragma once

#include <llvm/IR/Function.h>

namespace loupe::analysis::check {

/// Turns poison into the run's junk. Left alone, it would be whatever the chosen instructions give.
/// With `reports`, `hooks::poison` hears of each poisoned element that no select or choice of lanes drops.
void junkPoison(llvm::Function &function, bool reports);

} // namespace loupe::analysis::check
