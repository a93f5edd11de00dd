#pragma once

#include "report/Catalog.h"

namespace loupe::engine {

/// The transforms and the cores, for front ends.
Catalog describeCatalog();

} // namespace loupe::engine
