// The walkthrough: one page that holds its own script, style and data, and makes no request.
#pragma once

#include "report/Report.h"

#include <string>

namespace loupe::viz {

std::string writeHtml(const Report &report);

/// The JSON that the page embeds. An editor sends it to an open page to show a later stage or version.
/// resources/page/data.ts describes it.
std::string pageData(const Report &report);

} // namespace loupe::viz
