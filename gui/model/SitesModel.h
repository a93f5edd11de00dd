// The sites of a text under the names of their functions, after its suggested steps and the entries for the
// whole file.
#pragma once

#include "gui/model/StepChoice.h"
#include "gui/model/WorkerThread.h"

#include <QAbstractListModel>

namespace loupe::gui {

class SitesModel : public QAbstractListModel {
public:
  enum Role {
    /// The second line: the place and the op.
    DetailRole = Qt::UserRole,
    /// Why the transform does not apply with its default options; empty where it does.
    ReasonRole,
    HeadingRole,
    /// The speedup of the site's layer, once a preview or a profile has estimated it.
    GainRole,
    /// It is another transform for the op of the row above.
    AlternativeRole,
    /// In a model, the name of the op's layer. Only its first row has it.
    LayerRole,
  };

  /// `sourceLineOf` leads from a line of the listing's text to the editor's.
  void show(ReportPtr listing, const Catalog *catalog, llvm::function_ref<int(int)> sourceLineOf);
  /// Keeps the gains of the report's sites until the next listing. A profile has them all, so it also puts
  /// the best first.
  void noteGains(const Report &report);
  const ReportPtr &listing() const { return shown; }

  /// The choice has default options. `index` must not be a heading.
  StepChoice choiceAt(const QModelIndex &index) const;
  const Site *siteAt(const QModelIndex &index) const { return rows[index.row()].site; }
  QModelIndex indexOf(const StepChoice &choice) const;

  int rowCount(const QModelIndex &parent = {}) const override;
  QVariant data(const QModelIndex &index, int role) const override;
  Qt::ItemFlags flags(const QModelIndex &index) const override;

private:
  struct Row {
    QString title;
    bool heading = false;
    const Site *site = nullptr;
    /// A whole-file row has a transform (empty for all of them) and the number of sites that it applies to.
    std::string transform;
    int64_t count = 0;
    QString gain;
    const SuggestedStep *suggestion = nullptr;
    /// The line of the site or the suggested step in the editor.
    int line = 0;
    bool isAlternative = false;
  };

  /// Puts each op's best transform first, and each function's best op. `estimated` may have other cycles.
  void sortSites(llvm::function_ref<const Site &(const Site &)> estimated);

  ReportPtr shown;
  std::vector<Row> rows;
};

} // namespace loupe::gui
