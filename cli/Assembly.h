// What `--asm` writes.
#pragma once

#include "viz/model/View.h"

namespace loupe::cli {

/// Every side of every function, in one text that assembles. Its constants are left undefined.
std::string assemblyListing(const view::ReportView &report);

} // namespace loupe::cli
