#include "gui/widgets/Theme.h"

#include "viz/writers/Drawing.h"
#include <QSvgRenderer>
#include <QtWidgets>

namespace loupe::gui {
namespace {

bool darkTheme = false;

/// Only Qt's own controls use colours that are not in the shared palette.
QColor themed(QRgb light, QRgb dark) { return darkTheme ? dark : light; }

class TintedIcon : public QIconEngine {
public:
  explicit TintedIcon(QString name) : name(std::move(name)) {}

  QIconEngine *clone() const override { return new TintedIcon(name); }

  QPixmap pixmap(const QSize &size, QIcon::Mode mode, QIcon::State) override {
    static QSvgRenderer sheet(QStringLiteral(":/icons/actions.svg"));
    QPixmap image(size);
    image.fill(Qt::transparent);
    QPainter painter(&image);
    sheet.render(&painter, name, image.rect());
    painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
    painter.fillRect(image.rect(),
                     QApplication::palette().color(
                         mode == QIcon::Disabled ? QPalette::Disabled : QPalette::Active, QPalette::Text));
    return image;
  }

  void paint(QPainter *painter, const QRect &rect, QIcon::Mode mode, QIcon::State state) override {
    painter->drawPixmap(rect, pixmap(rect.size() * painter->device()->devicePixelRatioF(), mode, state));
  }

private:
  QString name;
};

/// Fusion, with outlines where it leaves none to see on a dark window, and a little room in tables.
class LoupeStyle : public QProxyStyle {
public:
  LoupeStyle() : QProxyStyle("Fusion") {}

  void drawPrimitive(PrimitiveElement element, const QStyleOption *option, QPainter *painter,
                     const QWidget *widget) const override {
    const QRect &rect = option->rect;
    if (element == PE_IndicatorDockWidgetResizeHandle) {
      painter->fillRect(rect, option->palette.mid());
      return;
    }
    QProxyStyle::drawPrimitive(element, option, painter, widget);
    if (darkTheme && (element == PE_IndicatorCheckBox || element == PE_FrameLineEdit) &&
        !option->state.testFlag(State_HasFocus)) {
      painter->save();
      painter->setPen(QColor(element == PE_IndicatorCheckBox ? 0x8b949e : 0x4c555f));
      painter->setBrush(Qt::NoBrush);
      painter->drawRect(rect.adjusted(0, 0, -1, -1));
      painter->restore();
    }
  }

  void drawControl(ControlElement element, const QStyleOption *option, QPainter *painter,
                   const QWidget *widget) const override {
    if (element != CE_ToolBar)
      QProxyStyle::drawControl(element, option, painter, widget);
    else if (qobject_cast<const QMainWindow *>(widget->parentWidget()))
      painter->fillRect(option->rect.adjusted(0, option->rect.height() - 1, 0, 0), option->palette.mid());
    if (element == CE_TabBarTab && option->state.testFlag(State_Selected))
      painter->fillRect(option->rect.adjusted(2, option->rect.height() - 2, -2, 0),
                        colourOf(viz::palette::accent));
  }

  int pixelMetric(PixelMetric metric, const QStyleOption *option, const QWidget *widget) const override {
    // Qt widens the grip of a separator this thin.
    return metric == PM_DockWidgetSeparatorExtent ? 1 : QProxyStyle::pixelMetric(metric, option, widget);
  }

  QSize sizeFromContents(ContentsType type, const QStyleOption *option, const QSize &size,
                         const QWidget *widget) const override {
    // Qt leaves room for the sort arrow in every column.
    const auto *section = qstyleoption_cast<const QStyleOptionHeader *>(option);
    if (const auto *header = qobject_cast<const QHeaderView *>(widget);
        header && section && section->section != header->sortIndicatorSection()) {
      QStyleOptionHeader unsorted = *section;
      unsorted.sortIndicator = QStyleOptionHeader::None;
      return QProxyStyle::sizeFromContents(type, &unsorted, size, widget);
    }
    return QProxyStyle::sizeFromContents(type, option, size, widget) +
           (type == CT_ItemViewItem ? QSize(10, 3) : QSize(0, 0));
  }
};

} // namespace

QStyle *makeStyle() { return new LoupeStyle; }

void applyTheme(ThemeChoice choice) {
  static const bool systemIsDark = QApplication::palette().window().color().lightness() < 128;
  darkTheme = choice == ThemeChoice::System ? systemIsDark : choice == ThemeChoice::Dark;

  QPalette palette(themed(0xf6f8fa, 0x2a3038), themed(0xeff1f4, 0x1c2128));
  for (const auto role :
       {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
    palette.setColor(role, colourOf(Tone::Neutral));
    palette.setColor(QPalette::Disabled, role, themed(0x9aa2ab, 0x646d77));
  }
  palette.setColor(QPalette::Base, colourOf(viz::palette::card));
  palette.setColor(QPalette::AlternateBase, colourOf(viz::palette::raised));
  palette.setColor(QPalette::ToolTipBase, themed(0xffffff, 0x2a3038));
  palette.setColor(QPalette::Mid, colourOf(viz::palette::rule));
  palette.setColor(QPalette::Highlight, themed(0x0969da, 0x1f6feb));
  palette.setColor(QPalette::HighlightedText, Qt::white);
  palette.setColor(QPalette::PlaceholderText, colourOf(viz::palette::edge));
  palette.setColor(QPalette::Link, colourOf(viz::palette::accent));
  QApplication::setPalette(palette);
  QToolTip::setPalette(palette);
}

QColor colourOf(const viz::Colour &colour, double opacity) {
  QColor result = themed(colour.light, colour.dark);
  result.setAlphaF(static_cast<float>(opacity));
  return result;
}

QColor colourOf(Tone tone) { return colourOf(viz::inkOf(tone)); }

QColor shadeOf(double heat) { return colourOf(viz::palette::heat, 0.55 * heat); }

QFont codeFont() {
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setFamilies({font.family(), "monospace"});
  font.setStyleHint(QFont::Monospace);
  font.setPointSizeF(QApplication::font().pointSizeF());
  return font;
}

QIcon actionIcon(const QString &name) { return QIcon(new TintedIcon(name)); }

QWidget *stacked(const QWidgetList &parts, QWidget *stretched, QWidget *parent) {
  auto *layout = new QVBoxLayout(parent);
  layout->setContentsMargins({});
  layout->setSpacing(0);
  for (QWidget *part : parts)
    layout->addWidget(part, part == stretched ? 1 : 0);
  return parent;
}

ToneLabel::ToneLabel() {
  setTextFormat(Qt::PlainText);
  setWordWrap(true);
  setTextInteractionFlags(Qt::TextSelectableByMouse);
  // A long word must not widen the window.
  setMinimumWidth(1);
}

void ToneLabel::say(const QString &text, Tone newTone) {
  constexpr int mostCharacters = 600;
  sayAll(text.size() > mostCharacters ? text.left(mostCharacters) + "…" : text, newTone);
}

void ToneLabel::sayAll(const QString &text, Tone newTone) {
  setText(text);
  setHidden(text.isEmpty());
  shownTone = newTone;
  tint();
}

void ToneLabel::changeEvent(QEvent *event) {
  QLabel::changeEvent(event);
  if (event->type() == QEvent::PaletteChange)
    tint();
}

void ToneLabel::tint() {
  if (palette().color(QPalette::Active, foregroundRole()) == colourOf(shownTone))
    return;
  QPalette tinted;
  tinted.setColor(foregroundRole(), colourOf(shownTone));
  setPalette(tinted);
}

} // namespace loupe::gui
