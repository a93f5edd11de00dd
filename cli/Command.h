#pragma once

#include "cli/Options.h"

namespace loupe::cli {

/// Reads the files, asks the worker, and writes all that the options ask for.
ExitStatus runCommand(const Options &options);

/// Prints the message, and returns the status.
ExitStatus fail(ExitStatus status, const std::string &message);

} // namespace loupe::cli
