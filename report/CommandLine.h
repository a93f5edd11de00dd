#pragma once

#include "report/Request.h"

namespace loupe {

/// For a POSIX shell: the request's check, with only this run. Empty where no command line can say its steps.
std::string commandToRepeat(const Request &request, int run);

} // namespace loupe
