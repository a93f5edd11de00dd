#pragma once

#include "report/Report.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace loupe {

/// Puts `reason` in each field that `stage` would have filled.
void explainMissing(Report &report, Stage stage, const std::string &reason);

using Reworder = llvm::function_ref<std::string(const std::string &)>;
/// Replaces each error, reason and cause in the report.
void rewordMessages(Report &report, Reworder reword);

} // namespace loupe
