#include "gui/widgets/Syntax.h"

#include "gui/widgets/Theme.h"

#include <QRegularExpression>

namespace loupe::gui {
namespace {

/// In the order of the patterns' groups.
enum class Token { Comment = 1, String, Value, Symbol, Type, Operation, Number };

QColor tokenColour(Token token) {
  switch (token) {
  case Token::Comment:
    return themed(0x6e7781, 0x8b949e);
  case Token::String:
    return themed(0x0a3069, 0xa5d6ff);
  case Token::Value:
    return themed(0x953800, 0xffa657);
  case Token::Symbol:
    return themed(0xa0246e, 0xff9bce);
  case Token::Type:
    return themed(0x0b6e75, 0x56d4dd);
  case Token::Operation:
    return themed(0x6639ba, 0xd2a8ff);
  case Token::Number:
    return themed(0x0550ae, 0x79c0ff);
  }
  return {};
}

} // namespace

QList<QTextLayout::FormatRange> highlight(const QString &line, Language language) {
  static const QRegularExpression mlir(
      R"((//.*)|("(?:[^"\\]|\\.)*+"?)|(%[\w$.-]+(?:#\d+)?)|([@^#][\w$.-]+))"
      R"(|(![\w$.]+|\b(?:tensor|memref|vector|complex|tuple)\b(?!\.)(?:<[\w?*\[\]]+>)?|\b(?:index|[su]?i\d+|b?f\d+\w*)\b))"
      R"(|(\b[a-z_]\w*\.[\w$.]+|\b(?:return|module|call|ins|outs|iter_args|to|step|else|do|into|by|dense)\b))"
      R"(|(\b(?:0x[\da-fA-F]+|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?|true|false)\b))");
  // Vector instructions stand out from scalar ones, and vector registers from the rest.
  static const QRegularExpression assembly(
      R"((#.*)|("[^"]*")|(\bv\d+\b)|(^\S+:|\.L\w+)|(\b(?:e\d+|mf?\d|[tm][au])\b)|(^\s+v[\w.]+)|(-?\b\d+\b))");

  QList<QTextLayout::FormatRange> ranges;
  for (const QRegularExpressionMatch &match :
       (language == Language::Mlir ? mlir : assembly).globalMatch(line)) {
    QTextCharFormat format;
    format.setForeground(tokenColour(static_cast<Token>(match.lastCapturedIndex())));
    ranges.append(
        {static_cast<int>(match.capturedStart()), static_cast<int>(match.capturedLength()), format});
  }
  return ranges;
}

} // namespace loupe::gui
