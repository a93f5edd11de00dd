// What a graph says about one op.
#pragma once

#include "analysis/compare/Pairing.h"
#include "report/Dataflow.h"

namespace loupe::analysis {

/// Either index may be `noOp`.
FlowOpText describeOps(const Pairing &pairing, int before, int after);

} // namespace loupe::analysis
