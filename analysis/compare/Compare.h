// What differs between two functions. Everything here takes near-linear time.
#pragma once

#include "analysis/compare/FunctionText.h"
#include "analysis/layers/Layers.h"
#include "report/Dataflow.h"
#include "report/Report.h"

#include <memory>

namespace loupe::analysis {

/// Counts the ops that the text spells out: not the function itself, nor implied bodies and terminators.
std::map<std::string, int64_t> countOps(FunctionText function);

struct Pairing;

/// Records which op of one function became which op of another. It refers to both functions and their source
/// maps, as does a `Dataflow` made from it.
using Matching = std::shared_ptr<const Pairing>;

/// Pairs ops by origin, then by name and operands, looking through transposes and past permuted shapes.
Matching matchOps(FunctionText before, FunctionText after);

Comparison summarize(const Matching &matching, bool wholeText = false);

Dataflow dataflowOf(const Matching &matching, const Layering &before, const Layering &after, bool isModel);

} // namespace loupe::analysis
