#include "engine/serve/Serve.h"

#include "engine/document/Bytecode.h"
#include "engine/serve/Checking.h"
#include "engine/serve/Choice.h"
#include "engine/serve/Describe.h"
#include "engine/serve/Drawing.h"
#include "engine/serve/Plan.h"
#include "engine/serve/Pricing.h"
#include "engine/serve/Replay.h"
#include "engine/serve/Variants.h"
#include "engine/steps/PassList.h"
#include "engine/steps/Schedule.h"
#include "engine/text/PassLog.h"
#include "report/SiteMark.h"
#include "report/Stages.h"

namespace loupe::engine {
namespace {

llvm::Error unknownFunction(llvm::StringRef name, llvm::ArrayRef<Function> valid) {
  constexpr size_t shown = 40;
  llvm::SetVector<llvm::StringRef> names;
  for (const Function &item : valid)
    names.insert(item.name);
  return llvm::createStringError(
      "unknown function '" + name +
      "'; valid: " + (names.empty() ? "none" : llvm::join(names.getArrayRef().take_front(shown), ", ")) +
      (names.size() > shown ? ", …" : ""));
}

/// One request, from its bytes to its last stage.
class Job {
public:
  Job(Workspace &workspace, const ReceivedRequest &received, llvm::function_ref<void(const Report &)> answer)
      : workspace(workspace), received(received), request(received.request), answer(answer),
        report{.file = request.input.name,
               .otherFile = request.other.name,
               .isReplay = request.verb == Verb::Replay,
               .tool = request.tool,
               .beforeTool = request.beforeTool,
               .cpu = request.cpu} {}

  void run() {
    if (request.verb == Verb::Describe)
      report.catalog = describeCatalog();
    else if (passed(FailureKind::Input, workspace.extend(request.extensions)) &&
             passed(FailureKind::Usage, readOptions()) && passed(FailureKind::Input, readInputs()) &&
             edit() && emit())
      measure();
    send();
  }

private:
  void send() {
    elideDataInMessages(report);
    answer(report);
  }

  bool passed(FailureKind kind, llvm::Error error) {
    if (error)
      report.failure = Failure{kind, llvm::toString(std::move(error))};
    return !report.failure;
  }

  bool hasErrors() const {
    return llvm::any_of(report.diagnostics,
                        [](const Diagnostic &it) { return it.severity == Severity::Error; });
  }

  llvm::Error readOptions() {
    if (llvm::Error error = coreNamed(request.cpu).moveInto(core))
      return error;
    if (llvm::Error error = request.memory ? parseMemory(*request.memory, core.memory).moveInto(core.memory)
                                           : llvm::Error::success())
      return llvm::createStringError("the file of --memory can't be used: " +
                                     llvm::toString(std::move(error)));
    report.memory = core.memory.source;

    if (request.lowering.empty())
      return llvm::Error::success();
    llvm::Expected<PassList> passes = passesOf(request.lowering, /*tool=*/nullptr);
    if (passes)
      lowering = std::move(passes->passes);
    return passes.takeError();
  }

  llvm::Error readInputs() {
    if (llvm::Error error = workspace.tool(request.tool).moveInto(tool))
      return error;
    if (llvm::Error error = workspace.tool(request.beforeTool).moveInto(beforeTool))
      return error;
    if (request.verb == Verb::Replay)
      return readLog();
    const bool isDiff = request.verb == Verb::Diff;
    for (const auto &[source, bytes] :
         {std::pair(&request.input, received.input), {&request.other, received.other}})
      if (isDiff && text::isPassLog(*bytes))
        return llvm::createStringError(source->name + " is a log of passes; use `mlir-loupe replay` on it");
    if (llvm::Error error = workspace
                                .open(request.input.name, received.input, request.wary,
                                      isDiff && beforeTool ? beforeTool : tool)
                                .moveInto(input))
      return error;
    report.diagnostics = input->diagnostics();
    if (input->wasBytecode())
      report.decodedText = input->text();
    if (!isDiff)
      return llvm::Error::success();
    if (llvm::Error error = FileVersion::read(request.other.name, received.other,
                                              {workspace.context(), request.wary, tool, input.get()})
                                .moveInto(other))
      return error;
    llvm::append_range(report.diagnostics, other->diagnostics());
    return llvm::Error::success();
  }

  llvm::Error readLog() {
    workspace.startAfresh();
    llvm::Expected<Replay> replay = replayLog(request.input.name, *received.input,
                                              {workspace.context(), request.wary, tool}, report.diagnostics);
    if (replay)
      std::tie(input, chain) = std::pair(replay->start, std::move(replay->chain));
    return replay.takeError();
  }

  bool plan(const ToolPtr &runner, StepList &planned) {
    planned.wary = request.wary;
    const std::vector<StepSpec> specs =
        request.steps.empty() ? plainRun(describeCatalog().transforms) : request.steps;
    if (!passed(FailureKind::Usage, Planner{*input, request.folder, core, runner, request.fastMath}
                                        .plan(specs, report.diagnostics)
                                        .moveInto(planned.steps)))
      return false;
    return llvm::all_of(planned.steps, [&](PlannedStep &step) {
      return step.spec.kind != StepKind::Schedule ||
             passed(FailureKind::Input,
                    readSchedule(step.spec.name, {workspace.context(), request.wary, runner})
                        .moveInto(step.schedule));
    });
  }

  bool edit() {
    if (!plan(tool, list) || (beforeTool && request.verb == Verb::Run && !plan(beforeTool, beforeList)))
      return false;
    const std::optional<std::string> &function = request.selection.function;
    if (function && !hasErrors() &&
        llvm::none_of(input->functions(), [&](const Function &it) { return isNamed(it, *function); }))
      return passed(FailureKind::Usage, unknownFunction(*function, input->functions()));
    std::vector<passes::Invocation> invocations;
    for (const PlannedStep &step : list.steps)
      if (step.spec.kind == StepKind::Transform)
        invocations.push_back(step.invocation);
    filter = resolveSelection(*input, request.selection, invocations);
    for (PlannedStep &step : llvm::concat<PlannedStep>(list.steps, beforeList.steps))
      step.filter = filter;

    if (request.verb == Verb::List)
      listAll(invocations);
    else if (request.verb == Verb::Profile)
      std::tie(subjects, report.sites) =
          std::pair(profile(input, filter, report), listSites(*input, invocations, filter, false));
    else if (request.verb == Verb::Diff)
      subjects = compareFiles(input, other, function, request.wanted, report);
    else if (request.verb == Verb::Replay)
      compareDumps();
    else if (!passed(FailureKind::Transform, transform()))
      return false;

    for (FunctionReport &each : report.functions)
      each.followsSteps = request.followsSteps;
    for (auto [index, step] : llvm::enumerate(report.steps))
      for (FunctionReport &each : step.functions)
        each.followsSteps = request.followsSteps || index > 0;

    // An error stops only what it is in. But where nothing else gave an answer, it may hide the one wanted.
    if (hasErrors() && report.functions.empty() && report.edits.empty() &&
        (request.verb != Verb::List || report.sites.empty()))
      return passed(FailureKind::Input, llvm::createStringError("the input has errors"));
    return true;
  }

  void listAll(llvm::ArrayRef<passes::Invocation> invocations) {
    report.sites = listSites(*input, invocations, filter, request.wanted.variants);
    hashSites(report.sites, input->text());
    report.offers = Planner{*input, request.folder, core, tool}.offers(report.sites);
    for (const Function &function : input->functions())
      if (filter.admits(function.id))
        report.inventory.push_back({function.name, function.id, input->rangeOf(function.op)->line,
                                    Change::Kept, analysis::layersOf({function.op, input.get()}).isModel()});
  }

  llvm::Expected<Chain> runSteps(const StepList &planned) {
    const auto choose = [&](const FileVersionPtr &version, llvm::MutableArrayRef<PlannedStep> steps) {
      chooseByEstimate(*input, version, steps, {workspace.prices, terms()}, request.wary);
    };
    return runChain(*input, input, planned, request.choosesByRule ? Chooser() : choose);
  }

  /// Whether a transform would help is known only by pricing what it makes, so a profile tries a run.
  void priceAdvice() {
    if (llvm::errorToBool(runSteps(list).moveInto(chain)))
      return;
    Report tried;
    std::vector<ComparedFunction> trials =
        compareRun(input, chain, filter, {.cost = true, .baselines = false, .callers = false}, tried);
    estimateCosts(llvm::to_vector(llvm::make_pointer_range(trials)), {workspace.prices, terms(), false},
                  [] {});
    priceSites(chain.sites, tried.functions);
    std::map<std::pair<std::string, int64_t>, Site> outcomes;
    for (const Site &site : chain.sites)
      outcomes[{site.transform, site.range.begin}] = site;
    for (Site &site : report.sites) {
      const Site &outcome = outcomes[{site.transform, site.range.begin}];
      site.cycles = outcome.cycles;
      site.needsFastMath = outcome.needsFastMath;
    }
  }

  Terms terms() const { return {core, request.arguments, lowering}; }

  bool emit() {
    if (!request.wanted.code)
      return true;
    if (subjects.size() != 1)
      return passed(
          FailureKind::Usage,
          llvm::createStringError(
              subjects.empty()
                  ? "no function changed, so there is no code to write; `profile` writes it as it stands"
                  : "code is written for one function; choose it with --function"));
    return passed(FailureKind::Transform, emitCode(subjects.front(), terms()).moveInto(report.code));
  }

  void price(llvm::ArrayRef<ComparedFunction *> all) {
    const bool isProfile = request.verb == Verb::Profile;
    const auto showSites = [&] {
      if (!isProfile)
        priceSites(report.sites, report.functions);
    };
    estimateCosts(all, {workspace.prices, terms(), request.wanted.assembly}, [&] {
      showSites();
      send();
    });
    showSites();
    if (isProfile && request.wanted.variants && !report.sites.empty()) {
      send();
      priceAdvice();
    }
  }

  void compareDumps() {
    const size_t ofTheLog = report.diagnostics.size();
    subjects = compareFiles(input, chain.output, request.selection.function, request.wanted, report);
    // Those on functions that came and went have places in no text of the user's. The steps tell of them.
    report.diagnostics.resize(ofTheLog);
    narrow(chain, filter);
    report.idleSteps = chain.idleSteps;
    reportSteps(/*origin=*/nullptr, /*compared=*/true);
    // A log has no origins, and few of its layers have names.
    for (const ComparedFunction *subject : allSubjects())
      if (subject->after.layering && subject->after.layering->isGuessed)
        subject->report->isModel = false;
  }

  void reportSteps(const FileVersion *origin, bool compared) {
    for (const Chain::Link &link : chain.links)
      report.steps.push_back(link.step);
    if (compared)
      for (auto [link, step] : llvm::zip(chain.links, report.steps))
        stepSubjects.push_back(compareStep(origin, link, filter, request.wanted, step.functions));
  }

  llvm::Error transform() {
    if (llvm::Error error = runSteps(list).moveInto(chain))
      return error;
    if (llvm::Error error = reportFailedParts(chain))
      return error;
    report.edits = chain.edits;
    report.sites = chain.sites;
    llvm::stable_sort(report.sites,
                      [](const Site &a, const Site &b) { return a.range.begin < b.range.begin; });
    if (llvm::Error error = accountForText())
      return error;
    if (beforeTool) {
      if (llvm::Error error = compareWithOtherBuild())
        return error;
    } else {
      subjects = compareRun(input, chain, filter, request.wanted, report);
      for (const Step &step : chain.idleSteps)
        if (!request.steps.empty() && !list.steps[step.number - 1].contest)
          report.idleSteps.push_back(step);
      reportSteps(input.get(), request.wanted.steps && chain.links.size() > 1);
    }
    if (request.wanted.bytecode)
      return encodeBytecode(workspace.context(), input->name(), applyEdits(input->text(), chain.edits),
                            request.input.bytes)
          .moveInto(report.rewrittenBytecode);
    return llvm::Error::success();
  }

  llvm::Error compareWithOtherBuild() {
    llvm::Expected<Chain> earlier = runSteps(beforeList);
    if (!earlier)
      return earlier.takeError();
    if (llvm::Error error = reportFailedParts(*earlier))
      return error;
    subjects = compareBuilds(input, *earlier, chain, filter, request.wanted, report);
    // The sides are not the start and the end of any steps.
    chain = {};
    report.sites.clear();
    return llvm::Error::success();
  }

  /// Says where a tool's output is no fit successor of the user's text.
  llvm::Error accountForText() {
    if (!tool || chain.edits.empty())
      return llvm::Error::success();
    if (chain.isReprinted() || input->wasBytecode())
      report.textLoss =
          "the output is printed anew by " + tool->name + ", without the input's comments, names and layout" +
          (filter.functions && chain.isReprinted() ? ", and its passes ran on every function" : "");
    const Chain::Link &last = chain.links.back();
    return last.isReprinted ? llvm::Error::success() : verifyReadable(*tool, *last.output, *input);
  }

  /// An error if the passes got through no part.
  llvm::Error reportFailedParts(const Chain &ran) {
    const bool anyPassed = llvm::any_of(input->functions(), [&](const Function &it) {
      return filter.admits(it.id) && !ran.failures.contains(it.id.part);
    });
    for (const auto &[part, failure] : ran.failures) {
      if (!anyPassed && failure.severity == Severity::Error)
        return llvm::createStringError(llvm::formatv("{0}:{1}:{2}: {3}", failure.file, failure.range.line,
                                                     failure.range.column, failure.message));
      report.diagnostics.push_back(failure);
      report.diagnostics.back().message += "; no pass is applied to this part of the file";
    }
    return llvm::Error::success();
  }

  std::vector<ComparedFunction *> allSubjects() {
    std::vector<ComparedFunction *> all;
    llvm::append_range(all, llvm::make_pointer_range(subjects));
    for (std::vector<ComparedFunction> &step : stepSubjects)
      llvm::append_range(all, llvm::make_pointer_range(step));
    return all;
  }

  void measure() {
    const std::vector<ComparedFunction *> all = allSubjects();
    if (all.empty())
      return;
    const Wanted &wanted = request.wanted;
    for (auto [stage, isWanted] : {std::pair(Stage::Graphs, wanted.graphs),
                                   {Stage::Cost, wanted.cost},
                                   {Stage::Check, wanted.check && request.verb != Verb::Profile},
                                   {Stage::Variants, wanted.variants && request.verb == Verb::Run}})
      if (isWanted) {
        report.pending.push_back(stage);
        explainMissing(report, stage, "still being worked out");
      }
    while (!report.pending.empty()) {
      send();
      switch (report.pending.front()) {
      case Stage::Graphs:
        drawGraphs(all, request.openGroups, wanted.steps);
        break;
      case Stage::Cost:
        price(all);
        break;
      case Stage::Check:
        request.verb == Verb::Replay ? checkReplay(subjects, chain, stepSubjects, request, core)
                                     : checkResults(subjects, chain, request, core);
        break;
      default:
        compareVariants({*input, input, chain.ran, chain.effects}, subjects, {workspace.prices, terms()});
      }
      report.pending.erase(report.pending.begin());
    }
  }

  Workspace &workspace;
  const ReceivedRequest &received;
  const Request &request;
  llvm::function_ref<void(const Report &)> answer;
  Report report;
  Core core;
  std::vector<std::string> lowering;
  ToolPtr tool;
  ToolPtr beforeTool;
  StepList list;
  StepList beforeList;
  SiteFilter filter;
  FileVersionPtr input;
  FileVersionPtr other;
  Chain chain;
  std::vector<ComparedFunction> subjects;
  /// For each link of the chain, or for none.
  std::vector<std::vector<ComparedFunction>> stepSubjects;
};

} // namespace

void serve(Workspace &workspace, const ReceivedRequest &received,
           llvm::function_ref<void(const Report &)> answer) {
  Job(workspace, received, answer).run();
}

} // namespace loupe::engine
