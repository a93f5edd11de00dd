#include "gui/widgets/GraphItems.h"

#include "gui/model/Strings.h"
#include "gui/widgets/Theme.h"
#include "support/text/Numbers.h"

#include <QGraphicsScene>
#include <QPainter>

namespace loupe::gui {
namespace {

/// Below this zoom, text and rounded corners are too small to see, and only cost time.
constexpr double leastZoomForText = 0.25;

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

QPen penOf(const viz::Paint &paint, double zoom) {
  if (!paint.stroke)
    return Qt::NoPen;
  QPen pen(colourOf(*paint.stroke), paint.strokeWidth, Qt::SolidLine, Qt::FlatCap);
  // Qt measures dashes in pen widths.
  if (paint.dash > 0)
    pen.setDashPattern({paint.dash / paint.strokeWidth, viz::dashGap / paint.strokeWidth});
  // Qt draws lines of at most one pixel many times faster than wider ones.
  if (paint.strokeWidth * zoom < 1.3)
    pen.setWidth(0);
  return pen;
}

QPolygonF pointsOf(const viz::Shape &shape) {
  QPolygonF points;
  for (const Point &point : shape.points)
    points.append({point.x, point.y});
  return points;
}

/// An edge or a region.
class ShapesItem : public QGraphicsItem {
public:
  ShapesItem(viz::Shapes drawn, Point origin, double depth) : shapes(std::move(drawn)), origin(origin) {
    for (const viz::Shape &shape : shapes)
      bounds |= shape.points.empty() ? rectOf(shape.box) : pointsOf(shape).boundingRect();
    bounds = bounds.translated(origin.x, origin.y).adjusted(-2, -2, 2, 2);
    setZValue(-depth);
  }

  QRectF boundingRect() const override { return bounds; }
  void paint(QPainter *painter, const QStyleOptionGraphicsItem *, QWidget *) override {
    paintShapes(*painter, shapes, origin);
  }

private:
  viz::Shapes shapes;
  Point origin;
  QRectF bounds;
};

} // namespace

void paintShapes(QPainter &painter, const viz::Shapes &shapes, Point origin) {
  const double zoom = painter.worldTransform().m11();
  const bool detailed = zoom >= leastZoomForText;
  painter.save();
  painter.translate(origin.x, origin.y);
  for (const viz::Shape &shape : shapes) {
    const viz::Paint &paint = shape.paint;
    painter.setOpacity(paint.opacity);
    painter.setPen(penOf(paint, zoom));
    painter.setBrush(paint.fill ? colourOf(*paint.fill, paint.fillOpacity) : QBrush());
    if (shape.kind == viz::Shape::Rect) {
      const double radius = detailed ? shape.radius : 0;
      painter.drawRoundedRect(rectOf(shape.box), radius, radius);
    } else if (shape.kind == viz::Shape::Polygon) {
      painter.drawConvexPolygon(pointsOf(shape));
    } else if (shape.kind == viz::Shape::Curve) {
      const QPolygonF points = pointsOf(shape);
      QPainterPath curve(points.first());
      for (qsizetype index = 1; index + 2 < points.size(); index += 3)
        curve.cubicTo(points[index], points[index + 1], points[index + 2]);
      painter.drawPath(curve);
    } else if (detailed) {
      const QString text = qs(shape.text);
      const QFont &font = graphFont(shape.bold);
      const double shift =
          shape.kind == viz::Shape::Text ? 0 : QFontMetricsF(font).horizontalAdvance(text) / 2;
      painter.setFont(font);
      painter.setPen(colourOf(*paint.fill));
      painter.drawText(QPointF(shape.box.x - shift, shape.box.y), text);
    }
  }
  painter.restore();
}

NodeItem::NodeItem(GraphSide side, const Node &node, const Graph &graph)
    : shownSide(side), shown(node), graph(graph), shapes(viz::drawNode(side, node, graph)) {}

void NodeItem::setFocused(bool isIn) {
  if (std::exchange(focused, isIn) != isIn)
    update();
}

void NodeItem::setBadge(view::Badge latest) {
  if (latest.text == cycles.text && latest.heat == cycles.heat)
    return;
  cycles = std::move(latest);
  shapes = viz::drawNode(shownSide, shown, graph, cycles);
  update();
}

QRectF NodeItem::boundingRect() const { return rectOf(shown.box).adjusted(-9, -9, 9, 9); }

void NodeItem::paint(QPainter *painter, const QStyleOptionGraphicsItem *, QWidget *) {
  if (focused) {
    painter->setPen(QPen(colourOf(viz::palette::accent), 3));
    painter->setBrush(colourOf(viz::palette::accentFill));
    painter->drawRoundedRect(rectOf(shown.box).adjusted(-5, -5, 5, 5), 10, 10);
  }
  paintShapes(*painter, shapes, viz::centreOf(shown.box));
}

QString NodeItem::tip() const {
  QString text = "<b>" + capitalized(qs(viz::styleOf(shown).name)) + "</b>";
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
          (pair.after && (shownSide != GraphSide::Before || !pair.before) ? pair.after : pair.before)->text);
    if (!shown.group.empty())
      lines.last() = lines.last().section('\n', 0, 0);
  }
  if (std::cmp_greater(shown.opCount, listed))
    lines << QObject::tr("… and %1 more").arg(qs(withCommas(shown.opCount - static_cast<int64_t>(listed))));
  return lines.join('\n');
}

std::vector<NodeItem *> populate(QGraphicsScene &scene, const Graph &graph, GraphSide side) {
  for (const Region &region : graph.regions)
    scene.addItem(new ShapesItem(viz::drawRegion(side, region), viz::centreOf(region.box), 3));
  // In an overlay, a new edge lies over the one that it replaced.
  for (const Edge &edge : graph.edges)
    scene.addItem(new ShapesItem(viz::drawEdge(side, edge), {}, edge.change == Change::Removed ? 2 : 1));
  std::vector<NodeItem *> nodes;
  for (const Node &node : graph.nodes)
    if (!viz::drawNode(side, node, graph).empty())
      scene.addItem(nodes.emplace_back(new NodeItem(side, node, graph)));
  return nodes;
}

} // namespace loupe::gui
