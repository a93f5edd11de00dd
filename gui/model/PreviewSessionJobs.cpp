// Finds the first answer that a session lacks, and asks for it.
#include "gui/model/PreviewSession.h"

#include "gui/model/Strings.h"

#include <QFileInfo>
#include <llvm/ADT/StringExtras.h>

namespace loupe::gui {
namespace {

/// Why a report has nothing to show, if something is wrong.
std::optional<Status> troubleIn(const Report &report) {
  if (report.failure && report.failure->kind != FailureKind::Input)
    return Status{Status::Failed, asSentence(qs(report.failure->message), qs(report.file)),
                  report.failure->kind == FailureKind::Usage};
  if (const Diagnostic *error = report.firstError()) {
    const QString place =
        error->range.line > 0 ? QString(":%1:%2").arg(error->range.line).arg(error->range.column) : "";
    return Status{Status::TextHasErrors, qs(error->file) + place + ": " + qs(error->message)};
  }
  if (report.failure)
    return Status{Status::TextHasErrors, qs(report.failure->message)};
  return std::nullopt;
}

QString whyUnchanged(const ViewedReport &report, llvm::function_ref<int(int)> sourceLineOf) {
  if (const view::Summary &summary = report.shown.summary; !summary.untouched)
    return qs(summary.sentence + "\n" +
              llvm::join(llvm::concat<const std::string>(summary.moduleChanges, summary.inventory), "\n"));
  if (!report.otherFile.empty())
    return PreviewSession::tr("No function differs.");
  for (const Site &site : report.sites)
    if (!site.applies)
      return PreviewSession::tr("Line %1 is left as it is: %2")
          .arg(sourceLineOf(site.line))
          .arg(qs(view::reasonOf(site, report.cpu)));
  return PreviewSession::tr("This changes nothing.");
}

} // namespace

void PreviewSession::update() {
  if (!described && !extras.isBusy() && !cancelled)
    describe();
  watchSchedules();
  state = advance();
  if (state.state == Status::Working && cancelled)
    state = {Status::Cancelled, tr("Cancelled.")};
  if (state.state == Status::Fresh) {
    present();
    advanceExtras();
  } else if (state.state == Status::Empty) {
    shown = {};
  }
  emit changed();
}

Status PreviewSession::advance() {
  if (typingPause.isActive())
    return {Status::Working};
  for (size_t index = 0; index < steps.size(); ++index) {
    Status status = advanceStep(index);
    // A step that does nothing does not hold up those that follow.
    if (index == current || (status.state != Status::Fresh && status.state != Status::Empty))
      return status;
  }
  return advanceResults(steps.size());
}

Status PreviewSession::advanceStep(size_t index) {
  ChainStep &step = steps[index];
  if (!step.input.valid())
    step.input = index == 0 ? document.bytes() : outputOf(index - 1);
  if (!step.listing || document.form() == EditedFile::Form::Binary) {
    if (step.listing && step.listing->failure)
      return *troubleIn(*step.listing);
    if (!step.listing && !quick.isBusy() && !cancelled)
      list(index);
    return {applied ? Status::Applied : Status::Working};
  }
  const std::optional<Status> trouble = troubleIn(*step.listing);
  if (step.listing->failure)
    return *trouble;
  if (picksSite && index == 0)
    pickFirstSite();

  if (!step.choice) {
    if (applied)
      return {Status::Applied};
    if (trouble && otherName.isEmpty())
      return *trouble;
    if (std::ranges::any_of(step.listing->offers, [](const SuggestedStep &it) { return !it.reason; }))
      return {Status::Empty, tr("Choose a step from the list to preview it.")};
    if (std::ranges::any_of(step.listing->sites, &Site::applies))
      return {Status::Empty, tr("Choose a site to preview its transform.")};
    return {Status::Empty, tr("No transform applies here. You can still profile the file, run a pass "
                              "pipeline, or compare two files.")};
  }
  if (step.choice->site && !step.results.report) {
    const Site *site = findSite(*step.listing, *step.choice->site);
    if (!site)
      return trouble.value_or(Status{Status::Empty, tr("The site of this step is no longer in the text.")});
    // Renewing the mark lets the site be tracked from this version through the next edit.
    step.choice->site = choiceFor(*step.listing, *site).site;
  }
  if (const StepSpec *command = step.choice->onlyRunLine(); command && !step.results.report) {
    const std::map<int64_t, SiteMark> marks = marksOf(step.listing->offers);
    const std::optional<int64_t> number =
        step.command ? follow(*step.command, marks) : qs(command->name).toLongLong();
    if (!number)
      return trouble.value_or(
          Status{Status::Empty, tr("The RUN line of this step is no longer in the text.")});
    if (marks.contains(*number)) {
      step.choice->steps = {runLineStep(*number)};
      step.command = marks.at(*number);
    }
  }
  return advanceResults(index);
}

Status PreviewSession::advanceResults(size_t index) {
  auto stepAt = [this, index]() -> ChainStep & { return index < steps.size() ? steps[index] : whole; };
  const bool visible = index == current;
  const bool missing = visible ? !stepAt().complete : !stepAt().results.report;
  if (missing && !previews.isBusy() && !cancelled) {
    previews.ask(questionFor(index, {.graphs = visible, .cost = visible}), [=, this](const Answer &answer) {
      ChainStep &step = stepAt();
      step.results.report = answer.report;
      step.results.lines = answer.lines;
      if (visible && !step.results.graphs && std::ranges::count(answer.report->pending, Stage::Graphs) == 0)
        step.results.graphs = answer.report;
      step.complete = visible && answer.last;
      update();
    });
  }
  const ReportPtr &report = stepAt().results.report;
  if (!report)
    return {Status::Working};
  if (!report->failure && !report->functions.empty())
    return {Status::Fresh};
  return troubleIn(*report).value_or(
      Status{Status::Empty, whyUnchanged(*report, [&](int line) { return sourceLineOf(line, index); })});
}

void PreviewSession::advanceExtras() {
  if (cancelled)
    return;
  if (!active().groupsDrawn && !quick.isBusy()) {
    quick.ask(questionFor(current, {.graphs = true}), [this](const Answer &answer) {
      if (!answer.last)
        return;
      active().groupsDrawn = true;
      if (!answer.report->failure)
        active().results.graphs = answer.report;
      update();
    });
  }
  if (extras.isBusy())
    return;
  auto askFor = [this](Wanted wanted, ReportPtr Results::*slot) {
    extras.ask(questionFor(current, wanted), [=, this](const Answer &answer) {
      if (!answer.last) {
        emit changed();
        return;
      }
      active().results.*slot = answer.report;
      checkWanted = false;
      update();
      if (wanted.check)
        showDifference();
    });
  };
  if (checkWanted)
    askFor({.check = true}, &Results::checked);
  else if (boardWanted && active().complete)
    askBoard();
  else if (variantsWanted && active().complete && !active().results.variants && hasVariants())
    askFor({.variants = true}, &Results::variants);
}

void PreviewSession::askBoard() {
  Question question = questionFor(current, {.cost = true, .benchmark = true});
  // Earlier timings must not leave their verdict in the answer.
  question.request.timings = nullptr;
  question.board = boardWanted;
  extras.ask(std::move(question), [this](const Answer &answer) {
    if (!answer.last)
      return;
    boardWanted.reset();
    if (answer.timings) {
      common.timings = answer.timings;
      active().results.report = answer.report;
    } else {
      active().results.measureError =
          answer.report->failure ? answer.report->failure->message : answer.report->benchmarkError;
    }
    update();
    if (answer.timings)
      emit measured();
  });
}

Request PreviewSession::requestFor(Verb verb) const {
  Request request = common;
  request.verb = verb;
  request.input.name = document.name().toStdString();
  request.folder = QFileInfo(document.path()).path().toStdString();
  return request;
}

void PreviewSession::describe() {
  extras.ask({requestFor(Verb::Describe)}, [this](const Answer &answer) {
    described = answer.report;
    emit catalogChanged();
    update();
  });
}

void PreviewSession::list(size_t index) {
  quick.ask({requestFor(Verb::List), steps[index].input}, [this, index](const Answer &answer) {
    if (!answer.last)
      return;
    const ReportPtr listing = answer.report;
    steps[index].listing = listing;
    if (listing->decodedText)
      document.showAsText(*listing->decodedText, EditedFile::Form::Decoded);
    else if (document.form() == EditedFile::Form::Binary && !listing->failure)
      document.showAsText(Bytes(steps[index].input).get(), EditedFile::Form::Text);
    else
      update();
  });
}

void PreviewSession::pickFirstSite() {
  const Report &listing = *steps.front().listing;
  const bool isAsOpened = !document.text()->isUndoAvailable() && !document.text()->isRedoAvailable();
  // A text that is being typed may yet get a site.
  const bool offersNothing =
      isAsOpened && listing.sites.empty() && listing.offers.empty() && !listing.hasErrors();
  if (listing.inventory.size() == 1 && (listing.inventory.front().isModel || offersNothing)) {
    steps.front().choice = {.profile = true};
    picksSite = false;
    return;
  }
  const auto site = std::ranges::find_if(listing.sites, &Site::applies);
  if (site == listing.sites.end())
    return;
  steps.front().choice = choiceFor(listing, *site);
  picksSite = false;
  // The cursor is left alone once the user has begun to type.
  if (isAsOpened)
    setFocus({.source = LineSet({{site->range.line, site->range.endLine}})}, this);
}

int PreviewSession::sourceLineOf(int line, size_t step) const {
  if (step < steps.size())
    for (const ChainStep &earlier : llvm::reverse(llvm::ArrayRef(steps).take_front(step)))
      if (earlier.results.lines)
        line = earlier.results.lines->backward({line, line}).first;
  return line;
}

Bytes PreviewSession::outputOf(size_t index) const {
  const ChainStep &step = steps[index];
  if (!step.results.report || step.results.report->edits.empty())
    return step.input;
  return lazyBytes(
      [input = step.input, report = step.results.report] { return applyEdits(input.get(), report->edits); });
}

std::vector<StepSpec> PreviewSession::specsOf(const ChainStep &step) const {
  if (!step.choice)
    return {};
  std::vector<StepSpec> specs = step.choice->steps;
  if (specs.empty() && showsWhole() && catalog())
    specs = plainRun(catalog()->transforms);
  if (const Site *site = step.choice->site ? findSite(*step.listing, *step.choice->site) : nullptr)
    specs.front().site = site->range.begin;
  return specs;
}

Question PreviewSession::questionFor(size_t index, Wanted wanted) const {
  Request request = requestFor(otherName.isEmpty() ? Verb::Run : Verb::Diff);
  request.other.name = otherName.toStdString();
  request.wanted = wanted;
  if (index < steps.size()) {
    if (steps[index].choice && steps[index].choice->profile) {
      request.verb = Verb::Profile;
      request.wanted.variants = wanted.cost;
    }
    request.steps = specsOf(steps[index]);
    request.followsSteps = index > 0;
    request.openGroups = steps[index].openGroups;
    return {request, steps[index].input};
  }
  // One run of all the steps knows what each allows, such as Winograd's rounding. Each has shown its
  // baselines.
  for (const ChainStep &step : steps)
    if (step.results.report && !step.results.report->edits.empty())
      llvm::append_range(request.steps, specsOf(step));
  if (request.steps.empty() && otherName.isEmpty()) {
    request.verb = Verb::Diff;
    return {request, steps.front().input, steps.front().input};
  }
  request.wanted.baselines = false;
  request.openGroups = whole.openGroups;
  return {request, steps.front().input, otherBytes};
}

void PreviewSession::present() {
  Preview next{.results = active().results};
  for (size_t index = 0; index <= current && index < steps.size(); ++index)
    if (const auto &lines = steps[index].results.lines)
      (showsWhole() || index == current ? next.toAfter : next.toBefore).push_back(lines);

  // The user's choice of function and before side outlives the answer that it was made in.
  if (const FunctionReport *old = shown.function()) {
    const std::vector<FunctionReport> &functions = next.results.report->functions;
    const auto same = std::ranges::find(functions, old->id, &FunctionReport::id);
    next.functionIndex = same == functions.end() ? 0 : same - functions.begin();
  }
  const bool asBefore = shown.function() &&
                        next.function()->comparisons.size() == shown.function()->comparisons.size() &&
                        next.functionView()->opening == shown.functionView()->opening;
  next.comparisonIndex = asBefore ? shown.comparisonIndex : next.functionView()->opening;
  shown = std::move(next);
}

void PreviewSession::collect(const std::function<void(Report)> &receive) {
  if (!canCollect())
    return;
  if (shown.results.report->steps.size() <= 1) {
    receive(shown.merged());
    return;
  }
  previews.ask(questionFor(current, {.graphs = true, .cost = true, .steps = true}),
               [=, this](const Answer &answer) {
                 if (!answer.last)
                   return;
                 active().results.report = answer.report;
                 update();
                 if (canCollect())
                   receive(shown.merged());
               });
  emit changed();
}

QString PreviewSession::activity() const {
  if (boardWanted && !previews.isBusy())
    return tr("Measuring on %1…").arg(qs(boardWanted->destination));
  const auto doing = [&](Stage stage) {
    return qs(view::activityOf(stage, progress()) + " " + view::countOf(progress())).trimmed();
  };
  if (checkWanted)
    return doing(Stage::Check);
  if (previews.isBusy() && state.state == Status::Fresh)
    return doing(shown.results.report->pending.empty() ? Stage::Cost : shown.results.report->pending.front());
  if (previews.isBusy())
    return doing(Stage::Edit);
  if (quick.isBusy() && state.state == Status::Fresh)
    return tr("Laying out the graphs…");
  if (quick.isBusy() || typingPause.isActive())
    return tr("Reading the text…");
  if (extras.isBusy())
    return described ? doing(Stage::Variants) : tr("Starting…");
  return {};
}

} // namespace loupe::gui
