// What the user can do to a session. PreviewSessionJobs.cpp fetches the answers.
#include "gui/model/PreviewSession.h"

#include "gui/model/Strings.h"
#include "report/Stages.h"

namespace loupe::gui {

PreviewSession::PreviewSession(EditedFile &document, Request options)
    : document(document), common(std::move(options)) {
  typingPause.setSingleShot(true);
  typingPause.setInterval(250);
  connect(&typingPause, &QTimer::timeout, this, &PreviewSession::update);
  connect(&document, &EditedFile::replaced, this, &PreviewSession::onReplaced);
  connect(&document, &EditedFile::edited, this, &PreviewSession::onEdited);
  // The pause lets an editor finish saving.
  connect(&schedules, &QFileSystemWatcher::fileChanged, this, &PreviewSession::onEdited);
  previews.onProgress = extras.onProgress = [this] { emit changed(); };
  update();
}

void PreviewSession::onReplaced(bool sameFile) {
  if (!sameFile) {
    steps.assign(1, {});
    current = 0;
    otherName.clear();
    otherBytes = {};
    shown = {};
    emit fileReplaced();
  }
  appliedChains.clear();
  picksSite = !steps.front().choice;
  applied = false;
  typingPause.stop();
  forget(0, true);
  update();
}

void PreviewSession::onEdited() {
  if (std::exchange(applied, false))
    picksSite = true;
  if (!appliedChains.empty() && document.text()->availableUndoSteps() <= appliedChains.back().undoSteps) {
    steps = std::move(appliedChains.back().steps);
    current = appliedChains.back().current;
    appliedChains.pop_back();
    picksSite = false;
  }
  typingPause.start();
  forget(0, true);
  update();
}

void PreviewSession::watchSchedules() {
  QStringList wanted;
  for (const ChainStep &step : steps)
    for (const StepSpec &spec : step.choice ? step.choice->steps : std::vector<StepSpec>())
      if (spec.kind == StepKind::Schedule)
        wanted.append(qs(spec.name));
      else if (spec.kind == StepKind::RunLine && step.listing)
        for (const SuggestedStep &command : step.listing->offers)
          if (command.step == spec)
            std::ranges::transform(command.scripts, std::back_inserter(wanted),
                                   [](const auto &it) { return qs(it); });
  for (const QString &path : schedules.files())
    if (wanted.removeAll(path) == 0)
      schedules.removePath(path);
  // A file that was replaced has left the list.
  if (!wanted.isEmpty())
    schedules.addPaths(wanted);
}

void PreviewSession::stopWorkers() {
  quick.cancel();
  previews.cancel();
  if (described)
    extras.cancel();
  cancelled = false;
  checkWanted = false;
  boardWanted.reset();
}

void PreviewSession::forget(size_t firstStep, bool withListing) {
  stopWorkers();
  for (size_t index = firstStep; index < steps.size(); ++index) {
    ChainStep &step = steps[index];
    ChainStep fresh{.choice = step.choice, .command = step.command, .openGroups = step.openGroups};
    if (index == firstStep && !withListing) {
      fresh.input = step.input;
      fresh.listing = step.listing;
    }
    step = std::move(fresh);
  }
  whole = {};
  setFocus({}, this);
}

void PreviewSession::setCpu(const std::string &cpu) {
  if (std::exchange(common.cpu, cpu) != cpu)
    refresh();
}

void PreviewSession::allow(bool Request::*option, bool allowed) {
  if (std::exchange(common.*option, allowed) != allowed)
    refresh();
}

void PreviewSession::setTool(const std::string &tool) {
  if (std::exchange(common.tool, tool) == tool)
    return;
  picksSite = !steps.front().choice && otherName.isEmpty();
  refresh();
}

void PreviewSession::setTimings(std::shared_ptr<const Timings> timings) {
  common.timings = std::move(timings);
  refresh();
  emit measured();
}

void PreviewSession::setArguments(const PinnedArguments &arguments) {
  if (std::exchange(common.arguments, arguments) != arguments)
    refresh();
}

void PreviewSession::refresh() {
  if (!catalog())
    described = nullptr;
  forget(0, true);
  update();
}

void PreviewSession::cancel() {
  stopWorkers();
  extras.cancel();
  typingPause.stop();
  cancelled = true;
  if (ReportPtr &report = active().results.report; report && !report->pending.empty()) {
    Report closed = *report;
    for (const Stage stage : std::exchange(closed.pending, {}))
      explainMissing(closed, stage, "cancelled; F5 runs it again");
    report = std::make_shared<ViewedReport>(std::move(closed));
  }
  update();
}

void PreviewSession::choose(const StepChoice &choice) {
  if (!showsWhole() && steps[current].choice == choice && state.state == Status::Fresh && !cancelled)
    return;
  current = std::min(current, steps.size() - 1);
  otherName.clear();
  otherBytes = {};
  steps[current].choice = choice;
  steps[current].command.reset();
  steps[current].openGroups.clear();
  picksSite = false;
  applied = false;
  forget(current, false);
  update();
}

void PreviewSession::addStep() {
  if (!canAddStep())
    return;
  steps.emplace_back();
  whole = {};
  goToStep(steps.size() - 1);
}

void PreviewSession::removeStep() {
  if (showsWhole())
    return;
  const size_t removed = current;
  steps.erase(steps.begin() + static_cast<ptrdiff_t>(removed));
  if (steps.empty())
    steps.emplace_back();
  current = std::min(current, steps.size() - 1);
  forget(removed, true);
  update();
}

void PreviewSession::goToStep(size_t step) {
  const size_t last = steps.size() > 1 ? steps.size() : 0;
  if (step > last || !otherName.isEmpty())
    return;
  stopWorkers();
  current = step;
  setFocus({}, this);
  update();
}

void PreviewSession::compareWith(const QString &name, const Bytes &bytes) {
  steps.assign(1, {});
  current = steps.size();
  otherName = name;
  otherBytes = bytes;
  picksSite = false;
  applied = false;
  forget(0, true);
  update();
}

QString PreviewSession::textLoss() const {
  for (const ChainStep &step : llvm::ArrayRef(steps).take_front(current + 1))
    if (const ReportPtr &report = step.results.report; report && report->textLoss)
      return qs(*report->textLoss);
    else if (step.choice &&
             llvm::is_contained(llvm::map_range(step.choice->steps, std::mem_fn(&StepSpec::kind)),
                                StepKind::RunLine))
      return view::lossOfRunLine;
  return {};
}

QString PreviewSession::cautionBeforeApply() const {
  if (const std::string caution = view::cautionBeforeApply(shown.merged()); !caution.empty() || showsWhole())
    return qs(caution);
  // The verdict on show is of the last step alone.
  for (const auto &[index, step] : llvm::enumerate(llvm::ArrayRef(steps).take_front(current)))
    if (const std::string caution =
            step.results.report ? view::cautionBeforeApply(Preview{step.results}.merged()) : "";
        !caution.empty())
      return tr("Step %1: %2").arg(index + 1).arg(qs(caution));
  return {};
}

void PreviewSession::apply() {
  if (!canApply())
    return;
  std::vector<std::vector<Edit>> rounds;
  for (size_t index = 0; index <= current && index < steps.size(); ++index)
    if (const ReportPtr &report = steps[index].results.report)
      rounds.push_back(report->edits);
  AppliedChain chain{document.text()->availableUndoSteps(), {}, current};
  for (const ChainStep &step : steps)
    chain.steps.push_back({.choice = step.choice});
  document.apply(rounds);
  appliedChains.push_back(std::move(chain));
  steps.assign(1, {});
  current = 0;
  picksSite = false;
  applied = true;
  typingPause.stop();
  update();
}

void PreviewSession::showFunction(size_t index) {
  if (std::exchange(shown.functionIndex, index) == index)
    return;
  setFocus({}, this);
  emit changed();
}

void PreviewSession::showComparison(size_t index) {
  if (std::exchange(shown.comparisonIndex, index) != index)
    emit changed();
}

void PreviewSession::toggleGroup(const std::string &group) {
  if (state.state != Status::Fresh)
    return;
  ChainStep &step = active();
  if (std::erase(step.openGroups, group) == 0)
    step.openGroups.push_back(group);
  step.groupsDrawn = false;
  cancelled = false;
  quick.cancel();
  update();
}

void PreviewSession::runCheck() {
  if (state.state != Status::Fresh || checkWanted || showsProfile())
    return;
  // The check waits for a measurement, which would otherwise start again.
  if (!boardWanted)
    extras.cancel();
  active().results.checked = nullptr;
  checkWanted = true;
  cancelled = false;
  update();
}

void PreviewSession::measure(const Board &board) {
  if (state.state != Status::Fresh || boardWanted)
    return;
  boardWanted = board;
  active().results.measureError.clear();
  cancelled = false;
  update();
}

void PreviewSession::setVariantsWanted(bool wanted) {
  if (std::exchange(variantsWanted, wanted) != wanted)
    update();
}

bool PreviewSession::hasVariants() const {
  if (showsWhole() || !steps[current].choice || !steps[current].choice->onlyTransform() || !catalog())
    return false;
  const std::string &name = steps[current].choice->onlyTransform()->name;
  return name == bestStep || std::ranges::any_of(catalog()->transforms, [&](const TransformInfo &transform) {
           return transform.name == name && !transform.variants.empty();
         });
}

void PreviewSession::setFocus(Focus focus, const QObject *origin) {
  selection = std::move(focus);
  emit focusChanged(origin);
}

void PreviewSession::showDifference() {
  if (state.state != Status::Fresh || !shown.results.report)
    return;
  Preview each = shown;
  for (each.functionIndex = 0; each.functionIndex < shown.results.report->functions.size();
       ++each.functionIndex)
    if (const Check check = each.check(); check.verdict == Verdict::Different) {
      showFunction(each.functionIndex);
      const DifferingOp op = check.op.value_or(DifferingOp());
      if (!op.line && op.afterLine) {
        setFocus(shown.focusOnLine(afterSide, *op.afterLine), this);
      } else if (const std::optional<int> line = op.line ? op.line : check.line) {
        // A baseline's graph lacks the ops as they were written.
        showComparison(shown.function()->comparisons.size() - 1);
        setFocus(shown.focusOnLine(beforeSide, *line), this);
      }
      return;
    }
}

void PreviewSession::focusOnSource(int line, const QObject *origin) {
  if (state.state != Status::Fresh)
    return;
  if (const std::optional<size_t> index = shown.functionAtSource(line))
    showFunction(*index);
  setFocus(shown.focusOnSource(line), origin);
}

} // namespace loupe::gui
