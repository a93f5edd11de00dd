// The JSON that `--json` writes. docs/command-line.md documents each of its fields, and they are only ever
// added to.
#pragma once

#include "report/Report.h"

#include <llvm/Support/JSON.h>

namespace loupe::viz {

std::string jsonText(llvm::function_ref<void(llvm::json::OStream &)> write, unsigned indent = 0);

std::string writeJson(const Report &report);

/// What `mlir-loupe list` writes: only the version, the sites and the suggested steps.
std::string writeListingJson(const Report &report);

/// Writes every field of the graph on one line, for the page's script. This form is not public.
std::string graphForPage(const Graph &graph);

} // namespace loupe::viz
