// What a front end asks of the worker.
#pragma once

#include "report/Arguments.h"
#include "report/Steps.h"

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace loupe {

struct Timings;

inline constexpr std::string_view defaultCpu = "spacemit-x60";

enum class Verb {
  /// Answers `Report::catalog`, and reads no text.
  Describe,
  /// Answers `Report::sites` and `Report::diagnostics`.
  List,
  Run,
  Diff,
  /// Each function as it stands, with its layers. With `Wanted::variants`, each site is also estimated as
  /// rewritten.
  Profile,
  /// The input is a log of passes, and each dump in it that changes something is a step.
  Replay,
};

struct Source {
  /// Shown in messages and reports; never opened.
  std::string name;
  /// MLIR text or bytecode, exactly as saved. It is the caller's, and must outlive the request.
  std::string_view bytes;
};

/// Narrows the sites. All that are set must hold.
struct Selection {
  /// A name, which means every function that has it, or a path such as `a::g`.
  std::optional<std::string> function;
  /// The innermost sites whose text covers this line of the input.
  std::optional<int> line;
};

/// Users' own dialects and passes, as `mlir-opt` takes them. Loading a plugin runs its code.
struct Extensions {
  std::vector<std::string> dialectPlugins;
  std::vector<std::string> passPlugins;
  std::vector<std::string> irdlFiles;

  bool operator==(const Extensions &) const = default;
};

/// A model with more layers than this gets a short answer on a terminal.
inline constexpr size_t mostLayersInFull = 6;

/// The parts of a report that cost time. Edits and op counts always come.
struct Wanted {
  bool graphs = false;
  bool cost = false;
  /// Runs the user's code, so ask only when the user did.
  bool check = false;
  /// `FunctionReport::variants` for `Run`; `Site::variants` for `List`.
  bool variants = false;
  /// For a page: each step's own comparison where there are several, and `Graph::insides`.
  bool steps = false;
  /// `Report::rewrittenBytecode`.
  bool bytecode = false;
  bool baselines = true;
  /// Without this, a model with more than `mostLayersInFull` layers has a baseline only in the step that it
  /// belongs to. That of the whole run would repeat all the other rewrites.
  bool baselinesOfLargeModels = true;
  /// A `FunctionReport` also for a function that changed only in what it uses.
  bool callers = true;
  /// `Cost::assembly`, which is most of a model's report.
  bool assembly = true;
  /// `Check::savedInputs`.
  bool failingInputs = false;
  /// `Report::object` and `Report::benchmark`, which come in the last stage.
  bool object = false;
  bool benchmark = false;
  /// `SideReport::keys`. The client asks for them when a request has timings or wants a benchmark.
  bool codeKeys = false;
};

struct Request {
  Verb verb = Verb::List;
  Source input;
  /// The after side of a `Diff`.
  Source other;
  /// The folder of the input, for a RUN line's `%S`.
  std::string folder;
  /// No steps means `plainRun`: `bestStep`, and then the transforms that are not optimizations.
  std::vector<StepSpec> steps;
  /// The input is the output of earlier steps.
  bool followsSteps = false;
  Selection selection;
  std::string cpu{defaultCpu};
  /// Extensions to add to the core or to take from it, as for `llc -mattr`.
  std::string features;
  /// The name of the function in `Report::object`. Empty for its own.
  std::string symbol;
  /// How long a benchmark takes samples, unless it is told otherwise when it is run.
  double benchmarkSeconds = 10;
  /// The client applies these to each answer. The worker never sees them.
  std::shared_ptr<const Timings> timings;
  /// In MHz. It turns cycles into times, and changes no cycles.
  std::optional<double> clock;
  PinnedArguments arguments;
  /// Steps choose by rule, where they would choose by the estimate.
  bool choosesByRule = false;
  /// A plain run may take a transform that approximates, and passes and a `Diff` may approximate too.
  bool fastMath = false;
  /// The transforms may prepare constant operands once, into new resources.
  bool foldWeights = false;
  /// The user's passes, which each side goes through before it is estimated.
  std::string lowering;
  /// JSON that describes the caches of the user's board.
  std::optional<std::string> memory;
  /// The name of that JSON's file. Like a `Source::name`, it is never opened.
  std::string memoryFile;
  std::optional<double> tolerance;
  /// As `Check::run`.
  std::optional<int> onlyRun;
  Wanted wanted;
  /// `Node::group` of each fold to draw open.
  std::vector<std::string> openGroups;
  Extensions extensions;
  /// The user's own `opt`, which reads the text and runs the passes. Empty for our MLIR.
  std::string tool;
  /// With one, the before side is what that program makes of the steps. In a `Diff`, it reads the first file.
  std::string beforeTool;
  /// Set by the client once this request has crashed a worker: what may crash is tried in a child first.
  bool isolateCrashes = false;
};

} // namespace loupe
