// The transforms and the cores, from which front ends make their flags and controls.
#include "engine/serve/Job.h"

namespace loupe::engine {

Catalog describeCatalog() {
  Catalog catalog;
  for (const Core &core : cores())
    catalog.cores.push_back({core.name, core.vectorBits, core.featured, describe(core)});
  for (const passes::Transform &transform : passes::transforms())
    catalog.transforms.push_back({transform.name, transform.title, transform.description, transform.options,
                                  passes::variantsOf(transform), transform.candidates != nullptr,
                                  transform.contract == FloatContract::Approximates});
  return catalog;
}

} // namespace loupe::engine
