// The strips around the graphs: the steps, the core, the verdict and the busy state.
#pragma once

#include <QWidget>

class QAction;

namespace loupe::gui {

class Session;

/// A tab for each step, and one for all of them.
QWidget *makeStepBar(Session &session);
QWidget *makeCoreChooser(Session &session);
/// The function, its headline, and the check's verdict or why the preview is stale.
QWidget *makeVerdictBar(Session &session);
/// What is being worked on, with a button for `cancel`. Hidden while nothing is.
QWidget *makeBusyBar(Session &session, QAction *cancel);

} // namespace loupe::gui
