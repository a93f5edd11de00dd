// A report's strings, for Qt.
#pragma once

#include <QString>

#include <string_view>

namespace loupe::gui {

inline QString qs(std::string_view text) { return QString::fromUtf8(QByteArrayView(text)); }

/// Tooltips guess whether they hold markup, so users' text goes through here.
inline QString plainTip(const QString &text) {
  return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

inline QString capitalized(const QString &text) { return text.left(1).toUpper() + text.mid(1); }

} // namespace loupe::gui
