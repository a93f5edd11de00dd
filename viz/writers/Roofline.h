// Draws the layers of a function under the ceilings of the core.
#pragma once

#include "viz/writers/Plot.h"

namespace loupe::viz {

Plot drawRoofline(const view::FunctionView &function, const Ceilings &ceilings, double width, double height);

} // namespace loupe::viz
