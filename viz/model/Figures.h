// The tables of one function.
#pragma once

#include "report/Report.h"
#include "viz/model/Table.h"

namespace loupe::view {

/// A row for each figure. A column for each side, and then one for the change from each but the last.
Table figureTable(const FunctionReport &function);
/// The same figures with a row for each side, for where there is width to spare.
Table sideTable(const FunctionReport &function);
/// Like `figureTable`, with a row for each op name: first those whose count changed, which `changed` counts.
Table opTable(const FunctionReport &function, size_t &changed);
/// "line 3: " where the function's variants are of several sites, or else empty.
std::string placeOf(const FunctionReport &function, const VariantRow &variant);
/// Variants by cores. It has no rows unless variants were asked for.
Table variantTable(const FunctionReport &function);

struct Share {
  std::string name;
  int64_t cycles = 0;
};
/// They add up to the cost's cycles.
std::vector<Share> sharesOf(const Cost &cost);

} // namespace loupe::view
