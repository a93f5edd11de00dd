// What a run does, in order. Front ends read a step's spelling once, here, and all else works on this.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace loupe {

/// A pseudo-transform that applies the fastest optimization at each site, or none.
inline constexpr std::string_view bestStep = "best";
inline constexpr const char *bestTitle = "Apply the best";

/// A schedule is a transform script in a file of its own. A RUN line stands for its passes.
enum class StepKind { Transform, Passes, Schedule, RunLine };

/// What a step may do to floats. Each allows what those before it do.
enum class FloatContract {
  Exact,
  /// It may reorder sums, and fuse a multiply with an add.
  Reorders,
  /// It may also spread an outlier or a NaN to other results. A plain run does that only with `--fast-math`.
  Approximates,
};

struct StepOption {
  std::string key;
  std::string value;

  bool operator==(const StepOption &) const = default;
};

using StepOptions = std::vector<StepOption>;

struct StepSpec {
  StepKind kind = StepKind::Transform;
  /// The transform's name, the passes, the schedule's path, or the RUN command's number from 1.
  std::string name;
  /// If a key repeats, the last value wins.
  std::vector<StepOption> options;
  /// Restricts the step to the site at this offset of its input, so that each site can have its own options.
  std::optional<int64_t> site;

  bool operator==(const StepSpec &) const = default;
};

/// Reads `NAME[:KEY=VALUE,...]`. The worker validates the names and values.
StepSpec transformStep(std::string_view text);
/// Takes a pipeline's text, or flags as `mlir-opt` takes them.
StepSpec passesStep(std::string pipeline);
StepSpec scheduleStep(std::string path);
StepSpec runLineStep(int64_t number);

/// `-t`, `--passes`, `--schedule` or `--run-line`.
const char *flagOf(StepKind kind);

/// As the command line takes it.
std::string spell(const StepSpec &step);
/// `KEY=VALUE,...`.
std::string spell(const std::vector<StepOption> &options);

} // namespace loupe
