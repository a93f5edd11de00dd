#include "engine/steps/Plan.h"

#include "engine/steps/PassList.h"
#include "engine/text/RunLines.h"
#include "passes/nest/Weights.h"
#include "support/text/Numbers.h"

#include <llvm/Support/Path.h>

namespace loupe::engine {
namespace {

llvm::Expected<PassList> passesOfCommand(const text::RunCommand &command, const Tool *tool) {
  if (command.obstacle)
    return llvm::createStringError(*command.obstacle);
  llvm::Expected<PassList> list = passesOfFlags(command.arguments, tool);
  if (list && list->passes.empty())
    return llvm::createStringError("it runs no pass");
  return list;
}

class Plan {
public:
  Plan(const Planner &planner, std::vector<Diagnostic> &diagnostics)
      : planner(planner), diagnostics(diagnostics) {}

  llvm::Error add(const StepSpec &spec, int index) {
    switch (spec.kind) {
    case StepKind::Transform:
      return spec.name == bestStep ? addBest(spec, index)
                                   : resolve(spec).moveInto(steps.emplace_back(spec).invocation);
    case StepKind::Passes:
      return addPasses(passesOf(spec.name, planner.tool.get()), /*isTyped=*/true);
    case StepKind::Schedule:
      return addSchedule(spec);
    default:
      return addRunLine(spec.name);
    }
  }

  std::vector<PlannedStep> steps;

private:
  /// `--fold-weights` is the default of each transform's own option.
  llvm::Expected<passes::Invocation> resolve(StepSpec spec) const {
    const passes::Transform *transform = passes::findTransform(spec.name);
    if (planner.foldWeights && transform && passes::canFoldWeights(*transform))
      spec.options.insert(spec.options.begin(), passes::foldingWeights);
    return passes::resolve(spec, planner.core);
  }

  llvm::Error addBest(const StepSpec &spec, int index) {
    if (!spec.options.empty())
      return llvm::createStringError("unknown option '" + spec.options.front().key + "' for " + spec.name +
                                     "; it has none");
    for (const passes::Transform &transform : passes::transforms())
      if (const StepSpec own = {.name = transform.name, .site = spec.site}; transform.candidates)
        steps.push_back(
            {.spec = own,
             .invocation = llvm::cantFail(resolve(own)),
             .alternatives = std::pair(index, transform.phase),
             .lacksFastMath = transform.contract == FloatContract::Approximates && !planner.fastMath});
    return llvm::Error::success();
  }

  /// Sandboxes all later steps too, because a script that one step loads can steer a later one.
  void requireSandbox(llvm::ArrayRef<std::string> scriptPaths = {}) {
    if (!sandbox)
      sandbox = {.scriptPaths = {planner.folder.empty() ? "." : planner.folder},
                 .input = text::pathOfTest(planner.folder, planner.input.name())};
    llvm::append_range(sandbox->scriptPaths, scriptPaths);
  }

  bool inputHoldsScript() const {
    return llvm::any_of(planner.input.parts(), [](const FileVersion::PlacedPart &it) {
      return it.part->root && holdsScript(*it.part->root);
    });
  }

  /// `isTyped` is for passes that the user gave, and not a file.
  llvm::Error addPasses(llvm::Expected<PassList> list, bool isTyped) {
    if (!list)
      return list.takeError();
    if (!isTyped)
      requireSandbox();
    else if (const auto scripts = scriptsNamedBy(list->passes); !scripts.empty() || inputHoldsScript())
      requireSandbox(scripts);
    for (std::string &pass : list->passes) {
      // Each pass starts the tool anew, and a library lasts only as long as the tool runs.
      if (planner.tool && pass.starts_with("transform-preload-library")) {
        libraries.push_back(flagFor(pass));
        continue;
      }
      ToolPass byTool{planner.tool, list->toolOptions, sandbox};
      // An `opt` takes no other pass beside a pipeline.
      if (!pass.ends_with(')')) {
        llvm::append_range(byTool.flags, libraries);
        byTool.nestedFlag = flagFor("any(" + pass + ")");
      }
      byTool.flags.push_back(flagFor(pass));
      steps.push_back({.spec = passesStep(std::move(pass)), .pass = std::move(byTool)});
    }
    return llvm::Error::success();
  }

  llvm::Error addSchedule(const StepSpec &spec) {
    if (planner.tool && llvm::StringRef(planner.input.text()).contains("named_sequence @__transform_main"))
      return llvm::createStringError("the tool would run the input's own @__transform_main, and not " +
                                     spec.name);
    const llvm::StringRef folder = llvm::sys::path::parent_path(spec.name);
    requireSandbox({spec.name, folder.empty() ? "." : folder.str()});
    steps.push_back({.spec = spec,
                     .pass = {planner.tool,
                              {"--transform-preload-library=transform-library-paths=\"" + spec.name + "\"",
                               "--transform-interpreter"},
                              sandbox}});
    return llvm::Error::success();
  }

  llvm::Error addRunLine(const std::string &number) {
    const FileVersion &input = planner.input;
    const std::vector<text::RunCommand> commands =
        text::runCommandsIn(input.text(), planner.folder, input.name());
    size_t index = 0;
    if (!llvm::to_integer(number, index) || index < 1 || index > commands.size())
      return llvm::createStringError("there is no RUN command " + number + ": " + input.name() + " has " +
                                     (commands.empty() ? "none" : withCommas(std::ssize(commands))));
    const Range range = input.lines().range(commands[index - 1].span.begin, commands[index - 1].span.end);
    llvm::Expected<PassList> list = passesOfCommand(commands[index - 1], planner.tool.get());
    if (!list)
      return llvm::createStringError(llvm::formatv("{0}:{1}: RUN command {2} can't be taken: {3}",
                                                   input.name(), range.line, number,
                                                   llvm::toString(list.takeError())));
    // The tool's other options are dropped, because one of them could load code.
    if (!list->toolOptions.empty())
      diagnostics.push_back({Severity::Warning, input.name(), range,
                             "only the passes of a RUN line are taken, and not " +
                                 llvm::join(std::exchange(list->toolOptions, {}), " ")});
    return addPasses(std::move(list), /*isTyped=*/false);
  }

  const Planner &planner;
  std::vector<Diagnostic> &diagnostics;
  std::vector<std::string> libraries;
  std::optional<SandboxPolicy> sandbox;
};

} // namespace

llvm::Expected<std::vector<PlannedStep>> Planner::plan(llvm::ArrayRef<StepSpec> specs,
                                                       std::vector<Diagnostic> &diagnostics) const {
  Plan plan(*this, diagnostics);
  for (const auto &[index, spec] : llvm::enumerate(specs))
    if (llvm::Error error = plan.add(spec, static_cast<int>(index)))
      return error;
  for (auto [index, step] : llvm::enumerate(plan.steps))
    step.number = static_cast<int>(index) + 1;
  return std::move(plan.steps);
}

bool Planner::takesInputWhole(llvm::ArrayRef<StepSpec> specs) const {
  return input.parts().size() > 1 && llvm::any_of(specs, [&](const StepSpec &spec) {
           if (spec.kind != StepKind::RunLine)
             return false;
           const std::vector<text::RunCommand> commands =
               text::runCommandsIn(input.text(), folder, input.name());
           size_t number = 0;
           return llvm::to_integer(spec.name, number) && number >= 1 && number <= commands.size() &&
                  !commands[number - 1].obstacle && !commands[number - 1].splits;
         });
}

std::vector<SuggestedStep> Planner::suggestSteps() const {
  constexpr size_t passesShown = 3;
  std::vector<SuggestedStep> all;
  for (const text::RunCommand &command : text::runCommandsIn(input.text(), folder, input.name())) {
    const int64_t number = std::ssize(all) + 1;
    SuggestedStep &suggested =
        all.emplace_back(command.isReproducer ? "Reproducer" : "RUN " + std::to_string(number),
                         runLineStep(number), input.lines().range(command.span.begin, command.span.end));
    llvm::Expected<PassList> list = passesOfCommand(command, tool.get());
    if (!list) {
      suggested.reason = llvm::toString(list.takeError());
      continue;
    }
    const llvm::ArrayRef<std::string> passes = list->passes;
    suggested.scripts = scriptsNamedBy(passes);
    suggested.title += ": " + llvm::join(llvm::map_range(passes.take_front(passesShown), bareNameOf), ", ");
    if (passes.size() > passesShown)
      suggested.title += " and " + withCommas(static_cast<int64_t>(passes.size() - passesShown)) + " more";
  }
  return all;
}

} // namespace loupe::engine
