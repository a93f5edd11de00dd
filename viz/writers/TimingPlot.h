// Draws each layer's measured time against its estimate.
#pragma once

#include "viz/writers/Plot.h"

namespace loupe::viz {

/// Without a clock, the estimates are in cycles, and there is no line on which the two agree.
Plot drawTimings(const view::FunctionView &function, std::optional<double> clock, double width,
                 double height);

} // namespace loupe::viz
