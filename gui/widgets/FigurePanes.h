// The cost, the op counts and the table of variants.
#pragma once

#include <QWidget>

namespace loupe::gui {

class Session;

QWidget *makeCostPane(Session &session);
QWidget *makeOpCountPane(Session &session);
QWidget *makeVariantsPane(Session &session);

} // namespace loupe::gui
