#pragma once

#include "report/Report.h"

namespace loupe {

/// Puts `reason` in each field that `stage` would have filled.
void explainMissing(Report &report, Stage stage, const std::string &reason);

/// MLIR's errors may quote a constant. This elides the data in every message of the report.
void elideDataInMessages(Report &report);

} // namespace loupe
