#include "gui/widgets/Syntax.h"

#include "gui/widgets/Theme.h"

#include <QRegularExpression>

namespace loupe::gui {

QList<QTextLayout::FormatRange> highlight(const QString &line, Language language) {
  static const QRegularExpression mlir(
      R"((//.*)|("(?:[^"\\]|\\.)*+"?)|(%[\w$.-]+(?:#\d+)?)|([@^#][\w$.-]+))"
      R"(|(![\w$.]+|\b(?:tensor|memref|vector|complex|tuple)\b(?!\.)(?:<[\w?*\[\]]+>)?|\b(?:index|[su]?i\d+|b?f\d+\w*)\b))"
      R"(|(\b[a-z_]\w*\.[\w$.]+|\b(?:return|module|call|ins|outs|iter_args|to|step|else|do|into|by|dense)\b))"
      R"(|(\b(?:0x[\da-fA-F]+|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?|true|false)\b))");
  // Vector instructions stand out from scalar ones, and vector registers from the rest.
  static const QRegularExpression assembly(
      R"((#.*)|("[^"]*")|(\bv\d+\b)|(^\S+:|\.L\w+)|(\b(?:e\d+|mf?\d|[tm][au])\b)|(^\s+v[\w.]+)|(-?\b\d+\b))");

  using namespace viz::palette;
  // These are in the order of the patterns' groups.
  static constexpr std::array groupColours{soft, literal, value, symbol, type, op, literal};
  QList<QTextLayout::FormatRange> ranges;
  for (const QRegularExpressionMatch &match :
       (language == Language::Mlir ? mlir : assembly).globalMatch(line)) {
    QTextCharFormat format;
    format.setForeground(colourOf(groupColours[match.lastCapturedIndex() - 1]));
    ranges.append(
        {static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedLength()), format});
  }
  return ranges;
}

} // namespace loupe::gui
