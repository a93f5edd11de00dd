// Chooses what the current step does: a site and its transform's options, or a pass pipeline.
#pragma once

#include "gui/model/PreviewSession.h"
#include "gui/model/SitesModel.h"

#include <QPushButton>
#include <QWidget>

class QFormLayout;
class QLineEdit;
class QListView;

namespace loupe::gui {

class SitesPane : public QWidget {
public:
  explicit SitesPane(PreviewSession &session);

  void focusPipeline();

private:
  void showSession();
  void showListing(const ReportPtr &listing);
  int sourceLineOf(int line) const;
  void chooseSite(const QModelIndex &index);
  void buildOptions(const TransformInfo *transform);
  void showOptions(const StepSpec &spec);
  void chooseOptions();

  PreviewSession &session;
  SitesModel model;
  ReportPtr gainsOf;
  QListView *list;
  QFormLayout *options;
  QLineEdit *pipeline;
  QPushButton *best;
  const TransformInfo *optionsOf = nullptr;
  std::vector<QWidget *> controls;
  std::optional<StepChoice> shownChoice;
  /// While the controls follow the session, their signals are not the user's.
  bool following = false;
};

} // namespace loupe::gui
