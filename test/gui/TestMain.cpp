// usage: loupe-gui-test SUITE [Qt Test's arguments]
#include "gui/widgets/MainWindow.h"
#include "test/gui/Suites.h"

#include <QTemporaryDir>
#include <QTest>

int main(int argc, char **argv) {
  const QTemporaryDir home;
  qputenv("XDG_CONFIG_HOME", home.path().toUtf8());
  qputenv("XDG_RUNTIME_DIR", home.path().toUtf8());
  qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  loupe::gui::setUpApplication();
  loupe::gui::applyTheme(loupe::gui::ThemeChoice::Light);

  QStringList arguments = QApplication::arguments();
  const QString name = arguments.size() > 1 ? arguments.takeAt(1) : "";
  for (const auto make :
       {makeDocumentTest, makeWindowTest, makeFilesTest, makeReviewTest, makeScreensTest, makeBoardTest})
    if (const auto suite = make(); suite->metaObject()->className() == name)
      return QTest::qExec(suite.get(), arguments);
  qCritical("name a suite: DocumentTest, WindowTest, FilesTest, ReviewTest, ScreensTest or BoardTest");
  return 2;
}
