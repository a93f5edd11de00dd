#include "viz/model/Measurements.h"

#include "viz/model/Phrases.h"

#include <llvm/Support/FormatVariadic.h>

namespace loupe::view {
namespace {

int64_t picosecondsOf(double seconds) { return std::llround(std::min(seconds * 1e12, 9e18)); }

std::string durationOf(double seconds) {
  for (const auto &[unit, name] : {std::pair(1.0, " s"), {1e-3, " ms"}, {1e-6, " µs"}})
    if (seconds >= unit)
      return threeDigits(seconds / unit) + name;
  return threeDigits(seconds * 1e9) + " ns";
}

std::string spreadOf(const Measurement &time) {
  return "± " + percentOf(picosecondsOf(time.spread), picosecondsOf(time.seconds));
}

Toned changeOf(const FunctionReport &function) {
  Toned change = timeChange(*function.before.measured, *function.after.measured);
  // A speedup with wrong results must not look like a success.
  if (function.check.verdict == Verdict::Different && change.tone == Tone::Good)
    change.tone = Tone::Neutral;
  return change;
}

std::string placeOf(const Chip &chip) { return chip.emulated ? "an emulator" : chip.name; }

} // namespace

bool isMeasured(const FunctionReport &function) {
  return function.board && function.before.measured && (function.profiled || function.after.measured);
}

std::string timeAndSpread(const Measurement &time) {
  return durationOf(time.seconds) + (time.seconds > 0 ? " " + spreadOf(time) : "");
}

std::string measuredWord(const Chip &chip) { return chip.emulated ? "emulated" : "measured"; }

std::string measuredOn(const Chip &chip) { return "measured on " + placeOf(chip); }

std::string measuredHint(const Measurement &time, const Chip &chip) {
  return durationOf(time.seconds) + " " + measuredWord(chip);
}

std::string measuredSentence(const Measurement &time, const Chip &chip) {
  return "It takes " + timeAndSpread(time) + ", " + measuredOn(chip) + ".";
}

Toned timeChange(const Measurement &before, const Measurement &after) {
  if (!before.differsFrom(after))
    return {"no change"};
  const bool isFaster = after.seconds < before.seconds;
  const double ratio = std::max(before.seconds, after.seconds) / std::min(before.seconds, after.seconds);
  const std::string amount = !std::isfinite(ratio) ? ""
                             : ratio >= 9.95       ? withCommas(std::llround(std::min(ratio, 1e15))) + "× "
                             : ratio >= 1.95
                                 ? llvm::formatv("{0:F1}× ", ratio).str()
                                 : percentOf(picosecondsOf(std::abs(after.seconds - before.seconds)),
                                             picosecondsOf(isFaster ? after.seconds : before.seconds)) +
                                       " ";
  return {amount + (isFaster ? "faster" : "slower"), isFaster ? Tone::Good : Tone::Bad};
}

Cell timeCell(const std::optional<Measurement> &time) {
  if (!time)
    return {.text = "–", .reason = "this code was not timed"};
  return {.text = threeDigits(time->seconds * 1e3), .number = picosecondsOf(time->seconds)};
}

Cell timeChangeCell(const std::optional<Measurement> &before, const std::optional<Measurement> &after) {
  if (!before || !after)
    return {};
  const Toned change = timeChange(*before, *after);
  return {.text = change.text,
          .tone = change.tone,
          .number = picosecondsOf(after->seconds) - picosecondsOf(before->seconds)};
}

Toned measuredHeadline(const FunctionReport &function) {
  const std::string where = ", " + measuredOn(function.board->chip);
  if (function.profiled)
    return {timeAndSpread(*function.before.measured) + where};
  const Toned change = changeOf(function);
  return {change.text + where + " (" + timeAndSpread(*function.before.measured) + " → " +
              timeAndSpread(*function.after.measured) + ")",
          change.tone};
}

std::vector<Figure> measuredFigures(const FunctionReport &function) {
  if (!isMeasured(function))
    return {};
  const Chip &chip = function.board->chip;
  const std::string label = chip.emulated ? "Time on an emulator" : "Measured time";
  const std::string where = chip.emulated ? "" : " on " + chip.name;
  const Measurement &before = *function.before.measured;
  if (function.profiled)
    return {{label, durationOf(before.seconds), spreadOf(before) + where}};
  const Toned change = changeOf(function);
  return {{label, capitalized(change.text),
           timeAndSpread(before) + " → " + timeAndSpread(*function.after.measured) + where, change.tone}};
}

std::vector<std::string> measurementNotes(const FunctionReport &function) {
  if (!function.board)
    return {};
  std::vector<std::string> notes;
  const BoardRun &run = *function.board;
  // A difference is already the function's verdict, unless the check found one too.
  const bool isSaid = run.verdict == Verdict::Different && function.check.cause.ends_with(run.detail);
  if (isMeasured(function) && !function.profiled && !isSaid)
    notes.push_back("On " + placeOf(run.chip) + ", the results " +
                    (run.verdict == Verdict::Same        ? "are the same"
                     : run.verdict == Verdict::Different ? "are DIFFERENT"
                                                         : "have no verdict") +
                    ": " + run.detail + ".");
  for (const std::string &name : totalledSidesOf(function)) {
    const SideReport &side = sideOf(function, name);
    if (side.measured || (name != beforeSide && name != afterSide))
      continue;
    const auto stale = llvm::count_if(side.layers, [](const Layer &it) { return !it.measured; });
    notes.push_back(
        (function.profiled ? "The function" : "The " + name + " side") +
        std::string(" is not the code that was timed, so it has no measured total") +
        (stale > 0 ? ", and " + counted(stale, "layer") + (stale == 1 ? " has" : " have") + " no timing."
                   : "."));
  }
  return notes;
}

std::string nothingMeasured(const std::string &cause) { return "Nothing was measured: " + cause + "."; }

std::vector<std::string> measurementFootnotes(const Report &report) {
  if (!report.benchmarkError.empty())
    return {nothingMeasured(report.benchmarkError)};
  if (!report.chip || report.functions.empty())
    return {};
  if (llvm::none_of(report.functions, [](const FunctionReport &it) { return it.board.has_value(); }))
    return {
        "No timing is shown, because all are of other code. The text, the core, its features and the pinned "
        "arguments must be those of the benchmark."};
  const Chip &chip = *report.chip;
  const std::string vectors =
      chip.vectorBits > 0 ? ", with " + std::to_string(chip.vectorBits) + "-bit vectors" : "";
  return {(chip.emulated ? "The timings are an emulator's (" + chip.name + vectors +
                               "), and say nothing of a chip's speed. "
                         : "The timings were measured on " + chip.name + vectors + ". ") +
          "Each is a median, and a difference within the spreads is no change."};
}

std::optional<Measurement> measuredIn(const SideReport &side, llvm::ArrayRef<int> rows) {
  Measurement sum;
  bool hasAny = false;
  for (const Layer &layer : side.layers) {
    hasAny |= layer.measured.has_value();
    if (!llvm::is_contained(rows, layer.row))
      continue;
    if (!layer.measured)
      return std::nullopt;
    sum = {sum.seconds + layer.measured->seconds, sum.spread + layer.measured->spread};
  }
  return hasAny ? std::optional(sum) : std::nullopt;
}

std::optional<Tone> trendOf(const FunctionReport &function) {
  if (isMeasured(function) && !function.profiled)
    return timeChange(*function.before.measured, *function.after.measured).tone;
  if (!function.before.cost || !function.after.cost)
    return std::nullopt;
  return toneOfChange(function.before.cost->cycles, function.after.cost->cycles);
}

Regression worstRegression(const Report &report) {
  Regression worst;
  for (const FunctionReport &function : report.functions) {
    if (trendOf(function) != Tone::Bad)
      continue;
    const bool measured = isMeasured(function);
    const auto figureOf = [&](const SideReport &side) {
      return static_cast<double>(measured ? picosecondsOf(side.measured->seconds) : side.cost->cycles);
    };
    const double before = std::max(1.0, figureOf(function.before));
    if (const double percent = 100 * (figureOf(function.after) - before) / before; percent > worst.percent)
      worst = {percent, measured ? "the time " + measuredOn(function.board->chip) : "cycles"};
  }
  return worst;
}

} // namespace loupe::view
