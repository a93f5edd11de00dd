#pragma once

#include <llvm/IR/Module.h>

namespace loupe::analysis::check {

struct NoiseOptions {
  /// In bits. Rounding in a narrower type than the original's explains nothing.
  unsigned narrowestFloat = 0;
  /// An f64 moves as far as an f32, since polynomials for f64 often have an f32's constants.
  bool hasCoarseDoubles = false;
};

/// Moves each term of a sum, and each other float that the code rounds, by a few units in its last place. How
/// far a result then moves bounds what another order of its own terms can do to it.
void addRoundingNoise(llvm::Module &module, NoiseOptions options);

} // namespace loupe::analysis::check
