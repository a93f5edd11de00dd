#include "report/Steps.h"

#include <llvm/ADT/StringExtras.h>

namespace loupe {

StepSpec transformStep(std::string_view text) {
  const auto [name, assignments] = llvm::StringRef(text).split(':');
  StepSpec step{.name = name.str()};
  for (const llvm::StringRef assignment : llvm::split(assignments, ','))
    if (const auto [key, value] = assignment.split('='); !assignment.empty())
      step.options.push_back({key.trim().str(), value.trim().str()});
  return step;
}

StepSpec passesStep(std::string pipeline) { return {StepKind::Passes, std::move(pipeline)}; }

StepSpec scheduleStep(std::string path) { return {StepKind::Schedule, std::move(path)}; }

StepSpec runLineStep(int64_t number) { return {StepKind::RunLine, std::to_string(number)}; }

const char *flagOf(StepKind kind) {
  return std::array{"-t", "--passes", "--schedule", "--run-line"}[static_cast<size_t>(kind)];
}

std::string spell(const StepSpec &step) {
  return step.options.empty() ? step.name : step.name + ":" + spell(step.options);
}

std::string spell(const std::vector<StepOption> &options) {
  return llvm::join(llvm::map_range(options, [](const StepOption &it) { return it.key + "=" + it.value; }),
                    ",");
}

} // namespace loupe
