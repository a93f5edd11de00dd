// The tables of one function.
#pragma once

#include "report/Report.h"
#include "viz/model/Table.h"

namespace loupe::view {

/// Has a row for each figure, a column for each side, and a column for the change from each earlier side.
Table figureTable(const FunctionReport &function);
/// Transposes `figureTable`, for front ends that have width to spare.
Table sideTable(const FunctionReport &function);
/// Like `figureTable`, with a row for each op name: first those whose count changed, which `changed` counts.
Table opTable(const FunctionReport &function, size_t &changed);
/// "line 3: " where the function's variants are of several sites, or else empty.
std::string placeOf(const FunctionReport &function, const VariantRow &variant);
/// Has a row for each variant and a column for each core. It is empty unless variants were asked for.
Table variantTable(const FunctionReport &function);

struct Share {
  CauseKind kind = CauseKind::Arithmetic;
  int64_t cycles = 0;
};
/// Has each cause that any side of the function has. They add up to `Cost::cycles`.
std::vector<Share> sharesOf(const Cost &cost, const FunctionReport &function);

} // namespace loupe::view
