#include "gui/widgets/Bars.h"

#include "gui/model/PreviewSession.h"
#include "gui/model/Strings.h"
#include "gui/widgets/Theme.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <QtWidgets>

namespace loupe::gui {
namespace {

QStringList stepTitles(const PreviewSession &session) {
  if (!session.comparedName().isEmpty())
    return {QObject::tr("Compared with %1").arg(session.comparedName())};
  QStringList titles;
  for (size_t step = 0; step < session.stepCount(); ++step) {
    QStringList parts;
    if (const std::optional<StepChoice> &choice = session.choiceOf(step); !choice) {
      parts << (session.status().state == Status::Applied ? QObject::tr("applied")
                                                          : QObject::tr("not chosen"));
    } else if (choice->profile) {
      parts << QObject::tr("profile");
    } else {
      for (const StepSpec &spec : choice->steps)
        parts << (spec.name == bestStep ? QObject::tr(bestTitle)
                                        : (spec.kind == StepKind::RunLine ? "RUN " : "") + qs(spell(spec)));
    }
    titles << QString::number(step + 1) + ". " +
                  (parts.isEmpty() ? QObject::tr(bestTitle) : parts.join(", "));
  }
  if (titles.size() > 1)
    titles << QObject::tr("All steps");
  return titles;
}

std::pair<QString, Tone> verdictOf(const PreviewSession &session) {
  const Status &status = session.status();
  switch (status.state) {
  case Status::Applied:
    return {QObject::tr("Applied to the text. Undo takes it back."), Tone::Neutral};
  case Status::TextHasErrors:
    return {QObject::tr("Stale, as the text has errors. %1").arg(status.message), Tone::Unknown};
  case Status::Failed:
    return {QObject::tr("%1. This is the last preview; F5 tries again.").arg(status.message), Tone::Bad};
  case Status::Cancelled:
    return {QObject::tr("Cancelled. This is the last preview; F5 runs again."), Tone::Unknown};
  case Status::Working:
    return {QObject::tr("Updating…"), Tone::Muted};
  default:
    break;
  }
  const Preview &preview = session.preview();
  if (const view::FunctionView &function = *preview.functionView(); function.report->profiled) {
    if (function.missingCosts.empty() || preview.awaits(Stage::Cost))
      return {QObject::tr("The text as it stands, with nothing rewritten."), Tone::Muted};
    return {qs(function.missingCosts.front()), Tone::Unknown};
  }
  if (session.isChecking())
    return {QObject::tr("Checking… %1").arg(qs(view::countOf(session.progress()))).trimmed(), Tone::Muted};
  if (preview.hasCheck()) {
    const Check check = preview.check();
    const view::Toned sentence = view::checkSentence(check);
    const QString sign = sentence.tone == Tone::Good    ? "✓ "
                         : sentence.tone == Tone::Bad   ? "✕ "
                         : sentence.tone == Tone::Mixed ? "⚠ "
                                                        : "";
    const QString input = check.input.empty() ? "" : QObject::tr("\nInput: %1").arg(qs(check.input));
    const QString command =
        check.command.empty() ? "" : QObject::tr("\nTo repeat it: %1").arg(qs(check.command));
    return {sign + qs(sentence.text) + input + command, sentence.tone};
  }
  if (const SideReport &after = preview.function()->after; !after.cost && !preview.awaits(Stage::Cost))
    return {QObject::tr("Not checked. No estimate: %1").arg(qs(after.costError)), Tone::Unknown};
  return {QObject::tr("Not checked. Check runs both sides and compares their results."), Tone::Muted};
}

} // namespace

QWidget *makeStepBar(PreviewSession &session) {
  auto *tabs = new QTabBar;
  tabs->setObjectName("steps");
  tabs->setAccessibleName(QObject::tr("Steps"));
  tabs->setDrawBase(false);
  tabs->setExpanding(false);
  tabs->setUsesScrollButtons(false);
  tabs->setElideMode(Qt::ElideRight);
  tabs->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
  QObject::connect(tabs, &QTabBar::currentChanged, &session,
                   [&session](int step) { session.goToStep(step); });
  QObject::connect(&session, &PreviewSession::changed, tabs, [tabs, &session] {
    const QSignalBlocker notTheUser(tabs);
    const QStringList titles = stepTitles(session);
    while (tabs->count() > titles.size())
      tabs->removeTab(tabs->count() - 1);
    for (int index = 0; index < titles.size(); ++index) {
      if (index == tabs->count())
        tabs->addTab({});
      if (tabs->tabToolTip(index) == plainTip(titles[index]))
        continue;
      tabs->setTabText(index,
                       tabs->fontMetrics().elidedText(titles[index], Qt::ElideRight, 230).replace('&', "&&"));
      tabs->setTabToolTip(index, plainTip(titles[index]));
    }
    tabs->setCurrentIndex(std::min(static_cast<int>(session.currentStep()), tabs->count() - 1));
  });
  return tabs;
}

QWidget *makeCoreChooser(PreviewSession &session) {
  auto *cores = new QComboBox;
  cores->setObjectName("core");
  cores->setAccessibleName(QObject::tr("Core"));
  cores->setToolTip(QObject::tr("The core that cycles are estimated for, and that transforms target"));
  cores->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  cores->addItem(qs(session.options().cpu));
  QObject::connect(cores, &QComboBox::textActivated, &session,
                   [&session](const QString &name) { session.setCpu(name.toStdString()); });
  QObject::connect(&session, &PreviewSession::catalogChanged, cores, [cores, &session] {
    if (!session.catalog())
      return;
    cores->clear();
    for (const bool featured : {true, false}) {
      for (const CoreInfo &core : session.catalog()->cores)
        if (core.featured == featured) {
          cores->addItem(qs(core.name));
          cores->setItemData(cores->count() - 1, QObject::tr("%1-bit vectors").arg(core.vectorBits),
                             Qt::ToolTipRole);
        }
      if (featured)
        cores->insertSeparator(cores->count());
    }
    cores->setCurrentIndex(cores->findText(qs(session.options().cpu)));
  });
  return cores;
}

QWidget *makeVerdictBar(PreviewSession &session) {
  auto *functions = new QComboBox;
  functions->setObjectName("function");
  functions->setToolTip(QObject::tr("The functions that changed, or that are profiled"));
  functions->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  functions->setMinimumContentsLength(16);
  QObject::connect(functions, &QComboBox::activated, &session,
                   [&session](int index) { session.showFunction(index); });
  auto *headlineLabel = new ToneLabel;
  headlineLabel->setObjectName("headline");
  headlineLabel->setToolTip(qs(view::estimateCaveat));
  QFont large = headlineLabel->font();
  large.setBold(true);
  large.setPointSizeF(large.pointSizeF() * 1.1);
  headlineLabel->setFont(large);
  auto *subtitle = new ToneLabel;
  subtitle->setObjectName("subtitle");
  auto *verdict = new ToneLabel;
  verdict->setObjectName("verdict");
  auto *notes = new ToneLabel;
  notes->setObjectName("accounts");
  auto *causes = new ToneLabel;
  causes->setObjectName("causes");
  auto *measurements = new ToneLabel;
  measurements->setObjectName("measurements");

  auto *bar = new QWidget;
  auto *layout = new QGridLayout(bar);
  layout->setContentsMargins(8, 5, 8, 2);
  layout->setVerticalSpacing(2);
  for (int row = 0; ToneLabel *label : {headlineLabel, subtitle, verdict, measurements, causes, notes})
    layout->addWidget(label, row++, 0);
  layout->addWidget(functions, 0, 1, 2, 1, Qt::AlignTop);
  layout->setColumnStretch(0, 1);

  QObject::connect(&session, &PreviewSession::changed, bar, [=, &session, listed = ReportPtr()]() mutable {
    const Preview &preview = session.preview();
    const FunctionReport *function = preview.function();
    bar->setVisible(function != nullptr);
    if (!function)
      return;
    const ReportPtr &report = preview.results.report;
    if (std::exchange(listed, report) != report) {
      QStringList names;
      for (const view::FunctionView &each : report->shown.functions)
        names << qs(each.name);
      functions->clear();
      functions->addItems(names);
    }
    functions->setCurrentIndex(static_cast<int>(preview.functionIndex));
    functions->setVisible(functions->count() > 1);
    const view::FunctionView &shown = *preview.functionView();
    const std::string site =
        view::onlySite(*report, [&](int line) { return session.sourceLineOf(line, session.currentStep()); });
    const Tone plain = session.isStale() ? Tone::Muted : Tone::Neutral;
    headlineLabel->say(qs(shown.headline.text), session.isStale() ? Tone::Muted : shown.headline.tone);
    subtitle->say(qs(shown.subtitle + (site.empty() || shown.subtitle.empty() ? "" : " · ") + site), plain);
    // A rewritten model's causes are in its table, layer by layer.
    causes->say(function->isModel && !function->profiled ? "" : qs(llvm::join(shown.causes, " ")), plain);
    if (const std::string &error = preview.results.measureError; !error.empty())
      measurements->say(qs(view::nothingMeasured(error)), Tone::Bad);
    else
      measurements->say(qs(llvm::join(report->chip && !function->board ? view::measurementFootnotes(*report)
                                                                       : shown.measurements,
                                      " ")),
                        plain);
    const view::Summary &summary = report->shown.summary;
    notes->say(qs(llvm::join(llvm::concat<const std::string>(shown.uses, summary.moduleChanges,
                                                             summary.idleSteps, summary.inventory),
                             " ")));
    auto [words, tone] = verdictOf(session);
    // The verdict on the function in view must not hide a worse one on another.
    for (const ReportPtr &checked : {preview.results.checked, report})
      for (const FunctionReport &other : checked && !session.isStale() ? llvm::ArrayRef(checked->functions)
                                                                       : llvm::ArrayRef<FunctionReport>())
        if (other.check.verdict == Verdict::Different && tone != Tone::Bad) {
          words =
              QObject::tr("✕ DIFFERENT results in %1. In this function: %2")
                  .arg(qs(view::nameOf(other.name, other.id)), qs(view::checkSentence(preview.check()).text));
          tone = Tone::Bad;
        }
    verdict->say(words, tone);
  });
  return bar;
}

QWidget *makeBusyBar(PreviewSession &session, QAction *cancel) {
  auto *activity = new QLabel;
  auto *progress = new QProgressBar;
  progress->setTextVisible(false);
  progress->setFixedSize(110, 12);
  auto *button = new QToolButton;
  button->setObjectName("cancel");
  button->setDefaultAction(cancel);
  button->setAutoRaise(true);

  auto *bar = new QWidget;
  bar->setObjectName("busy");
  auto *layout = new QHBoxLayout(bar);
  layout->setContentsMargins(6, 0, 0, 0);
  layout->addStretch();
  layout->addWidget(activity);
  layout->addWidget(progress);
  layout->addWidget(button);
  QSizePolicy policy = bar->sizePolicy();
  policy.setRetainSizeWhenHidden(true);
  bar->setSizePolicy(policy);
  QObject::connect(&session, &PreviewSession::changed, bar, [=, &session] {
    activity->setText(session.activity());
    progress->setRange(0, session.progress().total);
    progress->setValue(session.progress().done);
    bar->setVisible(!activity->text().isEmpty());
    cancel->setEnabled(!activity->text().isEmpty());
  });
  return bar;
}

} // namespace loupe::gui
