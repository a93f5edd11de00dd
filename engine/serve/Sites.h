// Where in a document the transforms are for.
#pragma once

#include "engine/document/FileVersion.h"
#include "passes/Registry.h"
#include "report/Request.h"

#include <set>

namespace loupe::engine {

/// A `Selection` in terms that hold for every version of the input.
struct SiteFilter {
  std::optional<std::string> function;
  /// Offsets in the input.
  std::optional<std::set<int64_t>> origins;
};

SiteFilter resolveSelection(const FileVersion &input, const Selection &selection,
                            llvm::ArrayRef<passes::Invocation> invocations);

struct FoundSite {
  const Function *function;
  mlir::Operation *op;
  /// In the input.
  Span origin;
};

/// Inner ops come before those around them.
std::vector<FoundSite> findSites(const FileVersion &document, const passes::Transform &transform,
                                 const SiteFilter &filter);

Site describeSite(const FileVersion &input, const FileVersion &document, const FoundSite &site,
                  const passes::Transform &transform, const passes::Refusal &refusal);

/// In the order of the text.
std::vector<Site> listSites(const FileVersion &input, llvm::ArrayRef<passes::Invocation> invocations,
                            const SiteFilter &filter, bool withVariants);

/// `invocation` with `KEY=VALUE,...` or a variant's `NAME:KEY=VALUE` on top.
passes::Invocation withOptions(passes::Invocation invocation, llvm::StringRef options);

} // namespace loupe::engine
