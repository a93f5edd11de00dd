// Converts a report's strings for Qt.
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

/// Capitalizes a message, unless it starts with a path or the file's name.
inline QString asSentence(const QString &message, const QString &fileName = {}) {
  const QString first = message.section(' ', 0, 0);
  const bool isName = first.contains('.') || first.contains('/') || first.contains(':') ||
                      (!fileName.isEmpty() && message.startsWith(fileName));
  return isName ? message : capitalized(message);
}

} // namespace loupe::gui
