// The verdict on a whole report: a plain sentence and a few figures.
#pragma once

#include "report/Report.h"

#include <string>
#include <vector>

namespace loupe::viz {

/// `Unknown` is a missing answer, and `Busy` one that is still to come. Neither is a pass.
enum class Tone { Neutral, Good, Bad, Unknown, Busy };

struct Figure {
  std::string label;
  std::string value;
  std::string note;
  Tone tone = Tone::Neutral;
};

struct Summary {
  std::string sentence;
  std::vector<Figure> figures;
  /// What a reader must know to weigh the figures.
  std::vector<std::string> footnotes;
  /// Errors and warnings about the input, and the sites that were left alone, with their reasons.
  std::vector<std::string> problems;
  std::vector<std::string> refusals;
};

Summary summarize(const Report &report);

/// The file's name, or both names of a diff.
std::string subjectOf(const Report &report);
Figure checkFigure(const Report &report, const Check &check);
Figure cycleFigure(const Report &report, const FunctionReport &function, Side base);
bool isPending(const Report &report, Stage stage);
/// Symbols and file names can hold any bytes.
std::string validUtf8(std::string_view text);

} // namespace loupe::viz
