#pragma once

#include "report/Report.h"

namespace loupe {

/// Puts `reason` in each field that `stage` would have filled.
void explainMissing(Report &report, Stage stage, const std::string &reason);

} // namespace loupe
