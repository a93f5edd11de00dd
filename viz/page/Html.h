// The walkthrough: one page that holds its own script, style and data, and makes no request.
#pragma once

#include "viz/model/View.h"

#include <string>

namespace loupe::viz {

std::string writeHtml(const view::ReportView &report);

/// The JSON that the page embeds. An editor sends it to an open page to show a later stage or version.
/// resources/page/data.ts describes it.
std::string pageData(const view::ReportView &report);

/// The same page as `writeHtml`, for a caller that has the report's `pageData` already.
std::string pageAround(llvm::StringRef data, const view::ReportView &report);

} // namespace loupe::viz
