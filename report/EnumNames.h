// How each enum of a request or a report is spelled, in the JSON and in the page's data.
#pragma once

#include "report/Report.h"
#include "report/Request.h"

#include <array>

namespace loupe {

// clang-format off
#define ENUM(T, ...) constexpr auto namesOf(T) { return std::to_array<std::string_view>({__VA_ARGS__}); }
ENUM(Verb, "describe", "list", "run", "diff", "profile", "replay")
ENUM(Change, "kept", "changed", "added", "removed")
ENUM(EdgeKind, "data", "loopCarried", "memory")
ENUM(Verdict, "unchecked", "same", "different")
ENUM(Caveat::Kind, "unreached-block", "unreached-call", "skipped-runs", "poisoned-runs", "spread-nans", "shared-lowering",
     "layer-differs", "differs-alone", "merged-weights", "partial-race-search", "discarded-inputs", "undefined-elements",
     "seeded-weights", "splat-weights", "declared-calls", "run-alone", "judged-by-callers", "against-earlier-step", "step-by-step")
ENUM(Severity, "error", "warning", "note")
ENUM(StepKind, "transform", "passes", "schedule", "runLine")
ENUM(UseKind, "callee", "global", "alias", "weight")
ENUM(DiffKind, "same", "removed", "added", "skipped")
ENUM(Stage, "edit", "graphs", "cost", "advice", "check", "variants", "code")
ENUM(FailureKind, "usage", "input", "transform", "worker", "cancelled")
ENUM(Loss::Kind, "no-estimate", "slower-than-input", "slower-than-other", "slower-function")
ENUM(Assumption::Kind, "assumed-value", "assumed-shape", "pinned-value", "pinned-shape", "data-dependent-loop",
     "data-dependent-branch", "sampled-loop", "uncounted-calls", "unmodelled-instructions", "unknown-addresses",
     "layer-inputs", "flawed-model", "assumed-calls")
ENUM(CauseKind, "arithmetic", "loads-stores", "spills", "permutes", "scalar", "library-calls", "dependencies", "waits")
#undef ENUM
// clang-format on

template <typename Enum> std::string_view nameOf(Enum value) {
  return namesOf(value)[static_cast<size_t>(value)];
}

} // namespace loupe
