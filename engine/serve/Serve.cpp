#include "engine/serve/Serve.h"

#include "analysis/cost/Estimate.h"
#include "engine/document/Bytecode.h"
#include "engine/serve/Pipeline.h"
#include "engine/serve/Variants.h"
#include "report/Stages.h"

#include <llvm/Support/Regex.h>

namespace loupe::engine {
namespace {

Catalog describeCatalog() {
  Catalog catalog{.cores = analysis::cores()};
  for (const passes::Transform &transform : passes::transforms()) {
    TransformInfo info{
        transform.name, transform.title, transform.description, {}, passes::variantsOf(transform)};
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
             passed(FailureKind::Usage, readOptions()) && passed(FailureKind::Input, readInputs()) && edit())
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
    const auto found =
        llvm::find_if(analysis::cores(), [&](const CoreInfo &it) { return it.name == request.cpu; });
    if (found == analysis::cores().end())
      return unknown("core", request.cpu, analysis::cores());
    core = *found;

    static const llvm::Regex scalarOrShape(
        "^(-?[0-9]+([.][0-9]*)?([eE][-+]?[0-9]+)?|[0-9]+(x[0-9]+)+|true|false)$");
    for (const auto &[index, value] : request.arguments) {
      unsigned number = 0;
      if (!llvm::to_integer(index, number, 10) || !scalarOrShape.match(value))
        return llvm::createStringError("bad argument '" + index + "=" + value +
                                       "'; write one as 0=100 or 1=1x8x64");
      arguments[number] = value;
    }

    std::vector<std::string> specs = request.transforms;
    if (specs.empty() && request.pipeline.empty())
      for (const passes::Transform &transform : passes::transforms())
        specs.push_back(transform.name);
    for (const std::string &spec : specs) {
      plan.transforms.push_back({spec});
      if (llvm::Error error = passes::parseInvocation(spec, core.name, core.vectorBits)
                                  .moveInto(plan.transforms.back().invocation))
        return error;
    }
    return request.pipeline.empty() ? llvm::Error::success()
                                    : splitPipeline(request.pipeline).moveInto(plan.passes);
  }

  llvm::Error readInputs() {
    if (llvm::Error error = workspace.open(request.input.name, received.input).moveInto(input))
      return error;
    report.diagnostics = input->diagnostics();
    if (input->wasBytecode())
      report.decodedText = input->text();
    if (request.verb != Verb::Diff)
      return llvm::Error::success();
    if (llvm::Error error =
            FileVersion::read(workspace.context(), request.other.name, received.other, input.get())
                .moveInto(other))
      return error;
    llvm::append_range(report.diagnostics, other->diagnostics());
    return llvm::Error::success();
  }

  bool edit() {
    const std::optional<std::string> &function = request.selection.function;
    if (function && !hasErrors() &&
        llvm::none_of(input->functions(), [&](const Function &it) { return it.name == function; }))
      return passed(FailureKind::Usage, unknown("function", *function, input->functions()));
    const auto invocations =
        llvm::map_to_vector(plan.transforms, [](const StepList::Item &it) { return it.invocation; });
    plan.filter = resolveSelection(*input, request.selection, invocations);

    if (request.verb == Verb::List)
      report.sites = listSites(*input, invocations, plan.filter, request.wanted.variants);
    else if (request.verb == Verb::Diff)
      subjects = differingFunctions(input, other, function, report);
    else if (!passed(FailureKind::Transform, transform()))
      return false;
    // An error stops only what it is in. But where nothing else gave an answer, it may hide the one wanted.
    if (hasErrors() && report.functions.empty() && (request.verb != Verb::List || report.sites.empty()))
      return passed(FailureKind::Input, llvm::createStringError("the input has errors"));
    return true;
  }

  llvm::Error transform() {
    if (llvm::Error error = runChain(*input, input, plan).moveInto(chain))
      return error;
    report.edits = chain.edits;
    report.sites = chain.sites;
    llvm::stable_sort(report.sites,
                      [](const Site &a, const Site &b) { return a.range.begin < b.range.begin; });
    subjects = rewrittenFunctions(input, chain.output, runStock(*input, input, plan, chain.effects),
                                  chain.effects, report.functions);
    for (const Chain::Link &link : chain.links)
      report.steps.push_back(link.step);
    if (request.wanted.steps && chain.links.size() > 1)
      for (auto [link, step] : llvm::zip(chain.links, report.steps)) {
        const Stock stock = runStock(*input, link.input, link.plan, link.effects);
        llvm::append_range(stepSubjects,
                           rewrittenFunctions(link.input, link.output, stock, link.effects, step.functions));
      }
    if (request.wanted.bytecode)
      return encodeBytecode(workspace.context(), input->name(), applyEdits(input->text(), chain.edits))
          .moveInto(report.rewrittenBytecode);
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
                                   {Stage::Check, wanted.check},
                                   {Stage::Variants, wanted.variants && request.verb == Verb::Run}})
      if (isWanted) {
        report.pending.push_back(stage);
        explainMissing(report, stage, "still being worked out");
      }
    while (!report.pending.empty()) {
      answer(report);
      switch (report.pending.front()) {
      case Stage::Graphs:
        drawGraphs(all, request.openGroups);
        break;
      case Stage::Cost:
        estimateCosts(all, core, arguments);
        break;
      case Stage::Check:
        checkResults(subjects, request.tolerance, arguments);
        break;
      default:
        compareVariants(input, plan, chain.effects, subjects, arguments);
      }
      report.pending.erase(report.pending.begin());
    }
  }

  Workspace &workspace;
  const ReceivedRequest &received;
  const Request &request;
  llvm::function_ref<void(const Report &)> answer;
  Report report;
  CoreInfo core;
  analysis::PinnedArguments arguments;
  StepList plan;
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
