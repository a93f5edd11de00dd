#include "engine/serve/Serve.h"

#include "engine/document/Bytecode.h"
#include "engine/serve/Checking.h"
#include "engine/serve/Choice.h"
#include "engine/serve/Drawing.h"
#include "engine/serve/Pipeline.h"
#include "engine/serve/Pricing.h"
#include "engine/serve/Variants.h"
#include "report/Stages.h"

namespace loupe::engine {
namespace {

Catalog describeCatalog() {
  Catalog catalog;
  for (const Core &core : cores())
    catalog.cores.push_back({core.name, core.vectorBits, core.featured, describe(core)});
  for (const passes::Transform &transform : passes::transforms()) {
    TransformInfo info{transform.name,
                       transform.title,
                       transform.description,
                       {},
                       passes::variantsOf(transform),
                       transform.candidates != nullptr};
    for (const passes::Option &option : transform.options)
      info.options.push_back({option.name, option.description, option.defaultValue, option.choices});
    catalog.transforms.push_back(std::move(info));
  }
  return catalog;
}

llvm::Error unknown(llvm::StringRef kind, llvm::StringRef name, const auto &valid) {
  constexpr size_t shown = 40;
  llvm::SetVector<llvm::StringRef> names;
  for (const auto &item : valid)
    names.insert(item.name);
  return llvm::createStringError(
      "unknown " + kind + " '" + name +
      "'; valid: " + (names.empty() ? "none" : llvm::join(names.getArrayRef().take_front(shown), ", ")) +
      (names.size() > shown ? ", …" : ""));
}

/// One request, from its bytes to its last stage.
class Job {
public:
  Job(Workspace &workspace, const ReceivedRequest &received, llvm::function_ref<void(const Report &)> answer)
      : workspace(workspace), received(received), request(received.request), answer(answer),
        report{.file = request.input.name, .otherFile = request.other.name, .cpu = request.cpu} {}

  void run() {
    if (request.verb == Verb::Describe)
      report.catalog = describeCatalog();
    else if (passed(FailureKind::Input, workspace.extend(request.extensions)) &&
             passed(FailureKind::Usage, readOptions()) && passed(FailureKind::Input, readInputs()) &&
             edit() && emit())
      measure();
    answer(report);
  }

private:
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
    const auto *named = llvm::find_if(cores(), [&](const Core &it) { return it.name == request.cpu; });
    if (named == cores().end())
      return unknown("core", request.cpu, cores());
    core = *named;
    if (llvm::Error error = request.memory ? parseMemory(*request.memory, core.memory).moveInto(core.memory)
                                           : llvm::Error::success())
      return llvm::createStringError("the file of --memory can't be used: " +
                                     llvm::toString(std::move(error)));
    report.memory = core.memory.source;

    if (llvm::Error error = request.lowering.empty() ? llvm::Error::success()
                                                     : splitPipeline(request.lowering).moveInto(lowering))
      return error;

    const std::vector<StepSpec> specs =
        request.steps.empty() ? plainRun(describeCatalog().transforms) : request.steps;
    for (const auto &[index, spec] : llvm::enumerate(specs)) {
      if (spec.kind == StepKind::Transform && spec.name == bestStep) {
        if (!spec.options.empty())
          return llvm::createStringError("unknown option '" + spec.options.front().key + "' for " +
                                         spec.name + "; it has none");
        for (const passes::Transform &transform : passes::transforms())
          if (const StepSpec own = {.name = transform.name, .site = spec.site}; transform.candidates)
            list.steps.push_back(
                {.spec = own, .invocation = llvm::cantFail(passes::resolve(own, core)), .contest = index});
        continue;
      }
      std::vector<std::string> passes;
      if (llvm::Error error =
              spec.kind == StepKind::Passes
                  ? splitPipeline(spec.name).moveInto(passes)
                  : passes::resolve(spec, core).moveInto(list.steps.emplace_back(spec).invocation))
        return error;
      for (std::string &pass : passes)
        list.steps.push_back({passesStep(std::move(pass))});
    }
    return llvm::Error::success();
  }

  llvm::Error readInputs() {
    if (llvm::Error error = workspace.open(request.input.name, received.input, request.wary).moveInto(input))
      return error;
    report.diagnostics = input->diagnostics();
    if (input->wasBytecode())
      report.decodedText = input->text();
    if (request.verb != Verb::Diff)
      return llvm::Error::success();
    if (llvm::Error error = FileVersion::read(workspace.context(), request.other.name, received.other,
                                              request.wary, input.get())
                                .moveInto(other))
      return error;
    llvm::append_range(report.diagnostics, other->diagnostics());
    return llvm::Error::success();
  }

  bool edit() {
    const std::optional<std::string> &function = request.selection.function;
    if (function && !hasErrors() &&
        llvm::none_of(input->functions(), [&](const Function &it) { return isNamed(it, *function); }))
      return passed(FailureKind::Usage, unknown("function", *function, input->functions()));
    std::vector<passes::Invocation> invocations;
    for (const PlannedStep &step : list.steps)
      if (step.spec.kind == StepKind::Transform)
        invocations.push_back(step.invocation);
    const SiteFilter filter = resolveSelection(*input, request.selection, invocations);
    list.wary = request.wary;
    for (auto [index, step] : llvm::enumerate(list.steps)) {
      step.filter = filter;
      step.number = static_cast<int>(index) + 1;
    }

    if (request.verb == Verb::List)
      listAll(invocations, filter);
    else if (request.verb == Verb::Profile)
      std::tie(subjects, report.sites) =
          std::pair(profile(input, filter, report), listSites(*input, invocations, filter, false));
    else if (request.verb == Verb::Diff)
      subjects = compareFiles(input, other, function, request.wanted, report);
    else if (!passed(FailureKind::Transform, transform(filter)))
      return false;

    // An error stops only what it is in. But where nothing else gave an answer, it may hide the one wanted.
    if (hasErrors() && report.functions.empty() && report.edits.empty() &&
        (request.verb != Verb::List || report.sites.empty()))
      return passed(FailureKind::Input, llvm::createStringError("the input has errors"));
    return true;
  }

  void listAll(llvm::ArrayRef<passes::Invocation> invocations, const SiteFilter &filter) {
    report.sites = listSites(*input, invocations, filter, request.wanted.variants);
    for (const Function &function : input->functions())
      if (filter.admits(function.id))
        report.inventory.push_back({function.name, function.id, input->rangeOf(function.op)->line,
                                    Change::Kept, analysis::layersOf({function.op, input.get()}).isModel()});
  }

  llvm::Expected<Chain> runSteps() {
    const auto choose = [&](const FileVersionPtr &version, llvm::MutableArrayRef<PlannedStep> steps) {
      chooseByEstimate(*input, version, steps, {workspace.prices, terms()}, request.wary);
    };
    return runChain(*input, input, list, request.choosesByRule ? Chooser() : choose);
  }

  /// Whether a transform would help is known only by pricing what it makes, so a profile tries a run.
  void priceAdvice() {
    if (llvm::errorToBool(runSteps().moveInto(chain)))
      return;
    Report tried;
    std::vector<ComparedFunction> trials = compareRun(
        input, chain, list.steps.front().filter, {.cost = true, .baselines = false, .callers = false}, tried);
    estimateCosts(llvm::to_vector(llvm::make_pointer_range(trials)), {workspace.prices, terms(), false},
                  [] {});
    priceSites(chain.sites, tried.functions);
    std::map<std::pair<std::string, int64_t>, std::optional<CycleChange>> cycles;
    for (const Site &site : chain.sites)
      cycles[{site.transform, site.range.begin}] = site.cycles;
    for (Site &site : report.sites)
      site.cycles = cycles[{site.transform, site.range.begin}];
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
      answer(report);
    });
    showSites();
    if (isProfile && request.wanted.variants && !report.sites.empty()) {
      answer(report);
      priceAdvice();
    }
  }

  llvm::Error transform(const SiteFilter &filter) {
    if (llvm::Error error = runSteps().moveInto(chain))
      return error;
    if (llvm::Error error = reportFailedParts(filter))
      return error;
    report.edits = chain.edits;
    report.sites = chain.sites;
    llvm::stable_sort(report.sites,
                      [](const Site &a, const Site &b) { return a.range.begin < b.range.begin; });
    subjects = compareRun(input, chain, filter, request.wanted, report);

    for (const Chain::Link &link : chain.links)
      report.steps.push_back(link.step);
    for (const Step &step : chain.idleSteps)
      if (!request.steps.empty() && !list.steps[step.number - 1].contest)
        report.idleSteps.push_back(step);
    if (request.wanted.steps && chain.links.size() > 1)
      for (auto [link, step] : llvm::zip(chain.links, report.steps))
        llvm::append_range(stepSubjects, compareStep(*input, link, request.wanted, step.functions));
    if (request.wanted.bytecode)
      return encodeBytecode(workspace.context(), input->name(), applyEdits(input->text(), chain.edits),
                            request.input.bytes)
          .moveInto(report.rewrittenBytecode);
    return llvm::Error::success();
  }

  /// An error if the passes got through no part.
  llvm::Error reportFailedParts(const SiteFilter &filter) {
    const bool anyPassed = llvm::any_of(input->functions(), [&](const Function &it) {
      return filter.admits(it.id) && !chain.failures.contains(it.id.part);
    });
    for (const auto &[part, failure] : chain.failures) {
      if (!anyPassed && failure.severity == Severity::Error)
        return llvm::createStringError(llvm::formatv("{0}:{1}:{2}: {3}", failure.file, failure.range.line,
                                                     failure.range.column, failure.message));
      report.diagnostics.push_back(failure);
      report.diagnostics.back().message += "; no pass is applied to this part of the file";
    }
    return llvm::Error::success();
  }

  void measure() {
    if (subjects.empty() && stepSubjects.empty())
      return;
    const auto all =
        llvm::to_vector(llvm::make_pointer_range(llvm::concat<ComparedFunction>(subjects, stepSubjects)));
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
      answer(report);
      switch (report.pending.front()) {
      case Stage::Graphs:
        drawGraphs(all, request.openGroups, wanted.steps);
        break;
      case Stage::Cost:
        price(all);
        break;
      case Stage::Check:
        checkResults(subjects, chain, request, core);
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
  StepList list;
  FileVersionPtr input;
  FileVersionPtr other;
  Chain chain;
  std::vector<ComparedFunction> subjects;
  std::vector<ComparedFunction> stepSubjects;
};

} // namespace

void serve(Workspace &workspace, const ReceivedRequest &received,
           llvm::function_ref<void(const Report &)> answer) {
  Job(workspace, received, answer).run();
}

} // namespace loupe::engine
