// Syntax highlighting for one line of MLIR or assembly.
#pragma once

#include <QTextLayout>

namespace loupe::gui {

enum class Language { Mlir, Assembly };

QList<QTextLayout::FormatRange> highlight(const QString &line, Language language);

} // namespace loupe::gui
