// What the window shows until a file is open: the examples and the recent files.
#pragma once

#include <QWidget>

namespace loupe::gui {

class FileCommands;

QWidget *makeWelcomePage(FileCommands &files, const QStringList &recentFiles);

} // namespace loupe::gui
