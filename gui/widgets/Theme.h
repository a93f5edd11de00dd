// Colours, fonts and icons, light and dark.
#pragma once

#include "gui/model/TableModel.h"

#include <QIcon>
#include <QLabel>

namespace loupe::gui {

enum class ThemeChoice { System, Light, Dark };

/// It takes all its colours from the palette, which native styles do not.
QStyle *makeStyle();
void applyTheme(ThemeChoice choice);
bool isDark();
inline QColor themed(QRgb light, QRgb dark) { return QColor::fromRgb(isDark() ? dark : light); }

QColor colourOf(Tone tone);
QColor accentColour();
/// Behind the lines of the one selection.
QColor focusWash();
QFont codeFont();

/// One of resources/icons/actions.svg, in the colour of the text.
QIcon actionIcon(const QString &name);

/// Shows its text as text, wrapped, in the colour of a tone.
class ToneLabel : public QLabel {
public:
  ToneLabel();
  /// Hides itself while it has no text, and cuts a text that would take over the window.
  void say(const QString &text, Tone newTone = Tone::Neutral);
  /// For a label that scrolls.
  void sayAll(const QString &text, Tone newTone = Tone::Neutral);
  Tone tone() const { return shownTone; }

protected:
  void changeEvent(QEvent *event) override;

private:
  void tint();

  Tone shownTone = Tone::Neutral;
};

} // namespace loupe::gui
