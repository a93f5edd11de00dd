// The worker's answer. Every front end shows this, and none computes a figure of its own.
#pragma once

#include "report/Catalog.h"
#include "report/Check.h"
#include "report/Cost.h"
#include "report/Graph.h"
#include "report/Text.h"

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

/// An op that a transform is for, whether or not it can take it.
struct Site {
  std::string transform;
  std::string function;
  std::string op;
  /// In the input. An op that an earlier transform made has the place of the op that it came from.
  int line = 0;
  Range range;
  bool applies = false;
  std::optional<std::string> reason;
  std::vector<SiteVariant> variants;
};

enum class Side { Before, Stock, After };

struct SideReport {
  std::map<std::string, int64_t> ops;
  std::optional<Cost> cost;
  /// Why there is no cost.
  std::string costError = "cost was not asked for";
  /// Winograd only: the multiplications of the rewritten convolutions.
  std::optional<int64_t> multiplications;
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
  Side base = Side::Before;
  int64_t kept = 0;
  int64_t changed = 0;
  int64_t added = 0;
  int64_t removed = 0;
  int64_t removedTransposes = 0;
  std::vector<DiffLine> diff;
  std::optional<Graph> graph;
  /// Why there is no graph.
  std::string graphError = "graphs were not asked for";
};

struct VariantCost {
  std::string cpu;
  std::optional<int64_t> cycles;
  /// Why there are no cycles.
  std::string error;
  /// The cheapest row on this core.
  bool best = false;
};

struct VariantRow {
  /// `NAME:KEY=VALUE`, or "as written" in the first row.
  std::string spec;
  std::vector<VariantCost> costs;
};

struct FunctionReport {
  std::string name;
  /// Where it starts in the before side; names repeat across `// -----` parts.
  int line = 0;
  SideReport before;
  /// Pooling only: the after side, had MLIR's own vectorizer taken each pooling.
  std::optional<SideReport> stock;
  /// Why a pooling has no stock side.
  std::string stockError;
  SideReport after;
  /// Of those in `before` or `stock`.
  int64_t removedTransposes = 0;
  /// Never empty. The first is the one to open on: stock against after, where there is a stock side.
  std::vector<Comparison> comparisons;
  Check check;
  std::vector<VariantRow> variants;

  const SideReport &side(Side which) const {
    return which == Side::Before ? before : which == Side::Stock ? *stock : after;
  }
};

/// What a step did at one site.
struct Rewrite {
  std::string function;
  int line = 0;
  /// The op that matched.
  std::string op;
  /// A sentence on what it became.
  std::string summary;
};

/// A transform over all its sites, or one pass of a pipeline, that changed something.
struct Step {
  /// `NAME[:KEY=VALUE,...]`, or the pass as a pipeline spells it.
  std::string spec;
  std::string title;
  std::vector<Rewrite> rewrites;
  /// This step's input against its output, without a check. Empty when it is the only step.
  std::vector<FunctionReport> functions;
};

/// In the order in which they arrive.
enum class Stage { Edit, Graphs, Cost, Check, Variants };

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
  std::string cpu;
  /// Set when there is no answer. A later stage that fails says why in its own field instead.
  std::optional<Failure> failure;
  /// Errors stand here without a failure when other parts or functions could be read.
  std::vector<Diagnostic> diagnostics;
  std::optional<Catalog> catalog;
  std::vector<Site> sites;
  /// Turn the input (or `decodedText`) into the output. Sorted, and they do not overlap.
  std::vector<Edit> edits;
  std::vector<Step> steps;
  /// Those that changed: first input against last output.
  std::vector<FunctionReport> functions;
  /// The stages still to come. Empty in the last answer.
  std::vector<Stage> pending;
  /// For bytecode input: the text that all ranges and edits refer to. Not in the JSON.
  std::optional<std::string> decodedText;
  /// The output as bytecode, where it was wanted. Not in the JSON.
  std::optional<std::string> rewrittenBytecode;
};

} // namespace loupe
