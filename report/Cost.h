// The estimated cost of one call of a function on one core.
#pragma once

#include <cstdint>
#include <optional>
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

/// docs/cost-model.md says which cycles belong to each.
enum class CauseKind { Arithmetic, LoadsStores, Spills, Permutes, Scalar, LibraryCalls, Dependencies, Waits };

/// The vectors of the source that take the most registers at once.
struct RegisterDemand {
  /// The shape of one, such as "16×64", and how many of that type are live together.
  std::string shape;
  int64_t count = 0;
  /// The vector registers that all of them need. RVV has 32.
  int64_t registers = 0;
};

/// The cycles of one kind. The other fields describe the instruction that has the most of them.
struct Cause {
  CauseKind kind = CauseKind::Arithmetic;
  int64_t cycles = 0;
  /// As `AssemblyLine::line`.
  int line = 0;
  /// The mnemonic. For `Dependencies`, it is the instruction whose result comes late.
  std::string instruction;
  /// For `LibraryCalls`, the function. For `Scalar`, LLVM's reason for not vectorizing, if it gave one.
  std::string subject;
  /// For `Waits` and `LoadsStores`, these two are as in `AssemblyLine`.
  bool isStore = false;
  std::optional<int64_t> stride;
  /// For `Spills`, where the source's own vectors explain them.
  std::optional<RegisterDemand> demand;
};

/// The loop of machine code with the most cycles of a layer, not counting the loops inside it.
struct HotLoop {
  /// Its first line in `Cost::assembly`, and the one after its last. Ignore them if that is empty.
  int begin = 0;
  int end = 0;
  /// The source line with the most of its cycles.
  int line = 0;
  /// That of its slowest vector instruction. It may be a fraction, and is 0 for a scalar loop.
  double lmul = 0;
  /// In one call of the function, and in the longest single run of the loop.
  int64_t trips = 0;
  int64_t tripsPerRun = 0;
  /// Over all trips.
  int64_t cycles = 0;
  double cyclesPerTrip = 0;
};

/// The cycles of the instructions that were made from one source line.
struct LineCycles {
  int line = 0;
  int64_t cycles = 0;
  /// The largest.
  CauseKind cause = CauseKind::Arithmetic;
};

/// What a layer has to do, however it is compiled. It is counted in the source.
struct Work {
  /// Arithmetic on elements. A multiply and an add are two.
  int64_t operations = 0;
  /// What it reads from outside itself and what it gives, each once.
  int64_t bytes = 0;
  /// The least cycles that the vector unit allows for the operations, and the memory for the bytes.
  int64_t computeCycles = 0;
  int64_t memoryCycles = 0;
};

/// The roofline of a core. Narrower elements than f32 can pass the first ceiling, and cached data the second.
struct Ceilings {
  /// For f32 multiply-adds.
  double operationsPerCycle = 0;
  /// For a stream that is read from main memory, and for data in the first cache.
  double bytesPerCycle = 0;
  double cachedBytesPerCycle = 0;
};

/// A loop of the machine code.
struct CodeLoop {
  int64_t trips = 0;
  int64_t tripsPerRun = 0;
  /// Why LLVM did not vectorize it. May be empty.
  std::string remark;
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
  /// Two parts of `cycles`. The rest are of the kind `cause`.
  int64_t waits = 0;
  int64_t dependencies = 0;
  CauseKind cause = CauseKind::Scalar;
  /// As in `HotLoop`.
  double lmul = 0;
  /// The innermost loop around it, as an index into `Cost::loops`, or -1.
  int loop = -1;
  bool isStore = false;
  /// For a load or a store that skips bytes: the distance between its elements, or else between its trips.
  std::optional<int64_t> stride;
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
    /// `subject` lists the library functions whose cycles are taken from a like one that was measured.
    AssumedCalls,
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
  /// The most bytes that the function's own buffers hold at once.
  int64_t peakBytes = 0;
  /// These two count executions, not lines of assembly.
  int64_t instructions = 0;
  int64_t permutes = 0;
  CycleShares shares;
  /// They add up to `cycles`, largest first. Each has the evidence of the layer with the most of it.
  std::vector<Cause> causes;
  /// Set where the clock is known.
  std::optional<double> seconds;
  std::vector<Assumption> assumptions;
  /// The path through the code rests on a size, an integer or a trip count that was only assumed.
  bool assumed = false;
  std::vector<AssemblyLine> assembly;
  std::vector<CodeLoop> loops;
};

/// The code of one function, exactly as it is estimated.
struct EmittedCode {
  /// A shell script of stock tools, from MLIR text to assembly.
  std::string commands;
  std::string llvmIr;
  /// The bytes of an ELF object or program.
  std::string object;
  /// The object's C declarations, or why C can't call it.
  std::string header;
  std::string headerError;
  /// Clauses on what the code fails to do.
  std::vector<std::string> warnings;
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
