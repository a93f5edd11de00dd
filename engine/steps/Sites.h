// Finds the sites of transforms: the ops that they match.
#pragma once

#include "engine/document/FileVersion.h"
#include "passes/Registry.h"
#include "report/Request.h"

#include <set>

namespace loupe::engine {

/// Narrows a step, in terms that hold for every version of the input.
struct SiteFilter {
  std::optional<std::set<FunctionId>> functions;
  /// Offsets in the input.
  std::optional<std::set<int64_t>> origins;

  bool admits(const FunctionId &id) const { return !functions || functions->contains(id); }
};

/// Whether `--function` means it: by its name, or by its path.
bool isNamed(const Function &function, llvm::StringRef name);

SiteFilter resolveSelection(const FileVersion &input, const Selection &selection,
                            llvm::ArrayRef<passes::Invocation> invocations);

struct FoundSite {
  const Function *function;
  /// The op is always the written one, never its copy in the func form.
  mlir::Operation *op;
  /// The origin is a span of the input.
  Span origin;
};

/// Inner ops come before those around them.
std::vector<FoundSite> findSites(const FileVersion &document, const passes::Transform &transform,
                                 const SiteFilter &filter);

Site describeSite(const FileVersion &input, const FileVersion &document, const FoundSite &site,
                  const passes::Transform &transform, const passes::Refusal &refusal);

/// Lists the sites in text order.
std::vector<Site> listSites(const FileVersion &input, llvm::ArrayRef<passes::Invocation> invocations,
                            const SiteFilter &filter, bool withVariants);

} // namespace loupe::engine
