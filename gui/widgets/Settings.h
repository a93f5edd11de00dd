// What the app remembers between runs.
#pragma once

#include "gui/widgets/Theme.h"

#include <QSettings>

namespace loupe::gui {

struct Settings {
  /// Settings of another version are left unread, and those of a later one are also left unwritten.
  static constexpr int formatVersion = 1;

  QByteArray geometry;
  QByteArray panes;
  QStringList recentFiles;
  QString cpu;
  ThemeChoice theme = ThemeChoice::System;
  QString tool;
  QString board;
  QString boardPrefix;

  static Settings load() {
    const QSettings store("mlir-loupe", "gui");
    if (store.value("version").toInt() != formatVersion)
      return {};
    return {store.value("geometry").toByteArray(),
            store.value("panes").toByteArray(),
            store.value("recentFiles").toStringList(),
            store.value("cpu").toString(),
            static_cast<ThemeChoice>(std::clamp(store.value("theme").toInt(), 0, 2)),
            store.value("tool").toString(),
            store.value("board").toString(),
            store.value("boardPrefix").toString()};
  }

  void save() const {
    QSettings store("mlir-loupe", "gui");
    if (store.value("version").toInt() > formatVersion)
      return;
    store.setValue("version", formatVersion);
    store.setValue("geometry", geometry);
    store.setValue("panes", panes);
    store.setValue("recentFiles", recentFiles);
    store.setValue("cpu", cpu);
    store.setValue("theme", static_cast<int>(theme));
    store.setValue("tool", tool);
    store.setValue("board", board);
    store.setValue("boardPrefix", boardPrefix);
  }
};

} // namespace loupe::gui
