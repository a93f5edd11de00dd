// The estimated cost of one call of a function on one core.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace loupe {

/// Where the cycles go. The four add up to `Cost::cycles`.
struct CycleShares {
  int64_t permute = 0;
  int64_t memory = 0;
  int64_t arithmetic = 0;
  int64_t scalar = 0;
};

struct AssemblyLine {
  /// A label (`.LBB0_1:`) or an indented instruction.
  std::string text;
  /// The first line of the op that it was made from, in the whole text of its side; 0 for none.
  int line = 0;
  int64_t executions = 0;
};

struct Cost {
  int64_t cycles = 0;
  /// Executions, not lines of assembly; `permutes` too.
  int64_t instructions = 0;
  int64_t permutes = 0;
  CycleShares shares;
  /// Sentences: what could not be known, and the library calls whose insides are not counted.
  std::vector<std::string> assumptions;
  std::vector<AssemblyLine> assembly;
};

} // namespace loupe
