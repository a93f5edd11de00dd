#include "gui/widgets/FindBar.h"

#include "gui/widgets/Theme.h"

#include <QtWidgets>

namespace loupe::gui {

FindBar::FindBar(const QString &name, QWidget *searched, Finder finder)
    : finder(std::move(finder)), field(new QLineEdit), result(new ToneLabel) {
  field->setObjectName(name);
  field->setPlaceholderText(tr("Find"));
  result->setWordWrap(false);
  result->setMinimumWidth(0);
  result->setMargin(4);
  setIconSize({16, 16});
  addWidget(field);
  addWidget(result);
  addAction(actionIcon("up"), tr("Previous"), this, [this] { again(From::Previous); });
  addAction(actionIcon("down"), tr("Next"), this, [this] { again(From::Next); });
  QAction *close = addAction(actionIcon("close"), tr("Close"), this, [this, searched] {
    hide();
    searched->setFocus();
  });
  close->setShortcut(Qt::Key_Escape);
  close->setShortcutContext(Qt::WidgetWithChildrenShortcut);
  hide();
  connect(field, &QLineEdit::returnPressed, this, [this] {
    again(QApplication::keyboardModifiers().testFlag(Qt::ShiftModifier) ? From::Previous : From::Next);
  });
  connect(field, &QLineEdit::textEdited, this, [this] { search(From::Here); });
}

FindBar *FindBar::around(QWidget *widget) {
  while (widget && !qobject_cast<QDockWidget *>(widget))
    widget = widget->parentWidget();
  return widget ? dynamic_cast<FindBar *>(widget->findChild<QToolBar *>()) : nullptr;
}

void FindBar::start(const QString &words) {
  if (!words.isEmpty())
    field->setText(words);
  show();
  field->setFocus();
  field->selectAll();
}

void FindBar::again(From from) { field->text().isEmpty() ? start() : search(from); }

void FindBar::search(From from) {
  result->say(field->text().isEmpty() || finder(field->text(), from) ? "" : tr("Not found"), Tone::Bad);
}

} // namespace loupe::gui
