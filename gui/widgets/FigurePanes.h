// The cost, the op counts and the table of variants.
#pragma once

#include <QWidget>

namespace loupe::gui {

class PreviewSession;

QWidget *makeCostPane(PreviewSession &session);
QWidget *makeOpCountPane(PreviewSession &session);
QWidget *makeVariantsPane(PreviewSession &session);

} // namespace loupe::gui
