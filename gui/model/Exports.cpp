#include "gui/model/Exports.h"

#include "client/Files.h"
#include "viz/page/Html.h"
#include "viz/page/Markdown.h"
#include "viz/writers/Writers.h"

#include <QBuffer>
#include <QPainter>
#include <QSvgRenderer>

namespace loupe::gui {
namespace {

/// At twice the size for dense screens, or as large as an image can sensibly be.
std::string rasterized(const std::string &svg) {
  constexpr double longestSide = 30'000;
  constexpr double mostPixels = 60e6;
  QSvgRenderer renderer(QByteArray::fromStdString(svg));
  const QSizeF size = renderer.viewBoxF().size();
  const double scale = std::min({2.0, longestSide / std::max(size.width(), size.height()),
                                 std::sqrt(mostPixels / (size.width() * size.height()))});
  QImage image((size * scale).toSize(), QImage::Format_RGB32);
  image.fill(Qt::white);
  QPainter painter(&image);
  renderer.render(&painter);
  painter.end();
  QBuffer png;
  image.save(&png, "PNG");
  return png.data().toStdString();
}

} // namespace

llvm::Error exportReport(const Report &report, const std::string &base, ExportFormat format,
                         const QString &path) {
  std::string bytes;
  if (format == ExportFormat::Html) {
    bytes = viz::writeHtml(report);
  } else if (format == ExportFormat::Markdown) {
    bytes = viz::writeMarkdown(report);
  } else {
    bytes = viz::writeSvg(report, base);
    if (format == ExportFormat::Png)
      bytes = rasterized(bytes);
  }
  if (bytes.empty())
    return llvm::createStringError("cannot draw " + path.toStdString());
  return writeAtomically(path.toStdString(), {bytes});
}

} // namespace loupe::gui
