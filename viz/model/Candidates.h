// What the transforms did or would do at the sites in a layer.
#pragma once

#include "report/Report.h"
#include "viz/model/Table.h"

#include <llvm/ADT/ArrayRef.h>

namespace loupe::view {

/// The sites of one function, by the `Layer::row` that holds each.
using SitesByRow = std::map<int, std::vector<const Site *>>;

/// The function's before side must be the input.
SitesByRow sitesByRow(const FunctionReport &function, llvm::ArrayRef<Site> sites);

/// Orders the sites that apply before those that do not, and among them the larger gain first.
bool isBetter(const Site &site, const Site &other);

/// Returns the site that a run took, or that a plain run would take. It may be null.
const Site *bestOf(llvm::ArrayRef<const Site *> sites);

/// What the site's layers would save, or 0 if that is unknown.
int64_t savingOf(const Site &site);

/// A sentence for each choice besides `best` as it stands. The fastest is first, and refusals are last.
std::vector<Toned> otherCandidates(std::vector<const Site *> sites, const Site *best, std::string_view cpu);

} // namespace loupe::view
