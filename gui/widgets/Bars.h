// The bars around the graphs, which show the steps, the core, the verdict and the busy state.
#pragma once

#include <QWidget>

class QAction;

namespace loupe::gui {

class PreviewSession;

/// A tab for each step, and one for all of them.
QWidget *makeStepBar(PreviewSession &session);
QWidget *makeCoreChooser(PreviewSession &session);
/// The function, its headline, and the check's verdict or why the preview is stale.
QWidget *makeVerdictBar(PreviewSession &session);
/// What is being worked on, with a button for `cancel`. Hidden while nothing is.
QWidget *makeBusyBar(PreviewSession &session, QAction *cancel);

} // namespace loupe::gui
