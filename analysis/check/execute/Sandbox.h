// Runs compiled code in a process that can reach nothing outside itself.
#pragma once

#include "analysis/check/execute/Run.h"

namespace loupe::analysis::check {

/// No code of the user's runs unless the system call filter is on.
Outcome runConfined(const Run &run);

} // namespace loupe::analysis::check
