#include "report/CommandLine.h"

#include "support/text/Text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

namespace loupe {
namespace {

std::string quoted(llvm::StringRef word) {
  if (!word.empty() && llvm::all_of(word, [](char it) {
        return llvm::isAlnum(it) || llvm::StringRef("_-./:=,@+").contains(it);
      }))
    return word.str();
  return "'" + llvm::join(llvm::split(word, '\''), "'\\''") + "'";
}

std::string fileOf(const Source &source) {
  return source.name == "<stdin>" ? "-" : source.name.starts_with('-') ? "./" + source.name : source.name;
}

} // namespace

std::string commandToRepeat(const Request &request, int run) {
  const char *verb = request.verb == Verb::Diff ? "diff" : request.verb == Verb::Replay ? "replay" : "run";
  std::vector<std::string> words = {"mlir-loupe", verb, fileOf(request.input)};
  if (request.verb == Verb::Diff)
    words.push_back(fileOf(request.other));
  const auto add = [&](const char *flag, const std::string &value) {
    if (!value.empty())
      words.insert(words.end(), {flag, value});
  };
  std::optional<int> line = request.selection.line;
  for (const StepSpec &step : request.steps) {
    if (step.site && request.steps.size() > 1)
      return "";
    if (step.site)
      line = LineIndex(request.input.bytes).lineAt(*step.site);
    add(flagOf(step.kind), spell(step));
  }
  add("--tool", request.tool);
  add("--before-tool", request.beforeTool);
  add("--function", request.selection.function.value_or(""));
  add("--line", line ? std::to_string(*line) : "");
  add("--cpu", request.cpu == defaultCpu ? "" : request.cpu);
  add("--lowering", request.lowering);
  add("--memory", request.memoryFile);
  for (const auto &[index, pin] : request.arguments)
    add("--arg", std::to_string(index) + "=" + pin.text);
  if (std::string share; request.tolerance) {
    llvm::raw_string_ostream(share) << llvm::format("%.15g", *request.tolerance);
    add("--tolerance", share);
  }
  for (const auto &[flag, paths] : {std::pair("--load-dialect-plugin", request.extensions.dialectPlugins),
                                    {"--load-pass-plugin", request.extensions.passPlugins},
                                    {"--irdl-file", request.extensions.irdlFiles}})
    for (const std::string &path : paths)
      add(flag, path);
  if (request.fastMath)
    words.emplace_back("--fast-math");
  if (request.foldWeights)
    words.emplace_back("--fold-weights");
  // Otherwise the estimate may have chosen the rewrites.
  if (request.choosesByRule || request.verb != Verb::Run)
    words.emplace_back("--no-cost");
  add("--only-run", std::to_string(run));
  return llvm::join(llvm::map_range(words, quoted), " ");
}

} // namespace loupe
