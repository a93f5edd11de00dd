#include "lsp/features/Worker.h"

#include "report/Stages.h"
#include "viz/model/Phrases.h"
#include "viz/model/Summary.h"

#include <llvm/Support/Path.h>

namespace loupe::lsp {
namespace {

/// An error hides the sites of its function, so it is the likeliest cause of anything that is missing.
std::optional<std::string> firstErrorIn(const Report &report) {
  const Diagnostic *error = report.firstError();
  if (!error)
    return std::nullopt;
  return "line " + std::to_string(error->range.line) + ": " + error->message;
}

llvm::Error failureOf(const Report &report) {
  switch (report.failure->kind) {
  case FailureKind::Usage:
    return protocolError(ErrorCode::InvalidParams, report.failure->message);
  case FailureKind::Cancelled:
    return protocolError(ErrorCode::RequestCancelled, report.failure->message);
  case FailureKind::Input:
    return protocolError(ErrorCode::RequestFailed, firstErrorIn(report).value_or(report.failure->message));
  default:
    return protocolError(ErrorCode::RequestFailed, report.failure->message);
  }
}

std::string fileNameOf(llvm::StringRef uri) {
  if (const auto file = llvm::expectedToOptional(llvm::lsp::URIForFile::fromURI(uri)))
    return json::fixUTF8(llvm::sys::path::filename(file->file()));
  return uri.substr(uri.find_last_of(":/") + 1).str();
}

std::string folderOf(llvm::StringRef uri) {
  const auto file = llvm::expectedToOptional(llvm::lsp::URIForFile::fromURI(uri));
  return file ? llvm::sys::path::parent_path(file->file()).str() : "";
}

} // namespace

std::string titleOf(const Catalog &catalog, llvm::StringRef transform) {
  const auto found = std::ranges::find(catalog.transforms, transform, &TransformInfo::name);
  return found == catalog.transforms.end()
             ? (transform == llvm::StringRef(bestStep) ? bestTitle : transform.str())
             : found->title;
}

int rankOf(const Catalog &catalog, const Site &site) {
  if (!site.applies)
    return 2;
  return std::ranges::find(catalog.transforms, site.transform, &TransformInfo::name)->approximates ? 1 : 0;
}

Request Engine::requestFor(Verb verb, const RequestContext &subject) const {
  return {.verb = verb,
          .input = {fileNameOf(subject.document->uri), subject.document->text.bytes()},
          .folder = folderOf(subject.document->uri),
          .cpu = subject.cpu,
          // A listing needs no features, and bad ones must not take the diagnostics away.
          .features = verb == Verb::List ? "" : subject.costs.features,
          .timings = verb == Verb::List ? nullptr : subject.costs.timings,
          .clock = subject.costs.clock,
          .fastMath = subject.fastMath,
          .foldWeights = subject.foldWeights,
          .extensions = session.extensions,
          .tool = session.tool};
}

Report Engine::ask(const Request &request, const Client::StageHandler &onStage) {
  const JobQueue::Clock::time_point start = JobQueue::Clock::now();
  const auto reworded = [&](Report report) {
    rewordMessages(report, view::withOptionNames);
    if (!request.steps.empty() && request.steps.front().kind == StepKind::RunLine)
      report.textLoss = view::lossOfRunLine;
    return report;
  };
  const auto onEach = [&](const Report &stage) {
    if (onStage)
      onStage(reworded(stage));
  };
  client.onCount = [counter = progress](Stage, StageProgress parts) {
    if (counter)
      counter->report(parts);
  };
  Report report = client.ask(request, onEach, stop);
  // A worker that fails at once may have been dying of something else.
  const bool diedAtOnce = report.failure && report.failure->kind == FailureKind::Worker &&
                          JobQueue::Clock::now() - start < std::chrono::seconds(5);
  return reworded(diedAtOnce ? client.ask(request, onEach, stop) : std::move(report));
}

llvm::Expected<std::shared_ptr<const Catalog>> Engine::catalog() {
  if (auto known = session.catalog.find(""))
    return known;
  Report report = ask({.verb = Verb::Describe, .extensions = session.extensions});
  if (report.failure)
    return failureOf(report);
  return session.catalog.keep("", std::move(*report.catalog));
}

llvm::Expected<std::shared_ptr<const Report>> Engine::list(const RequestContext &subject) {
  if (auto known = subject.document->sitesByCore.find(subject.cpu))
    return known;
  Request request = requestFor(Verb::List, subject);
  request.wanted.variants = true;
  Report report = ask(request);
  if (report.failure && (report.failure->kind != FailureKind::Input || !firstErrorIn(report)))
    return failureOf(report);
  return subject.document->sitesByCore.keep(subject.cpu, std::move(report));
}

llvm::Expected<Engine::Survey> Engine::survey(const RequestContext &subject) {
  Survey result;
  if (llvm::Error error = catalog().moveInto(result.catalog))
    return error;
  if (llvm::Error error = list(subject).moveInto(result.listing))
    return error;
  return result;
}

llvm::Expected<int64_t> Engine::siteStart(const Target &target) {
  llvm::Expected<std::shared_ptr<const Report>> listed = list(target.subject);
  if (!listed)
    return listed.takeError();
  const Report &report = **listed;
  const std::string &name = target.step.name;
  if (const Site *site =
          siteNear(*target.subject.document, report.sites, name, *target.offset, *target.offset))
    return site->range.begin;
  return llvm::createStringError(firstErrorIn(report).value_or("there is no op for " + name + " here"));
}

llvm::Expected<Target> Engine::locate(Target target) {
  if (!std::exchange(target.follows, false) || !target.mark)
    return target;
  llvm::Expected<std::shared_ptr<const Report>> listed = list(target.subject);
  if (!listed)
    return listed.takeError();
  const bool isCommand = target.step.kind == StepKind::RunLine;
  const std::map<int64_t, SiteMark> marks =
      isCommand ? marksOf((*listed)->offers) : marksOf((*listed)->sites);
  const std::optional<int64_t> place = follow(*target.mark, marks);
  if (!place)
    return llvm::createStringError(
        firstErrorIn(**listed).value_or(std::string(isCommand ? "its RUN line" : "its op") +
                                        " is gone, or can't be told apart from the others"));
  target.mark = marks.at(*place);
  if (isCommand)
    target.step = runLineStep(*place);
  else
    target.offset = place;
  return target;
}

llvm::Expected<Report> Engine::run(const Target &target, const Wanted &wanted,
                                   const Client::StageHandler &onStage) {
  if (target.follows) {
    llvm::Expected<Target> found = locate(target);
    return found ? run(*found, wanted, onStage) : found.takeError();
  }
  if (target.profile)
    return protocolError(ErrorCode::InvalidParams, "a profile rewrites nothing");
  Request request = requestFor(Verb::Run, target.subject);
  std::optional<int64_t> offset = target.offset;
  const auto askAtOffset = [&](const Client::StageHandler &onEach) {
    if (!target.step.name.empty())
      request.steps = {{target.step.kind, target.step.name, target.step.options, offset}};
    return ask(request, onEach);
  };
  request.wanted = wanted;
  // A stage without edits is of a run that fails below.
  const auto onUsefulStage = [&](const Report &stage) {
    if (onStage && !stage.edits.empty())
      onStage(stage);
  };
  Report report = askAtOffset(onUsefulStage);
  // Our own targets name a site's very start, which spares a listing. Any other place needs one.
  const bool inputWasRead = !report.failure || report.failure->kind == FailureKind::Input;
  if (target.offset && !target.mark && inputWasRead && report.sites.empty()) {
    if (llvm::Error error = siteStart(target).moveInto(offset))
      return error;
    report = askAtOffset(onUsefulStage);
  }
  if (report.failure)
    return failureOf(report);
  // That a test's passes change nothing is worth a page too.
  if (!report.edits.empty() || (target.step.kind != StepKind::Transform && wanted.steps))
    return report;
  const auto refused = llvm::find_if(report.sites, [&](const Site &site) {
    return !site.applies && site.range.begin == offset.value_or(site.range.begin);
  });
  if (refused != report.sites.end())
    return llvm::createStringError("nothing to rewrite: " + view::reasonOf(*refused, report.cpu));
  return llvm::createStringError(firstErrorIn(report).value_or("nothing to rewrite"));
}

llvm::Expected<Report> Engine::profile(const RequestContext &subject, const Wanted &wanted,
                                       const Client::StageHandler &onStage) {
  Request request = requestFor(Verb::Profile, subject);
  request.wanted = wanted;
  Report report = ask(request, onStage);
  if (report.failure)
    return failureOf(report);
  return report;
}

void Worker::add(const OpenTextPtr &document, std::function<void(Engine &)> job) {
  jobs.add(
      [this, job = std::move(job)](const std::stop_source &stop) {
        Engine engine(session, client, stop.get_token());
        job(engine);
      },
      document);
}

void Worker::answer(CallPtr call, const OpenTextPtr &document, Answer answer) {
  add(document, [call = std::move(call), answer = std::move(answer)](Engine &engine) {
    if (!call->cancelled())
      call->reply(answer(engine));
  });
}

void Worker::answerWithProgress(CallPtr call, std::string title, Answer answer) {
  auto progress = std::make_shared<Progress>(session, *call, std::move(title));
  jobs.add(
      [this, call = std::move(call), progress, answer = std::move(answer)](const std::stop_source &stop) {
        if (call->cancelled())
          return;
        const std::stop_callback onCancel(call->cancellation(), [&] { stop.request_stop(); });
        Engine engine(session, client, stop.get_token(), progress.get());
        llvm::Expected<json::Value> result = answer(engine);
        progress->end();
        call->reply(std::move(result));
        if (call->cancelled())
          client.warmUp();
      });
}

} // namespace loupe::lsp
