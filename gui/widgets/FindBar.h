// The bar under a pane that finds text in it.
#pragma once

#include <QToolBar>

#include <functional>

class QLineEdit;

namespace loupe::gui {

class ToneLabel;

class FindBar : public QToolBar {
public:
  /// `Here` also takes a match at the place of the last one, as the words grow.
  enum class From { Here, Next, Previous };
  /// Shows the match, going round at the ends. False if there is none.
  using Finder = std::function<bool(const QString &words, From from)>;

  /// `searched` gets the focus back when the bar closes.
  FindBar(const QString &name, QWidget *searched, Finder finder);

  /// The bar of the pane that holds the widget; null if that has none.
  static FindBar *around(QWidget *widget);

  /// With empty `words`, the last ones stay.
  void start(const QString &words = {});
  void again(From from);

private:
  void search(From from);

  Finder finder;
  QLineEdit *field;
  ToneLabel *result;
};

} // namespace loupe::gui
