#include "gui/widgets/FigurePanes.h"

#include "gui/model/PreviewSession.h"
#include "gui/model/Strings.h"
#include "gui/widgets/CycleChart.h"
#include "gui/widgets/Tables.h"
#include "gui/widgets/Theme.h"

#include <QtWidgets>

namespace loupe::gui {
namespace {

QString linesOf(const std::vector<std::string> &sentences, const QString &bullet = {}) {
  QStringList lines;
  for (const std::string &sentence : sentences)
    lines.append(bullet + qs(sentence));
  return lines.join('\n');
}

QLineEdit *makeArgumentsField(PreviewSession &session, ToneLabel *problem) {
  auto *field = new QLineEdit;
  field->setObjectName("arguments");
  field->setAccessibleName(QObject::tr("Pinned arguments"));
  field->setPlaceholderText(QObject::tr("Pin arguments, such as 0=100 1=1x8x64"));
  field->setToolTip(
      QObject::tr("A value for a scalar argument, or a shape for one with ? sizes, by its index"));
  QStringList given;
  for (const auto &[index, value] : session.options().arguments)
    given.append(QString::number(index) + "=" + qs(value.text));
  field->setText(given.join(' '));
  QObject::connect(field, &QLineEdit::editingFinished, &session, [=, &session] {
    PinnedArguments arguments;
    for (const QString &pin : field->text().split(' ', Qt::SkipEmptyParts))
      if (llvm::Error error = addPin(arguments, pin.toStdString()))
        return problem->say(asSentence(qs(llvm::toString(std::move(error)))), Tone::Bad);
    problem->say("");
    session.setArguments(arguments);
  });
  return field;
}

} // namespace

QWidget *makeCostPane(PreviewSession &session) {
  auto *chart = new CycleChart;
  chart->setObjectName("chart");
  auto *model = new TableModel;
  QTreeView *table = makeTable("costs", model);
  table->setSelectionMode(QAbstractItemView::NoSelection);
  table->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  auto *missing = new ToneLabel;
  missing->setObjectName("costError");
  auto *caveat = new ToneLabel;
  auto *assumptions = new ToneLabel;
  assumptions->setObjectName("assumptions");

  auto *badPin = new ToneLabel;
  badPin->say("");

  auto *content = new QWidget;
  auto *layout = new QVBoxLayout(content);
  layout->setContentsMargins(8, 6, 8, 6);
  layout->setSpacing(4);
  for (QWidget *part : std::initializer_list<QWidget *>{missing, chart, caveat, assumptions, table,
                                                        makeArgumentsField(session, badPin), badPin})
    layout->addWidget(part);
  layout->addStretch();
  auto *pane = new QScrollArea;
  pane->setFrameShape(QFrame::NoFrame);
  pane->setBackgroundRole(QPalette::Base);
  pane->setWidgetResizable(true);
  pane->setWidget(content);

  onNewFigures(session, pane, &Results::report, [=](const Preview &preview) {
    const view::FunctionView *function = preview.functionView();
    chart->showFunction(function);
    model->show(function ? &function->figures : nullptr);
    table->setVisible(function != nullptr);
    if (function)
      table->setFixedHeight(table->header()->sizeHint().height() +
                            model->rowCount() * table->sizeHintForRow(0));
    if (preview.awaits(Stage::Cost) && chart->isHidden())
      missing->say(QObject::tr("Cycles are not estimated yet."), Tone::Muted);
    else
      missing->say(
          function && !preview.awaits(Stage::Cost)
              ? (linesOf(function->missingCosts) + "\n" + linesOf(function->missingBaselines)).trimmed()
              : "",
          Tone::Unknown);
    caveat->say(chart->isHidden() ? "" : qs(view::estimateCaveat), Tone::Muted);
    assumptions->sayAll(function ? linesOf(function->assumptions, "• ") : "");
  });
  return pane;
}

QWidget *makeOpCountPane(PreviewSession &session) {
  auto *model = new TableModel;
  QTreeView *table = makeTable("opCounts", model);
  table->header()->setSortIndicator(-1, Qt::AscendingOrder);
  table->setSortingEnabled(true);
  onNewFigures(session, table, &Results::report, [=](const Preview &preview) {
    const int column = table->header()->sortIndicatorSection();
    const view::FunctionView *function = preview.functionView();
    model->show(function ? &function->ops : nullptr, function ? preview.comparison()->base : "");
    if (column < model->columnCount())
      table->sortByColumn(column, table->header()->sortIndicatorOrder());
  });
  return table;
}

QWidget *makeVariantsPane(PreviewSession &session) {
  auto *model = new TableModel;
  QTreeView *table = makeTable("variants", model);
  auto *note = new ToneLabel;
  note->setMargin(6);
  QWidget *pane = stacked({table, note}, table);

  onNewFigures(session, pane, &Results::variants, [=](const Preview &preview) {
    const view::FunctionView *function = preview.viewIn(preview.results.variants);
    model->show(function ? &function->variants : nullptr);
    // Where all rows are of one transform, its name would only take room.
    for (int row = 0; row < model->rowCount(); ++row) {
      const std::vector<VariantRow> &variants = function->report->variants;
      const auto isAlike = [&](const VariantRow &it) {
        return !it.step || it.step->name == variants[row].step->name;
      };
      if (variants[row].step && !variants[row].step->options.empty() && llvm::all_of(variants, isAlike))
        model->item(row)->setText(
            qs(view::placeOf(*function->report, variants[row]) + spell(variants[row].step->options)));
    }
    // Variants differ at the ends of their names, so the table scrolls instead of eliding them.
    table->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  });
  QObject::connect(&session, &PreviewSession::changed, pane, [=, &session] {
    const ReportPtr &answer = session.preview().results.variants;
    if (model->rowCount() > 0)
      note->say(QObject::tr("★ is the fastest; double-click a row to preview it. ") +
                    qs(view::estimateCaveat),
                Tone::Muted);
    else if (answer && answer->failure)
      note->say(asSentence(qs(answer->failure->message), qs(answer->file)), Tone::Bad);
    else if (session.preview().function() && session.hasVariants() && !answer)
      note->say(QObject::tr("Variants are not compared yet."), Tone::Muted);
    else
      note->say(QObject::tr("Choose a transform that has variants, to compare them on each core."),
                Tone::Muted);
  });
  QObject::connect(table, &QTreeView::activated, &session, [&session](const QModelIndex &index) {
    const FunctionReport *function = session.preview().functionIn(session.preview().results.variants);
    if (!function || !function->variants[index.row()].step || session.isStale() || !session.hasVariants())
      return;
    const VariantRow &variant = function->variants[index.row()];
    const ReportPtr listing = session.stepListing();
    const auto site = std::ranges::find_if(listing->sites, [&](const Site &it) {
      return it.line == variant.line && it.transform == variant.step->name;
    });
    StepChoice choice =
        site == listing->sites.end() ? *session.choiceOf(session.currentStep()) : choiceFor(*listing, *site);
    choice.steps = {*variant.step};
    session.choose(choice);
  });
  return pane;
}

} // namespace loupe::gui
