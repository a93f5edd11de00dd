// Colours, fonts and icons, light and dark.
#pragma once

#include "gui/model/TableModel.h"
#include "viz/writers/Palette.h"

#include <QIcon>
#include <QLabel>

namespace loupe::gui {

enum class ThemeChoice { System, Light, Dark };

/// Unlike the native styles, this one takes all of its colours from the `QPalette`.
QStyle *makeStyle();
void applyTheme(ThemeChoice choice);

QColor colourOf(const viz::Colour &colour, double opacity = 1);
QColor colourOf(Tone tone);
/// The shade of a `view::Badge::heat`.
QColor shadeOf(double heat);
QFont codeFont();

/// One of resources/icons/actions.svg, in the colour of the text.
QIcon actionIcon(const QString &name);

/// Lays out `parts` from top to bottom with no gaps, in `parent` or in a new widget. `stretched` gets the
/// spare room.
QWidget *stacked(const QWidgetList &parts, QWidget *stretched, QWidget *parent = new QWidget);

/// A label that shows plain, wrapped text in the colour of a tone.
class ToneLabel : public QLabel {
public:
  ToneLabel();
  /// Hides itself while it has no text, and cuts a text that would take over the window.
  void say(const QString &text, Tone newTone = Tone::Neutral);
  /// Never cuts the text, so the label must be in a scroll area.
  void sayAll(const QString &text, Tone newTone = Tone::Neutral);
  Tone tone() const { return shownTone; }

protected:
  void changeEvent(QEvent *event) override;

private:
  void tint();

  Tone shownTone = Tone::Neutral;
};

} // namespace loupe::gui
