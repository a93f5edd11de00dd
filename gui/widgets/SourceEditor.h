// The text, with line numbers, colours, the diagnostics and a mark at each site.
#pragma once

#include "gui/model/PreviewSession.h"

#include <QPlainTextEdit>

namespace loupe::gui {

class SourceEditor : public QPlainTextEdit {
public:
  SourceEditor(EditedFile &source, PreviewSession &session);

  void goTo(int line, int column);
  /// The middle of a line's mark, in the gutter.
  QPoint markPosition(int line) const;

protected:
  bool eventFilter(QObject *watched, QEvent *event) override;
  bool viewportEvent(QEvent *event) override;
  void paintEvent(QPaintEvent *event) override;
  void resizeEvent(QResizeEvent *event) override;
  void changeEvent(QEvent *event) override;
  void keyPressEvent(QKeyEvent *event) override;
  QMimeData *createMimeDataFromSelection() const override;
  bool canInsertFromMimeData(const QMimeData *data) const override;
  void insertFromMimeData(const QMimeData *data) override;

private:
  struct Marks {
    const Site *site = nullptr;
    const Diagnostic *diagnostic = nullptr;
  };

  void adoptText(bool sameFile);
  void showListing();
  void showFocus(const QObject *origin);
  void underlineDiagnostics();
  void colourVisibleLines();
  void placeGutter();
  void paintGutter();
  view::Badge badgeAt(int line) const;
  Marks marksAt(QPoint point) const;
  QString tipFor(const Marks &lineMarks) const;
  template <typename Visit> void forVisibleBlocks(Visit visit);

  EditedFile &source;
  PreviewSession &session;
  QWidget *gutter;
  ReportPtr listing;
  std::map<int, Marks> marks;
  int cursorLine = 0;
  bool movingCursor = false;
};

} // namespace loupe::gui
