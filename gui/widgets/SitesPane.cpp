#include "gui/widgets/SitesPane.h"

#include "gui/model/Strings.h"
#include "gui/widgets/Theme.h"

#include <QtWidgets>

namespace loupe::gui {
namespace {

/// A model's layer, a title, the place under it, and then the whole reason where the transform does not
/// apply.
class SiteDelegate : public QStyledItemDelegate {
public:
  explicit SiteDelegate(QListView *list) : QStyledItemDelegate(list), list(list) {}

  QSize sizeHint(const QStyleOptionViewItem &option, const QModelIndex &index) const override {
    const int line = option.fontMetrics.height();
    if (index.data(SitesModel::HeadingRole).toBool())
      return {0, line + 2 * padding};
    const QString reason = index.data(SitesModel::ReasonRole).toString();
    const QRect room(0, 0, list->viewport()->width() - indentOf(index) - padding, 0);
    const int wrapped =
        reason.isEmpty() ? 0 : option.fontMetrics.boundingRect(room, Qt::TextWordWrap, reason).height();
    const int lines = index.data(SitesModel::LayerRole).toString().isEmpty() ? 2 : 3;
    return {0, lines * line + wrapped + 2 * padding};
  }

  void paint(QPainter *painter, const QStyleOptionViewItem &option, const QModelIndex &index) const override {
    const bool heading = index.data(SitesModel::HeadingRole).toBool();
    const QString reason = index.data(SitesModel::ReasonRole).toString();
    painter->save();
    if (option.state.testFlag(QStyle::State_Selected)) {
      painter->fillRect(option.rect, colourOf(viz::palette::accentFill));
      painter->fillRect(QRect(option.rect.topLeft(), QSize(3, option.rect.height())),
                        colourOf(viz::palette::accent));
    } else if (heading) {
      painter->fillRect(option.rect, QApplication::palette().alternateBase());
    }
    QRect room = option.rect.adjusted(heading ? 2 * padding : indentOf(index), padding, -padding, 0);
    auto drawLine = [&](const QString &text, Tone tone, bool bold) {
      QFont font = option.font;
      font.setBold(bold);
      painter->setFont(font);
      painter->setPen(colourOf(tone));
      painter->drawText(room, Qt::TextSingleLine,
                        QFontMetrics(font).elidedText(text, Qt::ElideRight, room.width()));
      room.setTop(room.top() + option.fontMetrics.height());
    };
    if (const QString layer = index.data(SitesModel::LayerRole).toString(); !layer.isEmpty())
      drawLine(layer, Tone::Neutral, true);
    drawLine(index.data().toString(), reason.isEmpty() ? Tone::Neutral : Tone::Muted, heading);
    if (!heading) {
      const QString gain = index.data(SitesModel::GainRole).toString();
      drawLine((gain.isEmpty() ? "" : gain + " · ") + index.data(SitesModel::DetailRole).toString(),
               Tone::Muted, false);
      painter->setPen(colourOf(Tone::Unknown));
      painter->drawText(room, Qt::TextWordWrap, reason);
    }
    painter->restore();
  }

private:
  static int indentOf(const QModelIndex &index) {
    return index.data(SitesModel::AlternativeRole).toBool() ? 32 : 16;
  }

  static constexpr int padding = 4;
  QListView *list;
};

QString valueOfControl(QWidget *control) {
  if (auto *box = qobject_cast<QCheckBox *>(control))
    return box->isChecked() ? "true" : "false";
  if (auto *combo = qobject_cast<QComboBox *>(control))
    return combo->currentText();
  return QString::number(static_cast<QSpinBox *>(control)->value());
}

void setControl(QWidget *control, const QString &value) {
  if (auto *box = qobject_cast<QCheckBox *>(control))
    box->setChecked(value == "true");
  else if (auto *combo = qobject_cast<QComboBox *>(control))
    combo->setCurrentText(value);
  else
    static_cast<QSpinBox *>(control)->setValue(value.toInt());
}

} // namespace

SitesPane::SitesPane(PreviewSession &session)
    : session(session), list(new QListView), options(new QFormLayout), pipeline(new QLineEdit),
      best(new QPushButton(tr("Apply the Best Here"))) {
  list->setObjectName("sites");
  list->setAccessibleName(tr("Sites"));
  list->setModel(&model);
  list->setItemDelegate(new SiteDelegate(list));
  list->setFrameShape(QFrame::NoFrame);
  list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  list->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
  list->setResizeMode(QListView::Adjust);
  list->setWordWrap(true);
  list->setLayoutMode(QListView::Batched);
  connect(list->selectionModel(), &QItemSelectionModel::selectionChanged, this,
          [this](const QItemSelection &chosen) {
            if (!following && !chosen.isEmpty())
              chooseSite(chosen.indexes().first());
          });

  pipeline->setObjectName("pipeline");
  pipeline->setAccessibleName(tr("Pass pipeline"));
  pipeline->setPlaceholderText(tr("Pass pipeline, such as cse"));
  pipeline->setToolTip(
      tr("Any pipeline or pass flags that mlir-opt takes. Enter previews it on the whole file."));
  connect(pipeline, &QLineEdit::returnPressed, this, [this] {
    if (const QString text = pipeline->text().trimmed(); !text.isEmpty())
      this->session.choose({{passesStep(text.toStdString())}});
  });

  auto *below = new QVBoxLayout(new QWidget);
  below->setContentsMargins(6, 6, 6, 6);
  below->setSpacing(6);
  options->setVerticalSpacing(3);
  below->addLayout(options);
  below->addWidget(pipeline);
  best->setObjectName("applyBest");
  best->setToolTip(tr("Estimates each transform and variant at this site, and previews the fastest."));
  connect(best, &QPushButton::clicked, this, [this] {
    if (shownChoice)
      this->session.choose({{{.name = std::string(bestStep)}}, shownChoice->site});
  });
  best->hide();
  below->addWidget(best);
  auto *profile = new QPushButton(tr("Profile as Written"));
  profile->setObjectName("showProfile");
  connect(profile, &QPushButton::clicked, this, [this] { this->session.choose({.profile = true}); });
  below->addWidget(profile);
  stacked({list, below->parentWidget()}, list, this);

  connect(&session, &PreviewSession::changed, this, &SitesPane::showSession);
  connect(&session, &PreviewSession::catalogChanged, this, [this] {
    showListing(model.listing());
    shownChoice.reset();
  });
  connect(&session, &PreviewSession::fileReplaced, this, [this] {
    showListing(nullptr);
    list->verticalScrollBar()->setValue(0);
  });
}

void SitesPane::showListing(const ReportPtr &listing) {
  model.show(listing, session.catalog(), [this](int line) { return sourceLineOf(line); });
}

int SitesPane::sourceLineOf(int line) const {
  return session.sourceLineOf(line, std::min(session.currentStep(), session.stepCount() - 1));
}

void SitesPane::focusPipeline() {
  pipeline->setFocus();
  pipeline->selectAll();
}

void SitesPane::showSession() {
  const QScopedValueRollback guard(following, true);
  const ReportPtr listing = session.stepListing();
  // Like the graph, the sites outlast an error that hides them all.
  const bool hiddenByError = listing && listing->sites.empty() && session.isStale() &&
                             session.status().state == Status::TextHasErrors;
  const bool relisted = listing && listing != model.listing() && !hiddenByError;
  if (relisted)
    showListing(listing);
  if (const ReportPtr &report = session.preview().results.report; session.status().state == Status::Fresh &&
                                                                  !session.showsWhole() &&
                                                                  std::exchange(gainsOf, report) != report)
    model.noteGains(*report);
  const std::optional<StepChoice> choice =
      session.showsWhole() ? std::nullopt : session.choiceOf(session.currentStep());
  if (!relisted && choice == shownChoice)
    return;
  if (choice != shownChoice)
    pipeline->setText(choice && !choice->steps.empty() && choice->steps.back().kind == StepKind::Passes
                          ? qs(choice->steps.back().name)
                          : "");
  shownChoice = choice;

  if (const QModelIndex index = choice ? model.indexOf(*choice) : QModelIndex(); index.isValid())
    list->setCurrentIndex(index);
  else
    list->selectionModel()->clear();

  const TransformInfo *transform = nullptr;
  if (choice && choice->onlyTransform() && session.catalog())
    for (const TransformInfo &each : session.catalog()->transforms)
      if (each.name == choice->onlyTransform()->name)
        transform = &each;
  best->setVisible(transform && transform->isOptimization && choice->site);
  if (transform != optionsOf)
    buildOptions(transform);
  if (transform)
    showOptions(*choice->onlyTransform());
}

void SitesPane::chooseSite(const QModelIndex &index) {
  StepChoice choice = model.choiceAt(index);
  // Options carry over to the next site of the same transform.
  if (optionsOf && choice.onlyTransform() && choice.onlyTransform()->name == optionsOf->name)
    choice.steps = shownChoice->steps;
  const Site *site = model.siteAt(index);
  const LineSpan lines =
      site ? LineSpan{sourceLineOf(site->range.line), sourceLineOf(site->range.endLine)} : LineSpan{};
  session.choose(choice);
  session.setFocus({.source = LineSet({lines})}, this);
}

void SitesPane::buildOptions(const TransformInfo *transform) {
  optionsOf = transform;
  controls.clear();
  while (options->rowCount() > 0)
    options->removeRow(0);
  if (!transform)
    return;
  for (const OptionInfo &option : transform->options) {
    QWidget *control = nullptr;
    if (option.choices.empty()) {
      auto *number = new QSpinBox;
      number->setMaximum(1 << 20);
      number->setKeyboardTracking(false);
      connect(number, &QSpinBox::valueChanged, this, &SitesPane::chooseOptions);
      control = number;
    } else if (option.choices.size() == 2 && std::ranges::count(option.choices, "true") == 1) {
      auto *box = new QCheckBox;
      connect(box, &QCheckBox::toggled, this, &SitesPane::chooseOptions);
      control = box;
    } else {
      auto *combo = new QComboBox;
      for (const std::string &choice : option.choices)
        combo->addItem(qs(choice));
      connect(combo, &QComboBox::currentIndexChanged, this, &SitesPane::chooseOptions);
      control = combo;
    }
    control->setObjectName("option-" + qs(option.name));
    control->setToolTip(plainTip(qs(option.description)));
    options->addRow(qs(option.name), control);
    controls.push_back(control);
  }
}

void SitesPane::showOptions(const StepSpec &spec) {
  QHash<QString, QString> given;
  for (const auto &[key, value] : spec.options)
    given.insert(qs(key), qs(value));
  for (size_t index = 0; index < controls.size(); ++index) {
    const OptionInfo &option = optionsOf->options[index];
    setControl(controls[index], given.value(qs(option.name), qs(option.defaultValue)));
  }
}

void SitesPane::chooseOptions() {
  if (following)
    return;
  StepSpec spec{.name = optionsOf->name};
  for (size_t index = 0; index < controls.size(); ++index) {
    const OptionInfo &option = optionsOf->options[index];
    if (const QString value = valueOfControl(controls[index]); value != qs(option.defaultValue))
      spec.options.push_back({option.name, value.toStdString()});
  }
  StepChoice choice = *shownChoice;
  choice.steps = {spec};
  session.choose(choice);
}

} // namespace loupe::gui
