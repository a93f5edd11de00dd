// The IR diff and the assembly.
#pragma once

#include <QWidget>

namespace loupe::gui {

class PreviewSession;

QWidget *makeDiffPane(PreviewSession &session);
QWidget *makeAssemblyPane(PreviewSession &session);

} // namespace loupe::gui
