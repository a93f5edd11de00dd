// The words on what a benchmark measured. Where a function has a measurement, that leads.
#pragma once

#include "viz/model/Summary.h"

namespace loupe::view {

/// Whether the before side has a time as a whole, and so has the after side if there is one.
bool isMeasured(const FunctionReport &function);

/// "3.92 ms ± 1.2%", in a unit that suits the time.
std::string timeAndSpread(const Measurement &time);
/// "measured" or "emulated". A column or a figure that holds times starts with it.
std::string measuredWord(const Chip &chip);
/// "measured on Spacemit(R) X60" or "measured on an emulator".
std::string measuredOn(const Chip &chip);

/// "3.92 ms measured" or "3.92 ms emulated", and the same in full.
std::string measuredHint(const Measurement &time, const Chip &chip);
std::string measuredSentence(const Measurement &time, const Chip &chip);

/// "2.1× faster", "12% slower" or "no change", which is any difference within the spreads.
Toned timeChange(const Measurement &before, const Measurement &after);
/// The time in milliseconds. It sorts by picoseconds.
Cell timeCell(const std::optional<Measurement> &time);
/// It is empty unless both times are known.
Cell timeChangeCell(const std::optional<Measurement> &before, const std::optional<Measurement> &after);

/// "2.1× faster, measured on Spacemit(R) X60 (3.92 ms → 1.87 ms)". The function must be measured.
Toned measuredHeadline(const FunctionReport &function);
/// The measured time, and how the results compared there. It is empty for a function that is not measured.
std::vector<Figure> measuredFigures(const FunctionReport &function);
/// How the results compared on the board, and which code has no timing because it changed.
std::vector<std::string> measurementNotes(const FunctionReport &function);
/// The sentence for a benchmark that could not be built or run.
std::string nothingMeasured(const std::string &cause);
/// Where the report's timings are from, or why none is shown. It is empty without timings.
std::vector<std::string> measurementFootnotes(const Report &report);

/// The sum over the layers of these rows, or nothing if one of them has no timing. It is 0 if the side has
/// none of them, as long as it has any timing.
std::optional<Measurement> measuredIn(const SideReport &side, llvm::ArrayRef<int> rows);

/// How the function's speed changed: by its measurement if it has one, or else by its estimate.
std::optional<Tone> trendOf(const FunctionReport &function);

struct Regression {
  /// 0 if nothing rose.
  double percent = 0;
  /// "cycles" or "the time measured on an emulator".
  std::string subject;
};
/// The largest rise of any function, by the same rule as `trendOf`.
Regression worstRegression(const Report &report);

} // namespace loupe::view
