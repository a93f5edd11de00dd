// Writes a report to a file, without needing a window.
#pragma once

#include "report/Report.h"

#include <QString>

namespace llvm {
class Error;
} // namespace llvm

namespace loupe::gui {

enum class ExportFormat { Svg, Png, Html, Markdown };

/// Pictures show each function against `base`, where it has that side.
llvm::Error exportReport(const Report &report, const std::string &base, ExportFormat format,
                         const QString &path);

} // namespace loupe::gui
