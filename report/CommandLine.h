#pragma once

#include "report/Request.h"

namespace loupe {

/// Returns a POSIX shell command that repeats one run of the request's check, or an empty string if no flags
/// can express its steps.
std::string commandToRepeat(const Request &request, int run);

} // namespace loupe
