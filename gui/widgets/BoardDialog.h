// Asks the user which board Measure uses.
#pragma once

#include "client/Board.h"

class QWidget;

namespace loupe::gui {

/// Returns nothing if the user cancels. Only a valid destination is accepted.
std::optional<Board> runBoardDialog(QWidget *parent, const Board &current);

} // namespace loupe::gui
