// check-as-transform TRANSFORM BEFORE AFTER: checks the second file as if that transform had made it of the
// first, and prints the JSON report. It lets a test plant a bug in a transform's output.

#include "engine/check/CheckFunctions.h"
#include "engine/serve/Workspace.h"
#include "passes/Registry.h"
#include "viz/writers/Json.h"

#include <llvm/Support/MemoryBuffer.h>

using namespace loupe;

int main(int count, char **words) {
  const llvm::ExitOnError orExit("check-as-transform: ");
  const auto transform =
      llvm::find_if(passes::transforms(), [&](const auto &it) { return count == 4 && it.name == words[1]; });
  if (transform == passes::transforms().end())
    orExit(llvm::createStringError("give a transform and two files"));
  const auto textOf = [&](const char *path) {
    return std::make_shared<const std::string>(
        orExit(llvm::errorOrToExpected(llvm::MemoryBuffer::getFileOrSTDIN(path)))->getBuffer());
  };
  engine::Workspace workspace(/*cacheFolder=*/"");
  const engine::FileVersionPtr before = orExit(workspace.open(words[2], textOf(words[2]), false, nullptr));
  const engine::FileVersionPtr after = orExit(engine::FileVersion::read(
      words[3], textOf(words[3]), {workspace.context(), false, nullptr, before.get()}));

  Report report{.diagnostics = after->diagnostics()};
  std::vector<engine::ComparedFunction> subjects =
      engine::compareFiles(before, after, std::nullopt, {.check = true}, report);
  engine::StepResults results;
  engine::StepResults::AppliedStep &applied = results.applied.emplace_back();
  applied.alone.steps.emplace_back().invocation.transform = &*transform;
  applied.input = before;
  applied.output = after;
  for (const FunctionReport &function : report.functions)
    applied.step.rewrites.push_back({.functionId = function.id});
  const Request request;
  engine::checkResults(subjects, results, {request, orExit(coreNamed(request.cpu)), nullptr});
  llvm::outs() << viz::writeJson(report);
}
