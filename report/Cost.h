// The estimated cost of one call of a function on one core.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace loupe {

/// Where the cycles go. They add up to `Cost::cycles`.
struct CycleShares {
  int64_t permute = 0;
  int64_t memory = 0;
  int64_t arithmetic = 0;
  int64_t scalar = 0;
  /// The stalls for cache misses.
  int64_t waits = 0;
};

struct AssemblyLine {
  /// A label (`.LBB0_1:`) or an indented instruction.
  std::string text;
  /// The first line of the op that it was made from, in the whole text of its side, or else of its layer. 0
  /// for a label.
  int line = 0;
  int64_t executions = 0;
  /// The total over all executions.
  int64_t cycles = 0;
  /// An index into `SideReport::layers`.
  int layer = 0;
};

/// Something that the estimate could not know, or does not count.
struct Assumption {
  enum Kind {
    /// For these four, `number` is the argument's index and `subject` its value or its shape.
    AssumedValue,
    AssumedShape,
    PinnedValue,
    PinnedShape,
    /// `number` is the trip count that such a loop was given.
    DataDependentLoop,
    DataDependentBranch,
    SampledLoop,
    /// For these two, `subject` lists the callees or the instructions.
    UncountedCalls,
    UnmodelledInstructions,
    UnknownAddresses,
    /// A layer that is estimated alone takes integers or sizes from other layers.
    LayerInputs,
    /// `subject` says what is wrong with LLVM's scheduling model of the core.
    FlawedModel,
  };

  Kind kind = AssumedValue;
  std::string subject;
  int64_t number = 0;

  bool operator==(const Assumption &) const = default;
};

struct Cost {
  int64_t cycles = 0;
  /// The cycles if every access hit the L1 cache.
  int64_t coreCycles = 0;
  /// The most bytes that the function's own buffers hold at once, if each is freed after its last use.
  int64_t peakBytes = 0;
  /// These two count executions, not lines of assembly.
  int64_t instructions = 0;
  int64_t permutes = 0;
  CycleShares shares;
  std::vector<Assumption> assumptions;
  /// The path through the code rests on a size, an integer or a trip count that was only assumed.
  bool assumed = false;
  std::vector<AssemblyLine> assembly;
};

/// The code of one function, exactly as it is estimated.
struct EmittedCode {
  /// A shell script of stock tools, from MLIR text to assembly.
  std::string commands;
  std::string llvmIr;
  /// The bytes of an ELF object.
  std::string object;
};

/// What is kept of an estimate, for all code with the same key.
struct CachedCost {
  std::string key;
  Cost cost;
  /// The line of each op of the code that was estimated, by which the assembly's lines carry over to equal
  /// code.
  std::vector<int> lines;
};

} // namespace loupe
