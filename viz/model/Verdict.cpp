#include "viz/model/Verdict.h"

#include "support/text/Numbers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

namespace loupe::view {
namespace {

std::string twoDigits(double value) {
  std::string text;
  llvm::raw_string_ostream(text) << llvm::format("%.2g", value);
  return text;
}

std::string errorOf(const Check &check) {
  const std::string error = "largest error " + twoDigits(check.largestError);
  if (check.verdict == Verdict::Same && check.largestError > check.tolerance)
    return error + ", which rounding explains";
  return error + (check.largestError > 0 && check.tolerance > 0
                      ? " (tolerance " + twoDigits(check.tolerance) + ")"
                      : "");
}

std::string runsOf(const Check &check) {
  std::string runs = counted(check.runs, "run");
  if (check.layers < 2)
    return runs;
  return "at least " + runs + " of each of " + counted(check.layers, "changed layer") +
         (check.distinctLayers < check.layers ? " (" + withCommas(check.distinctLayers) + " distinct)" : "");
}

} // namespace

std::string textOf(const Caveat &caveat) {
  const auto &[kind, count, subject] = caveat;
  const auto others = [&](const char *joint) { return count > 1 ? joint + counted(count - 1, "other") : ""; };
  switch (kind) {
    using enum Caveat::Kind;
  case UnreachedBlock:
    return "no run reached the changed block on line " + subject + " of the after side" + others(", or ");
  case UnreachedCall:
    return "no run reached a call of the changed " + subject + others(", or of ");
  case SkippedRuns:
    return counted(count, "run") + " left out, as " + subject;
  case PoisonedRuns:
    return "the sides differ on " + counted(count, "input") + " on which the original uses a poison value";
  case SpreadNaNs:
    return "NaNs spread differently in " + counted(count, "run") + ", as an approximation may let them";
  case SharedLowering:
    return "the check lowers both sides with " + subject + others(" and ") +
           " too, so it can't see a fault in " + (count > 1 ? "those passes" : "that pass");
  case LayerDiffers:
    return subject + (count > 1 ? "; " + counted(count, "layer") + " differ in all" : "");
  case DiffersAlone:
    return "on other inputs it differs: " + subject;
  case MergedWeights:
    return "a pass merged " + counted(count, "elided weight") +
           " into others of the same type, so the check can't tell those apart";
  case PartialRaceSearch:
    return "only the first trips of its parallel loops were searched for races";
  case DiscardedInputs:
    return counted(count, "input") + " discarded, as the original " + subject;
  case UndefinedElements:
    return "left out " + counted(count, "element") + " that the original leaves undefined";
  case SeededWeights:
    return "seeded values stand in for the weights that the file leaves out";
  case SplatWeights:
    return "its weights are splats, so varied ones stand in for them";
  case DeclaredCalls:
    return "calls to " + subject + " are compared, not run";
  case RunAlone:
    return "what changed was run alone, as " + subject;
  case JudgedByCallers:
    return "it is private, and the same as " + subject + (count > 1 ? " use it" : " uses it");
  case AgainstEarlierStep:
    return "against an earlier step's output";
  case StepByStep:
    return counted(count, "step") + " compared one by one";
  }
  return "";
}

std::string detailOf(const Check &check) {
  std::vector<std::string> clauses = {check.verdict == Verdict::Same ? runsOf(check) + ", " + errorOf(check)
                                                                     : check.cause};
  if (check.verdict == Verdict::Different && check.largestError > check.tolerance && check.tolerance > 0)
    clauses.push_back(errorOf(check));
  for (const Caveat &caveat : check.caveats)
    clauses.push_back(textOf(caveat));
  return llvm::join(clauses, "; ");
}

std::string blameOf(const Check &check) {
  std::string text = check.step ? ". The first step at fault is " + *check.step : "";
  if (check.line)
    text += ". The first layer that differs is " + (check.layer.empty() ? "" : check.layer + ", ") +
            "on line " + std::to_string(*check.line);
  if (const std::optional<DifferingOp> &op = check.op; op && (op->line || op->afterLine))
    text += std::string(". The first changed op that ") + (op->suspected ? "may differ" : "differs") +
            " is " + op->name + ", on line " +
            (op->line ? std::to_string(*op->line)
                      : std::to_string(op->afterLine.value_or(0)) + " of the after side") +
            (op->line && op->afterLine && op->line != op->afterLine
                 ? " (now " + std::to_string(*op->afterLine) + ")"
                 : "");
  return text;
}

Tone toneOf(const Check &check) {
  return check.isConclusive()                  ? Tone::Good
         : check.verdict == Verdict::Different ? Tone::Bad
         : check.verdict == Verdict::Same      ? Tone::Mixed
                                               : Tone::Unknown;
}

Toned checkSentence(const Check &check) {
  const char *lead = check.isConclusive()                  ? "Same results: "
                     : check.verdict == Verdict::Same      ? "Same results, with a caveat: "
                     : check.verdict == Verdict::Different ? "DIFFERENT results: "
                                                           : "Not checked: ";
  return {lead + detailOf(check) + blameOf(check), toneOf(check)};
}

std::string activityOf(Stage stage, const StageProgress &progress) {
  // These are in the order of `Stage`. All that a rewrite counts are its candidates.
  return std::array{progress.total > 0 ? "Estimating candidates…" : "Transforming…",
                    "Laying out the graphs…",
                    "Estimating cycles…",
                    "Estimating what would help…",
                    "Checking results…",
                    "Comparing variants…",
                    "Compiling…"}[static_cast<size_t>(stage)];
}

std::string countOf(const StageProgress &progress) {
  return progress.total > 1 ? withCommas(progress.done) + " of " + withCommas(progress.total) : "";
}

} // namespace loupe::view
