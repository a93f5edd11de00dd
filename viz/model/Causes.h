// Says why a layer takes its cycles, what would help, and how much there is to gain.
#pragma once

#include "report/Report.h"

#include <llvm/ADT/ArrayRef.h>

namespace loupe::view {

/// "spills", "waits for memory".
std::string causeName(CauseKind kind);

/// The words on one layer of one side. Each is empty where the estimate does not tell.
struct LayerNotes {
  /// "44% spills".
  std::string mainCause;
  /// "the 16×64 block needs 128 vector registers, and there are 32; use a smaller block".
  std::string explanation;
  /// "4.2%".
  std::string shareOfLimit;
  /// "its arithmetic needs 262,144 cycles, 24× fewer".
  std::string limit;
  /// "Hot loop on line 16: LMUL 8, 2,048 trips, 3,021 cycles a trip, 99% of the layer."
  std::string hotLoop;

  std::string causeSentence() const;
  /// The cause, the limit and the hot loop.
  std::vector<std::string> sentences() const;
};

/// With `isAfter`, each line number is said to be of the after side.
LayerNotes notesOn(const Layer &layer, bool isAfter = false);

/// "Cycles saved: 1.2 M in waits for memory and 9,000 in spills. Cycles added: 800 in permutes." It is empty
/// unless both sides have an estimate.
std::string causesOfChange(const FunctionReport &function);

/// Returns null if no layer has an estimate.
const Layer *slowestLayer(const FunctionCost &side);

/// For each line of the assembly, its cycles as a fraction of those of its layer's slowest instruction.
std::vector<double> heatOfAssembly(const Cost &cost);

/// Draws a fraction in `width` block characters, for where there is only text.
std::string barOf(double fraction, int width);

} // namespace loupe::view
