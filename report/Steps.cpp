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

std::string spell(const StepSpec &step) {
  return step.options.empty() ? step.name : step.name + ":" + spell(step.options);
}

std::string spell(const std::vector<StepOption> &options) {
  return llvm::join(llvm::map_range(options, [](const StepOption &it) { return it.key + "=" + it.value; }),
                    ",");
}

} // namespace loupe
