// The worker's answer. Every front end shows this, and none computes a figure of its own.
#pragma once

#include "report/Catalog.h"
#include "report/Check.h"
#include "report/Cost.h"
#include "report/FunctionId.h"
#include "report/Graph.h"
#include "report/Measurement.h"
#include "support/text/Text.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace loupe {

enum class Severity { Error, Warning, Note };

struct Fix {
  std::string title;
  std::vector<Edit> edits;
};

struct Diagnostic {
  Severity severity = Severity::Error;
  std::string file;
  Range range;
  std::string message;
  std::optional<Fix> fix;
};

struct SiteVariant {
  /// `NAME:KEY=VALUE`.
  std::string spec;
  bool applies = false;
  std::optional<std::string> reason;
};

struct CycleChange {
  int64_t before = 0;
  int64_t after = 0;
};

/// Why an applicable transform was not selected for a site.
struct Loss {
  enum Kind {
    /// `subject` says why its result has no estimate.
    NoEstimate,
    SlowerThanInput,
    /// `subject` is the transform that was applied instead.
    SlowerThanOther,
    /// The site gains, but the function as a whole does not.
    SlowerFunction,
  };

  Kind kind = NoEstimate;
  CycleChange cycles;
  std::string subject;
  /// As `Cost::assumed`.
  bool assumed = false;
};

/// An op that a transform matches, whether or not the transform can rewrite it.
struct Site {
  std::string transform;
  std::string function;
  std::string op;
  /// In the input. An op that an earlier transform made has the place of the op that it came from.
  int line = 0;
  Range range;
  bool applies = false;
  /// A site that does not apply has one of these: the transform declined it, or the estimate rejected it.
  std::optional<std::string> reason;
  std::optional<Loss> loss;
  std::vector<SiteVariant> variants;
  FunctionId functionId;
  /// In a listing of a model: the label of the site's layer, which may be empty.
  std::string layer;
  /// The cycles of the site's layer group. They are set whenever the site was estimated, even if it was
  /// rejected.
  std::optional<CycleChange> cycles;
  /// A plain run would have applied the transform with `Request::fastMath`.
  bool needsFastMath = false;
  /// The group's cycles with `Request::foldWeights`, where that is off and would gain.
  std::optional<int64_t> cyclesWithFoldedWeights;
  /// In a profile: the rows of the other layers that the rewrite would take over.
  std::vector<int> fusedRows;
  /// A listing sets these for report/SiteMark.h. They hash the op's text and its result names (0 if unnamed).
  int64_t textHash = 0;
  int64_t headHash = 0;
};

/// A step that the text itself suggests: one of its RUN lines.
struct SuggestedStep {
  /// Such as "RUN 1: canonicalize".
  std::string title;
  StepSpec step;
  Range range;
  /// Set if the step can't be run, to say why.
  std::optional<std::string> reason;
  /// The files of the transform scripts that it loads.
  std::vector<std::string> scripts;
  /// As in `Site`.
  int64_t textHash = 0;
};

/// A side is named by one of these, or by the name of a baseline.
inline constexpr const char *beforeSide = "before";
inline constexpr const char *afterSide = "after";

/// A count that a transform declares, summed over the sites that it rewrote. Fewer is better.
struct Metric {
  /// A plural noun.
  std::string name;
  int64_t value = 0;
};

/// An op that does work as its author thinks of it, such as a linalg op or an outermost loop; after a
/// rewrite, all that it became. Each run of scalar ops between layers counts as one layer.
struct Layer {
  /// In the input, as are `op`, `label`, `kind`, `detail` and `shapes` of a rewritten one.
  int line = 0;
  std::string op;
  /// From its `loc`, or else its result's name. May be empty.
  std::string label;
  /// "conv", "relu", "loop".
  std::string kind;
  /// "3×3 /2, 64→128". May be empty.
  std::string detail;
  std::string shapes;
  /// From its first op to its last, in the text of its side.
  Range range;
  /// Layers of any sides with one `row` are the same layer. The rows of the before side come first, in order.
  int row = 0;
  /// Set where it only prepares the work of another layer, as a fill does: the row of that layer. A rewrite
  /// of that layer may replace both.
  std::optional<int> groupRow;
  /// The rows of the other layers whose work a transform has put into this one.
  std::vector<int> fusedRows;
  /// Their kinds, in order and without fills. The text keeps these when it is opened again.
  std::vector<std::string> fused;
  /// The layer's ops differ from those of the same row on the before side.
  bool changed = false;
  /// In a baseline, the layer's ops differ from those of the same row on the after side.
  bool differsFromAfter = false;
  /// The names of the stages that a transform made of it.
  std::vector<std::string> stages;
  std::optional<int64_t> cycles;
  /// They add up to `cycles`, largest first. None has zero cycles.
  std::vector<Cause> causes;
  /// Unset where sizes or trip counts are not constants. A rewritten layer has that of the layer as written,
  /// unless it needs less.
  std::optional<Work> work;
  /// The larger of the two figures of `work`. Unset too where LLVM removed some of that work.
  std::optional<int64_t> limitCycles;
  std::optional<HotLoop> hotLoop;
  /// By rising line, in the text of its side. They add up to `cycles`.
  std::vector<LineCycles> lines;
  /// Whether its hottest block is vector code.
  bool vector = false;
  /// As `Cost::assumed`, where it was estimated alone.
  bool assumed = false;
  /// Why there are no cycles; empty while they are still to come.
  std::string error;
  /// Its time within a call of its function, where the user's timings have its code.
  std::optional<Measurement> measured;
};

/// The estimate of one version of a function, in all and by layer.
struct FunctionCost {
  std::optional<Cost> cost;
  std::string costError = "cost was not asked for";
  /// In the order of the text. Their cycles add up to the cost's.
  std::vector<Layer> layers;
  /// Each layer was estimated alone. Only the worker knows this.
  bool isByLayer = false;
};

/// Hashes of a side's code and of all that it is compiled with. A timing holds only for an equal key.
struct CodeKeys {
  std::string whole;
  /// One for each layer, or none if the layers can't be timed.
  std::vector<std::string> layers;
};

struct SideReport : FunctionCost {
  std::map<std::string, int64_t> ops;
  std::vector<Metric> metrics;
  /// Empty unless `Wanted::codeKeys`.
  CodeKeys keys;
  std::optional<Measurement> measured;
};

/// The after side as it would be if a reference implementation, such as MLIR's own vectorizer, had rewritten
/// a transform's sites.
struct Baseline {
  std::string name;
  std::string description;
  std::optional<SideReport> side;
  std::string error;
  /// The graphs first show the comparison with this baseline, not with the function as written.
  bool leads = false;
};

enum class DiffKind { Same, Removed, Added, Skipped };

struct DiffLine {
  DiffKind kind = DiffKind::Same;
  /// In the whole text of each side; 0 on a side that lacks the line.
  int beforeLine = 0;
  int afterLine = 0;
  /// Shortened where long, so that weights stay out. For `Skipped`, how many lines are left out, in words.
  std::string text;
};

/// One side against the after side. Inside it, "before" means `base`.
struct Comparison {
  std::string base = beforeSide;
  int64_t kept = 0;
  int64_t changed = 0;
  int64_t added = 0;
  int64_t removed = 0;
  int64_t removedTransposes = 0;
  int64_t foldedTransposes = 0;
  std::vector<DiffLine> diff;
  std::optional<Graph> graph;
  std::string graphError = "graphs were not asked for";
};

struct VariantCost {
  std::string cpu;
  std::optional<int64_t> cycles;
  std::string error;
  /// No row takes fewer cycles on this core.
  bool best = false;
  /// As `Cost::assumed`.
  bool assumed = false;
};

struct VariantRow {
  /// `NAME:KEY=VALUE`, or "as written" in each site's first row.
  std::string spec;
  std::vector<VariantCost> costs;
  /// Nothing for "as written".
  std::optional<StepSpec> step;
  /// The line of the one site that is rewritten. The cycles are its layer's in a model, and else the
  /// function's.
  int line = 0;
};

enum class UseKind { Callee, Global, Alias, Weight };

/// Something that a function uses, directly or not, and that differs between the sides.
struct ChangedUse {
  UseKind kind = UseKind::Callee;
  /// As written: `@lut`, `#map`, or a resource's key.
  std::string name;
  /// For constants of one type: how many elements differ, and the first.
  std::string detail;
  /// The first lines that differ, cut around the difference. The function's diff has the rest.
  std::string before;
  std::string after;
};

struct FunctionReport {
  std::string name;
  /// On the before side, as is `line`.
  FunctionId id;
  int line = 0;
  /// False if its own text is as it was.
  bool edited = true;
  /// The function has several layers besides fills, or has one and can't be lowered. Its changes are reported
  /// by layer.
  bool isModel = false;
  /// The function is only profiled: the after side is empty, and the one comparison is with itself.
  bool profiled = false;
  /// The before side is the output of earlier steps, and not the function as written.
  bool followsSteps = false;
  std::vector<ChangedUse> changedUses;
  SideReport before;
  std::vector<Baseline> baselines;
  SideReport after;
  /// Counts the `vector.transpose` ops of `before` or of a baseline that the after side lacks.
  int64_t removedTransposes = 0;
  /// Counts the transposes of tensors whose work another layer took over, or that were not needed.
  int64_t foldedTransposes = 0;
  /// There is at least one comparison. Those with baselines come first.
  std::vector<Comparison> comparisons;
  Check check;
  std::vector<VariantRow> variants;
  /// Set where the transforms gain, but lose if MLIR's default bufferization gives the arguments unknown
  /// strides. These are the function's cycles in that case.
  std::optional<CycleChange> defaultLayoutLoss;
  /// Set where a timing fits any of its code.
  std::optional<BoardRun> board;

  /// Returns the comparison with the before side.
  const Comparison &written() const { return comparisons.back(); }
};

/// What became of one function of either side.
struct InventoryEntry {
  std::string name;
  /// On the before side, as is `line`, unless it was added.
  FunctionId id;
  int line = 0;
  Change change = Change::Kept;
  /// As in `FunctionReport`. Only a listing sets it.
  bool isModel = false;
};

/// A change that no function's report shows, such as that of a global which no function uses.
struct ModuleChange {
  /// The op's symbol, or else its name.
  FunctionId id;
  std::string op;
  Change change = Change::Changed;
  /// On the before side, unless the op was added.
  int line = 0;
  /// As in `ChangedUse`.
  std::string detail;
  std::string before;
  std::string after;

  /// "the memref.global @table was removed".
  std::string describe() const;
};

struct Rewrite {
  std::string function;
  int line = 0;
  /// The op that matched.
  std::string op;
  /// These describe what the op became.
  std::vector<std::string> sentences;
  FunctionId functionId;
};

/// A transform over all its sites, one pass, a schedule, or one dump of a log.
struct Step {
  /// `NAME[:KEY=VALUE,...]`, or the pass as a pipeline spells it.
  std::string spec;
  std::string title;
  std::vector<Rewrite> rewrites;
  /// This step's input against its output. Only a replay checks these. Empty when it is the only step.
  std::vector<FunctionReport> functions;
  StepKind kind = StepKind::Transform;
  /// From 1, among all the steps that ran, idle or not.
  int number = 1;
  /// In a replay: where its dump starts in the log.
  int line = 0;
};

/// The stages are listed in the order in which their answers arrive.
enum class Stage { Edit, Graphs, Cost, Advice, Check, Variants, Code };

/// How many parts of the running stage are done. Both are 0 where it does not count them.
struct StageProgress {
  int done = 0;
  int total = 0;
};

enum class FailureKind {
  /// An unknown transform, option, core or pass.
  Usage,
  /// `Report::diagnostics` has the places.
  Input,
  Transform,
  /// The worker crashed, passed a limit or could not start.
  Worker,
  Cancelled,
};

struct Failure {
  FailureKind kind = FailureKind::Input;
  std::string message;
};

struct Report {
  int version = 1;
  std::string file;
  /// The after side of a diff.
  std::string otherFile;
  /// The input is a log of passes.
  bool isReplay = false;
  /// These three repeat the request.
  std::string tool;
  std::string beforeTool;
  std::string cpu;
  /// Where the figures of its caches are from. It ends the sentence "Waits for memory are …".
  std::string memory;
  /// In MHz: `Request::clock`, or else that of the core's measured chip, if it is known.
  std::optional<double> clock;
  Ceilings ceilings;
  /// Set when there is no answer. A later stage that fails says why in its own field instead.
  std::optional<Failure> failure;
  /// Errors stand here without a failure when other parts or functions could be read.
  std::vector<Diagnostic> diagnostics;
  std::optional<Catalog> catalog;
  std::vector<Site> sites;
  /// Only a listing suggests steps.
  std::vector<SuggestedStep> offers;
  /// Turn the input (or `decodedText`) into the output. Sorted, and they do not overlap.
  std::vector<Edit> edits;
  /// Why the output must not replace the user's text, if it must not. A clause.
  std::optional<std::string> textLoss;
  /// `steps` changed something. `idleSteps` were named by the user and changed nothing.
  std::vector<Step> steps;
  std::vector<Step> idleSteps;
  /// Compares the input with the final output for each function that changed. Edited functions come first.
  std::vector<FunctionReport> functions;
  /// Every function of either side that the selection includes.
  std::vector<InventoryEntry> inventory;
  std::vector<ModuleChange> moduleChanges;
  /// The stages still to come. Empty in the last answer.
  std::vector<Stage> pending;
  StageProgress progress;
  /// The message holds only those two. The client gives no such report to a front end.
  bool isOnlyProgress = false;
  /// For bytecode input: the text that all ranges and edits refer to. Not in the JSON.
  std::optional<std::string> decodedText;
  /// The output as bytecode, where it was wanted. Not in the JSON.
  std::optional<std::string> rewrittenBytecode;
  /// The answers to `Wanted::object` and `Wanted::benchmark`. They are not in the JSON.
  std::optional<EmittedCode> object;
  std::optional<EmittedCode> benchmark;
  /// Why a benchmark that was wanted could not be built, or could not be run on the board. A clause.
  std::string benchmarkError;
  /// Where the user's timings were taken, whether or not any of them fits.
  std::optional<Chip> chip;

  const Diagnostic *firstError() const {
    const auto error = std::ranges::find(diagnostics, Severity::Error, &Diagnostic::severity);
    return error == diagnostics.end() ? nullptr : &*error;
  }
  bool hasErrors() const { return firstError() != nullptr; }
};

} // namespace loupe
