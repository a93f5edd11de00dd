// The sites of a text under the names of their functions, after its offers and the entries for the whole
// file.
#pragma once

#include "gui/model/Recipe.h"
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
    /// What its layer gains, once a preview or a profile has priced it.
    GainRole,
  };

  /// `sourceLineOf` leads from a line of the listing's text to the editor's.
  void show(ReportPtr listing, const Catalog *catalog, llvm::function_ref<int(int)> sourceLineOf);
  /// Keeps the gains of the report's sites until the next listing.
  void noteGains(const Report &report);
  const ReportPtr &listing() const { return shown; }

  /// With default options. Not for a heading.
  Recipe recipeAt(const QModelIndex &index) const;
  const Site *siteAt(const QModelIndex &index) const { return rows[index.row()].site; }
  QModelIndex indexOf(const Recipe &recipe) const;

  int rowCount(const QModelIndex &parent = {}) const override;
  QVariant data(const QModelIndex &index, int role) const override;
  Qt::ItemFlags flags(const QModelIndex &index) const override;

private:
  struct Row {
    QString title;
    bool heading = false;
    const Site *site = nullptr;
    /// For the whole file: the transform, or empty for all; and the sites that it takes.
    std::string transform;
    int64_t count = 0;
    QString gain;
    const SuggestedStep *offer = nullptr;
    /// Of the site or the offer, in the editor.
    int line = 0;
  };

  ReportPtr shown;
  std::vector<Row> rows;
};

} // namespace loupe::gui
