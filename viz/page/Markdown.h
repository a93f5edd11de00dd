// A summary to paste into a pull request.
#pragma once

#include "viz/model/View.h"

#include <string>

namespace loupe::viz {

/// The most that GitHub takes in one comment.
inline constexpr size_t markdownCharacters = 65'536;

/// GitHub's Markdown, within `markdownCharacters`. It says what it had to leave out.
std::string writeMarkdown(const view::ReportView &report);

} // namespace loupe::viz
