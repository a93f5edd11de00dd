// Whether two functions compute the same, and what that verdict rests on. viz/model/Verdict.h words it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace loupe {

enum class Verdict { Unchecked, Same, Different };

/// Something that a reader of a verdict has to know.
struct Caveat {
  enum class Kind {
    /// `count` changed blocks were entered by no run. `subject` is the line of the first.
    UnreachedBlock,
    /// No run called the changed function `subject`.
    UnreachedCall,
    /// `count` planned runs were not made, for lack of time or because of `--only-run`.
    SkippedRuns,
    /// The sides differed in `count` runs that don't count, as the original used a poison value.
    PoisonedRuns,
    /// The sides differed in `count` runs, where the contract lets a NaN spread.
    SpreadNaNs,
    /// The check lowers both sides with the pass `subject`, which is under test.
    SharedLowering,
    /// `count` layers differ when run alone. `subject` tells of the first.
    LayerDiffers,
    /// A private function differs on inputs that its callers were not seen to pass. `subject` says how.
    DiffersAlone,
    /// A pass merged `count` elided weights into others.
    MergedWeights,
    /// Only the first accesses of the parallel loops were searched for races.
    PartialRaceSearch,

    // The kinds from here on can't hide a difference.

    /// `count` inputs were not valid. `subject` is what the original did on the first.
    DiscardedInputs,
    /// Up to `count` elements of a run were left out, as the original does not define them.
    UndefinedElements,
    SeededWeights,
    SplatWeights,
    /// `subject` lists functions that are only declared.
    DeclaredCalls,
    /// Only the changed code was run. `subject` says why the function can't be.
    RunAlone,
    /// The verdict is that of the callers in `subject`.
    JudgedByCallers,
    /// A step of a log was compared with an earlier step's output, and not with its own input.
    AgainstEarlierStep,
    /// The ends of a log can't be compared, so each of its `count` steps was.
    StepByStep,
  };

  Kind kind = Kind::UnreachedBlock;
  int64_t count = 1;
  std::string subject;

  bool mayHideDifference() const { return kind < Kind::DiscardedInputs; }
};

/// An op that a step changed, and whose value differs.
struct DifferingOp {
  std::string name;
  /// In the input and in the output. An op may be on one side only.
  std::optional<int> line;
  std::optional<int> afterLine;
  /// Its value could not be compared, and neither could that of another changed op.
  bool suspected = false;
};

struct NumpyFile {
  std::string bytes;
};

struct Check {
  Verdict verdict = Verdict::Unchecked;
  /// The first differing element, or why there is no verdict. Empty for `Same`.
  std::string cause = "the check was not asked for";
  std::vector<Caveat> caveats;
  /// Where parts were checked one by one, those of the part with the fewest.
  int runs = 0;
  /// How many changed layers were checked by themselves, and how many of them are unlike any earlier one.
  int layers = 0;
  int distinctLayers = 0;
  /// The changed blocks that run only on some inputs.
  int changedBlocks = 0;
  int reachedBlocks = 0;
  /// As shares of the largest result.
  double largestError = 0;
  double tolerance = 0;
  /// For `Unchecked`: no run was made, as a side can't be compiled or called.
  bool isUnrunnable = false;
  /// For `Unchecked`: the sides disagreed on some input, and the cause was not found.
  bool sawDifference = false;

  // The rest is for `Different`.

  /// The arguments of the run that differed, shortened where long.
  std::string input;
  /// Each of those arguments as a `.npy` file, if the request wants them.
  std::vector<NumpyFile> savedInputs;
  /// The number of that run, and a command that makes only that one.
  std::optional<int> run;
  std::string command;
  /// The first step at fault, and its `Step::number`.
  std::optional<std::string> step;
  std::optional<int> stepNumber;
  /// The first layer whose value differs: its line in the input, and its label.
  std::optional<int> line;
  std::string layer;
  std::optional<DifferingOp> op;

  bool disagrees() const { return verdict == Verdict::Different || sawDifference; }
  /// The verdict is `Same`, and no caveat could hide a difference.
  bool isConclusive() const;
  const Caveat *find(Caveat::Kind kind) const;
  /// A caveat of a kind that is already there adds to its count.
  void add(const Caveat &caveat);
  /// Takes in the verdict on another part of the same function. The worse of the two stands.
  void merge(const Check &part);
};

} // namespace loupe
