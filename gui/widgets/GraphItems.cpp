#include "gui/widgets/GraphItems.h"

#include "gui/model/Strings.h"
#include "gui/widgets/Theme.h"
#include "support/text/Numbers.h"
#include "viz/writers/Style.h"

#include <QApplication>
#include <QGraphicsScene>
#include <QPainter>

#include <set>

namespace loupe::gui {
namespace {

constexpr double nodeRadius = 5;
constexpr double markerRadius = 7;
/// Below this zoom, text is a smudge that only costs time.
constexpr double leastZoomForText = 0.25;

struct DarkStyle {
  QRgb fill;
  QRgb stroke;
};
/// In the order of `Change`.
constexpr DarkStyle darkStyles[] = {
    {0x1c2128, 0x6e7681}, {0x332a0f, 0xd29922}, {0x12301c, 0x3fb950}, {0x3a1618, 0xf85149}};
constexpr DarkStyle darkTransposeStyle = {0xda3633, 0xffa198};

QColor strokeOf(Change change) {
  return isDark() ? QColor(darkStyles[static_cast<int>(change)].stroke)
                  : QColor(qs(viz::styleOf(change).stroke));
}

/// Qt measures dashes in pen widths.
void setDashes(QPen &pen, double dash, double gap) {
  pen.setDashPattern({dash / pen.widthF(), gap / pen.widthF()});
}

const QFont &graphFont(bool bold) {
  static const auto fonts = [] {
    QFont plain = codeFont();
    plain.setPixelSize(static_cast<int>(labelFont.size));
    plain.setHintingPreference(QFont::PreferNoHinting);
    QFont heavy = plain;
    heavy.setBold(true);
    return std::array{plain, heavy};
  }();
  return fonts[bold ? 1 : 0];
}

bool isHiddenOn(Showing showing, Change change) {
  return (showing == Showing::Before && change == Change::Added) ||
         (showing == Showing::After && change == Change::Removed);
}

class EdgeItem : public QGraphicsItem {
public:
  EdgeItem(const Edge &edge, Showing showing) : edge(edge) {
    auto at = [&](size_t index) { return QPointF(edge.path[index].x, edge.path[index].y); };
    curve.moveTo(at(0));
    for (size_t index = 1; index + 2 < edge.path.size(); index += 3)
      curve.cubicTo(at(index), at(index + 1), at(index + 2));
    QLineF across = QLineF(curve.currentPosition(), QPointF(edge.tip.x, edge.tip.y)).normalVector();
    across.setLength(3);
    head = {QPointF(edge.tip.x, edge.tip.y), across.p2(), across.pointAt(-1)};
    bounds = curve.controlPointRect().united(head.boundingRect()).adjusted(-2, -2, 2, 2);
    if (showing == Showing::Overlay && edge.change == Change::Removed)
      setOpacity(0.55);
  }

  QRectF boundingRect() const override { return bounds; }

  void paint(QPainter *painter, const QStyleOptionGraphicsItem *, QWidget *) override {
    QPen pen = edgePen(edge.change, edge.kind);
    // Qt draws lines of at most one pixel many times faster than wider ones.
    if (pen.widthF() * painter->worldTransform().m11() < 1.3)
      pen.setWidth(0);
    painter->strokePath(curve, pen);
    painter->setPen(Qt::NoPen);
    painter->setBrush(pen.color());
    painter->drawConvexPolygon(head);
  }

private:
  const Edge &edge;
  QPainterPath curve;
  QPolygonF head;
  QRectF bounds;
};

class RegionItem : public QGraphicsItem {
public:
  explicit RegionItem(const Region &region) : region(region) {}

  QRectF boundingRect() const override { return rectOf(region.box).adjusted(-1, -1, 1, 1); }

  void paint(QPainter *painter, const QStyleOptionGraphicsItem *, QWidget *) override {
    QColor colour = region.change == Change::Kept ? themed(0xafb8c1, 0x444c56) : strokeOf(region.change);
    QPen pen(colour, 1);
    if (region.change == Change::Removed)
      setDashes(pen, 5, 3);
    pen.setCosmetic(true);
    colour.setAlphaF(0.05F);
    painter->setPen(pen);
    painter->setBrush(colour);
    painter->drawRoundedRect(rectOf(region.box), 8, 8);
    if (painter->worldTransform().m11() < leastZoomForText)
      return;
    painter->setFont(graphFont(false));
    painter->setPen(colourOf(Tone::Muted));
    painter->drawText(QPointF(region.box.x + 8, region.box.y + 15), qs(region.label));
  }

private:
  const Region &region;
};

} // namespace

NodeLook lookOf(Change change, bool removedTranspose) {
  const viz::NodeStyle &style = removedTranspose ? viz::removedTransposeStyle : viz::styleOf(change);
  const DarkStyle &dark = removedTranspose ? darkTransposeStyle : darkStyles[static_cast<int>(change)];
  QPen outline(isDark() ? QColor(dark.stroke) : QColor(qs(style.stroke)), style.strokeWidth);
  outline.setCapStyle(Qt::FlatCap);
  if (style.dashed)
    setDashes(outline, 5, 3);
  return {qs(style.name),
          qs(style.marker),
          isDark() ? QColor(dark.fill) : QColor(qs(style.fill)),
          outline,
          removedTranspose ? Qt::white : colourOf(Tone::Neutral),
          removedTranspose ? Qt::white : colourOf(Tone::Muted)};
}

void paintNodeBox(QPainter &painter, const QRectF &box, const NodeLook &look) {
  painter.setPen(look.outline);
  painter.setBrush(look.fill);
  painter.drawRoundedRect(box, nodeRadius, nodeRadius);
  if (look.marker.isEmpty())
    return;
  painter.setPen(Qt::NoPen);
  painter.setBrush(look.outline.color());
  painter.drawEllipse(box.topLeft(), markerRadius, markerRadius);
  painter.setPen(themed(0xffffff, 0x0d1117));
  painter.setFont(graphFont(true));
  painter.drawText(QRectF(box.left() - 10, box.top() - 10.5, 20, 20), Qt::AlignCenter, look.marker);
}

QColor heatWash(double heat) {
  QColor colour(qs(viz::heatColour));
  colour.setAlphaF(static_cast<float>(viz::fullHeat * heat));
  return colour;
}

QPen edgePen(Change change, EdgeKind kind) {
  QPen pen(change == Change::Kept ? themed(0x6e7781, 0x8b949e) : strokeOf(change), 1.2, Qt::SolidLine,
           Qt::FlatCap);
  if (kind == EdgeKind::LoopCarried)
    setDashes(pen, 6, 3);
  else if (kind == EdgeKind::Memory)
    setDashes(pen, 1.5, 3);
  return pen;
}

NodeItem::NodeItem(const Node &node, Showing showing) : shown(node), showing(showing), box(rectOf(node.box)) {
  ghost = showing == Showing::After && node.removedTranspose;
  if (ghost)
    label = {qs(node.beforeLabel.back())};
  else
    for (const std::string &line :
         showing == Showing::Before || node.afterLabel.empty() ? node.beforeLabel : node.afterLabel)
      label.append(qs(line));
}

void NodeItem::setFocused(bool isIn) {
  if (std::exchange(focused, isIn) != isIn)
    update();
}

void NodeItem::setBadge(view::Badge latest) {
  if (latest.text == cycles.text && latest.heat == cycles.heat)
    return;
  cycles = std::move(latest);
  update();
}

QRectF NodeItem::boundingRect() const { return box.adjusted(-9, -9, 9, 9); }

QPainterPath NodeItem::shape() const {
  QPainterPath path;
  path.addRect(box);
  return path;
}

void NodeItem::paint(QPainter *painter, const QStyleOptionGraphicsItem *, QWidget *) {
  const double zoom = painter->worldTransform().m11();
  NodeLook look = lookOf(shown.change, shown.removedTranspose);
  if (focused) {
    painter->setPen(QPen(accentColour(), 3));
    painter->setBrush(focusWash());
    painter->drawRoundedRect(box.adjusted(-5, -5, 5, 5), 2 * nodeRadius, 2 * nodeRadius);
  }
  if (ghost) {
    QColor canvas = QApplication::palette().base().color();
    canvas.setAlphaF(0.75F);
    look = {.fill = canvas, .outline = QPen(strokeOf(Change::Removed), 1), .ink = strokeOf(Change::Removed)};
    setDashes(look.outline, 5, 3);
  }
  if (zoom < leastZoomForText) {
    painter->setPen(QPen(look.outline.color(), 0));
    painter->setBrush(look.fill);
    painter->drawRect(box);
    return;
  }
  if (!shown.group.empty() && !ghost)
    paintNodeBox(*painter, box.translated(3, 3), {.fill = look.fill, .outline = look.outline});
  paintNodeBox(*painter, box, look);
  if (cycles.heat > 0)
    paintNodeBox(*painter, box, {.fill = heatWash(cycles.heat), .outline = Qt::NoPen});

  const QStringList lines = cycles.text.empty() ? label : label + QStringList(qs(cycles.text));
  double top = box.center().y() - labelFont.lineHeight * static_cast<double>(lines.size()) / 2;
  for (qsizetype index = 0; index < lines.size(); ++index, top += labelFont.lineHeight) {
    painter->setFont(graphFont(index == 0 && !ghost));
    painter->setPen(index == 0 || index == label.size() ? look.ink : look.faintInk);
    painter->drawText(QRectF(box.left(), top, box.width(), labelFont.lineHeight),
                      Qt::AlignCenter | Qt::TextSingleLine | Qt::TextDontClip, lines[index]);
  }
}

QString NodeItem::tip() const {

  QString text = "<b>" + capitalized(lookOf(shown.change, shown.removedTranspose).name) + "</b>";
  if (!shown.group.empty())
    text += QObject::tr(" · %1 · double-click to open").arg(qs(counted(shown.opCount, "op")));
  if (!shown.openedFrom.empty())
    text += shown.group.empty() ? QObject::tr(" · double-click to fold again")
                                : QObject::tr(", with Shift to fold again");
  // Left to itself, a tooltip wraps code at some 35 characters.
  const QString ops = opText();
  const QString width = ops.size() > 70 ? " width='560'" : "";
  return text + "<table" + width + "><tr><td><pre style='white-space:pre-wrap'>" + ops.toHtmlEscaped() +
         "</pre></td></tr></table>";
}

QString NodeItem::opText() const {
  constexpr size_t mostOps = 12;

  QStringList lines;
  const size_t listed = std::min(mostOps, shown.ops.size());
  for (size_t index = 0; index < listed; ++index) {
    const OpPair &pair = shown.ops[index];
    if (shown.group.empty() && pair.change == Change::Changed && pair.before && pair.after)
      lines << "− " + qs(pair.before->text) << "+ " + qs(pair.after->text);
    else
      lines << qs(
          (pair.after && (showing != Showing::Before || !pair.before) ? pair.after : pair.before)->text);
    if (!shown.group.empty())
      lines.last() = lines.last().section('\n', 0, 0);
  }
  if (std::cmp_greater(shown.opCount, listed))
    lines << QObject::tr("… and %1 more").arg(qs(withCommas(shown.opCount - static_cast<int64_t>(listed))));
  return lines.join('\n');
}

std::vector<NodeItem *> populate(QGraphicsScene &scene, const Graph &graph, Showing showing) {
  for (const Region &region : graph.regions)
    if (!isHiddenOn(showing, region.change))
      scene.addItem(new RegionItem(region));
  for (const Edge &edge : graph.edges)
    if (!isHiddenOn(showing, edge.change) && !edge.path.empty())
      scene.addItem(new EdgeItem(edge, showing));
  // A ghost with no neighbour on the after side would float in empty space.
  std::set<const Node *> anchored;
  for (const Edge &edge : graph.edges)
    for (const auto &[end, other] : {std::pair{edge.from, edge.to}, {edge.to, edge.from}})
      if (graph.nodes[end].removedTranspose && !graph.nodes[other].afterLabel.empty())
        anchored.insert(&graph.nodes[end]);
  std::vector<NodeItem *> nodes;
  for (const Node &node : graph.nodes) {
    const bool present = showing == Showing::Overlay || anchored.contains(&node) ||
                         !(showing == Showing::Before ? node.beforeLabel : node.afterLabel).empty();
    if (present)
      scene.addItem(nodes.emplace_back(new NodeItem(node, showing)));
  }
  return nodes;
}

} // namespace loupe::gui
