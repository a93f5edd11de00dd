// The IR diff and the assembly.
#pragma once

#include <QWidget>

namespace loupe::gui {

class Session;

QWidget *makeDiffPane(Session &session);
QWidget *makeAssemblyPane(Session &session);

} // namespace loupe::gui
