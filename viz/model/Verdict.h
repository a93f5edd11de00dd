// The words and the colour of a check's verdict.
#pragma once

#include "report/Report.h"
#include "viz/model/Table.h"

namespace loupe::view {

/// A clause, such as "no run reached the changed block on line 8 of the after side".
std::string textOf(const Caveat &caveat);

/// What the verdict rests on, and its caveats: "12 runs, largest error 0; …".
std::string detailOf(const Check &check);

/// The sentences that name the step, the layer and the op at fault. Each starts with ". ".
std::string blameOf(const Check &check);

/// A `same` is green only if no caveat could hide a difference.
Tone toneOf(const Check &check);

Toned checkSentence(const Check &check);

/// "Checking results…".
std::string activityOf(Stage stage, const StageProgress &progress);
/// "12 of 33", while a stage is under way and has several parts. Else empty.
std::string countOf(const StageProgress &progress);

} // namespace loupe::view
