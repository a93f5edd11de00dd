// The verdict on a whole report: a plain sentence and a few figures.
#pragma once

#include "report/Report.h"
#include "viz/model/Table.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>
#include <vector>

namespace loupe::view {

struct Figure {
  std::string label;
  std::string value;
  std::string note;
  Tone tone = Tone::Neutral;
};

struct Summary {
  std::string sentence;
  /// The function's name that the sentence starts with, if it does. It is the user's text.
  std::string subject;
  /// Nothing in the file changed. A front end may replace the sentence with a more specific one.
  bool untouched = false;
  std::vector<Figure> figures;
  /// What a reader must know to weigh the figures.
  std::vector<std::string> footnotes;
  /// How many functions were kept, changed, added and removed, and which of the last two. Then what a tool
  /// had to do with the sides, and what `--fast-math` would gain.
  std::vector<std::string> inventory;
  /// A sentence for each of `Report::moduleChanges`.
  std::vector<std::string> moduleChanges;
  /// The named steps that changed nothing.
  std::vector<std::string> idleSteps;
  /// Errors and warnings about the input, and the sites that were left alone, with their reasons.
  std::vector<std::string> problems;
  std::vector<std::string> refusals;
};

Summary summarize(const Report &report);

Figure checkFigure(const Report &report, const Check &check);
Figure cycleFigure(const Report &report, const FunctionReport &function, const std::string &base);

/// Returns the warning that the user must confirm before a rewrite is applied. It is empty if every verdict
/// is `Same`.
std::string cautionBeforeApply(const Report &report);
/// The `Report::textLoss` of a RUN line in the editor and the app, where a test is open to be looked at.
inline constexpr const char *lossOfRunLine = "the output of a RUN line would overwrite the test's input";

/// "scf.while at line 9", where rewriting that is all that happened. `shownLineOf` maps a line of the
/// report's input to the one that the user sees.
std::string onlySite(const Report &report, llvm::function_ref<int(int)> shownLineOf);

/// Names the program that ran the passes of the after side.
std::string toolName(const Report &report);

/// Returns the sites whose op no transform rewrote.
std::vector<const Site *> sitesLeftAlone(const Report &report);

} // namespace loupe::view
