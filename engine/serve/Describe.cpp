// The transforms and the cores, from which front ends make their flags and controls.
#include "engine/serve/Job.h"

namespace loupe::engine {

Catalog describeCatalog() {
  Catalog catalog;
  for (const Core &core : cores())
    catalog.cores.push_back({core.name, core.vectorBits, core.featured, describe(core)});
  for (const passes::Transform &transform : passes::transforms()) {
    TransformInfo info{transform.name,
                       transform.title,
                       transform.description,
                       {},
                       passes::variantsOf(transform),
                       transform.candidates != nullptr};
    for (const passes::Option &option : transform.options)
      info.options.push_back({option.name, option.description, option.defaultValue, option.choices});
    catalog.transforms.push_back(std::move(info));
  }
  return catalog;
}

} // namespace loupe::engine
