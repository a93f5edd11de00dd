// Works the real window with mouse and keys.
#pragma once

#include "client/Files.h"
#include "gui/model/Strings.h"
#include "gui/widgets/GraphView.h"
#include "gui/widgets/MainWindow.h"
#include "gui/widgets/SourceEditor.h"

#include <QTest>
#include <QtWidgets>

namespace loupe::gui {

inline QByteArray contentsOf(const QString &path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

inline QByteArray example(const QString &name) {
  return contentsOf(qs(examplesFolder()) + "/" + name + ".mlir");
}

inline void require(bool condition, const char *what) {
  if (!condition)
    qFatal("%s", what);
}

/// Far longer than anything takes, so that a loaded machine fails no test.
template <typename Condition> bool eventually(Condition condition) {
  return QTest::qWaitFor(condition, 240'000);
}

struct Folder : QTemporaryDir {
  QString write(const QString &name, const QByteArray &bytes) const {
    require(!llvm::errorToBool(writeAtomically(filePath(name).toStdString(), {bytes.toStdString()})),
            "cannot write");
    return filePath(name);
  }
};

/// Handles the next dialogs that open, in order.
class Dialogs {
public:
  Dialogs() {
    QObject::connect(&poll, &QTimer::timeout, [this] {
      QWidget *dialog = QApplication::activeModalWidget();
      if (!dialog || dialog->property("answered").toBool())
        return;
      dialog->setProperty("answered", true);
      auto *box = qobject_cast<QMessageBox *>(dialog);
      if (box)
        messages.append(box->text());
      require(!replies.empty(),
              qPrintable("an unexpected dialog: " + (box ? box->text() : dialog->windowTitle())));
      // From a timer of its own, as the reply may open another dialog and this one does not fire inside
      // itself.
      QTimer::singleShot(0, dialog, [dialog, reply = replies.takeFirst()] { reply(dialog); });
    });
    poll.start(20);
  }

  void press(QMessageBox::StandardButton button) {
    replies.append([button](QWidget *box) {
      QTest::mouseClick(static_cast<QMessageBox *>(box)->button(button), Qt::LeftButton);
    });
  }

  void press(const QString &text) {
    replies.append([text](QWidget *box) {
      for (QAbstractButton *button : static_cast<QMessageBox *>(box)->buttons())
        if (button->text().remove('&') == text)
          return QTest::mouseClick(button, Qt::LeftButton);
      qFatal("no button is named %s", qPrintable(text));
    });
  }

  void pick(const QString &path) {
    replies.append([path](QWidget *dialog) {
      auto *field = dialog->findChild<QLineEdit *>("fileNameEdit");
      field->setText(path);
      QTest::keyClick(field, Qt::Key_Return);
    });
  }

  void type(const QString &text) {
    replies.append([text](QWidget *dialog) {
      auto *field = dialog->findChild<QLineEdit *>();
      field->setText(text);
      QTest::keyClick(field, Qt::Key_Return);
    });
  }

  bool allAnswered() const { return replies.empty() && !QApplication::activeModalWidget(); }

  QStringList messages;

private:
  QList<std::function<void(QWidget *)>> replies;
  QTimer poll;
};

struct User {
  explicit User(const Request &options = {}, const Settings &settings = {}) : window(options, settings) {
    if (settings.geometry.isEmpty())
      window.resize(1600, 1000);
    window.show();
    activate();
  }

  void activate() {

    // Not `qWaitForWindowActive`, which is content with a popup that has just closed.
    QApplication::processEvents();
    window.windowHandle()->requestActivate();
    require(eventually([&] { return QApplication::focusWindow() == window.windowHandle(); }),
            "the window is not active");
  }

  template <typename Widget> Widget *find(const QString &name) {
    auto *widget = dynamic_cast<Widget *>(window.findChild<QWidget *>(name));
    require(widget != nullptr, qPrintable("no widget is named " + name));
    return widget;
  }

  /// Apply asks first, unless the check has found the same results.
  void applyUnchecked() {
    dialogs.press("Apply Anyway");
    click("apply");
    require(dialogs.allAnswered(), "Apply did not ask");
  }

  PreviewSession &session() { return window.session(); }
  SourceEditor *editor() { return find<SourceEditor>("editor"); }
  QString label(const QString &name) {
    return find<QLabel>(name)->isVisible() ? find<QLabel>(name)->text() : "";
  }
  QByteArray bytes() { return QByteArray::fromStdString(window.document().bytes().get()); }

  /// Until the busy state has gone.
  void wait() {
    require(eventually([&] { return session().activity().isEmpty(); }), "the window stays busy");
    QApplication::processEvents();
  }

  void press(const QString &shortcut) {
    activate();
    QTest::keySequence(QApplication::focusWidget() ? QApplication::focusWidget() : &window,
                       QKeySequence(shortcut));
  }

  void open(const QString &path) {
    dialogs.pick(path);
    press("Ctrl+O");
    wait();
  }

  void trigger(const QString &text) {
    for (QAction *action : window.findChildren<QAction *>())
      if (action->iconText().contains(text))
        return action->trigger();
    qFatal("no command is named %s", qPrintable(text));
  }

  void click(const QString &button) { QTest::mouseClick(find<QAbstractButton>(button), Qt::LeftButton); }

  void clickRow(const QString &name, int row) {
    auto *view = find<QAbstractItemView>(name);
    view->scrollTo(view->model()->index(row, 0));
    QTest::mouseClick(view->viewport(), Qt::LeftButton, {},
                      view->visualRect(view->model()->index(row, 0)).topLeft() + QPoint(30, 5));
  }

  /// The first row that has `text` in the first column; -1 if none has.
  int rowWith(const QString &name, const QString &text, int role = Qt::DisplayRole) {
    const QAbstractItemModel *model = find<QAbstractItemView>(name)->model();
    const QModelIndexList rows = model->match(model->index(0, 0), role, text, 1, Qt::MatchContains);
    return rows.isEmpty() ? -1 : rows.first().row();
  }

  QString cell(const QString &name, int row, int column) {
    return find<QAbstractItemView>(name)->model()->index(row, column).data().toString();
  }

  void choose(const QString &name, const QString &text) {
    auto *combo = find<QComboBox>(name);
    require(combo->findText(text) >= 0, qPrintable("no choice is named " + text));
    QTest::keyClick(combo, Qt::Key_Space);
    combo->view()->setCurrentIndex(combo->model()->index(combo->findText(text), 0));
    QTest::keyClick(combo->view(), Qt::Key_Return);
  }

  void enter(const QString &name, const QString &text) {
    auto *field = find<QLineEdit>(name);
    field->selectAll();
    QTest::keyClicks(field, text);
    QTest::keyClick(field, Qt::Key_Return);
  }

  void typeAt(int line, const QString &text) {
    editor()->goTo(line, 1);
    QTest::keyClicks(editor(), text);
  }

  template <typename Filter> std::vector<NodeItem *> nodes(const QString &view, Filter wanted) {
    std::vector<NodeItem *> found;
    std::ranges::copy_if(find<GraphView>(view)->nodes(), std::back_inserter(found), wanted);
    return found;
  }

  /// Pans to the node, and gives its middle in the viewport.
  QPoint reach(const QString &name, const NodeItem *item) {
    auto *view = find<GraphView>(name);
    view->lookAt(rectOf(item->node().box).center(), 1);
    return view->mapFromScene(rectOf(item->node().box).center());
  }

  void clickNode(const QString &view, const NodeItem *item) {
    QTest::mouseClick(find<GraphView>(view)->viewport(), Qt::LeftButton, {}, reach(view, item));
  }

  Dialogs dialogs;
  MainWindow window;
};

} // namespace loupe::gui
