// The table of layers, and their totals by kind.
#pragma once

#include <QWidget>

namespace loupe::gui {

class PreviewSession;

QWidget *makeLayersPane(PreviewSession &session);

} // namespace loupe::gui
