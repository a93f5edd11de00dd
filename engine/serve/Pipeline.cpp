#include "engine/serve/Pipeline.h"

#include "passes/vector-index/VectorIndex.h"

#include <mlir/InitAllPasses.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Pass/PassRegistry.h>

namespace loupe::engine {
namespace {

using namespace mlir;
using llvm::StringRef;

void flatten(StringRef pipeline, const std::string &opening, std::vector<std::string> &passes) {
  int depth = 0;
  size_t begin = 0;
  for (size_t at = 0; at <= pipeline.size(); ++at) {
    const char next = at < pipeline.size() ? pipeline[at] : ',';
    depth += StringRef("({").contains(next) - StringRef(")}").contains(next);
    if (next != ',' || depth > 0)
      continue;
    const StringRef item = pipeline.slice(std::exchange(begin, at + 1), at).trim();
    if (item.ends_with(")")) {
      const auto [anchor, inner] = item.drop_back().split('(');
      flatten(inner, opening + anchor.trim().str() + "(", passes);
    } else if (!item.empty()) {
      passes.push_back(opening + item.str() + std::string(StringRef(opening).count('('), ')'));
    }
  }
}

llvm::Error parseInto(OpPassManager &manager, StringRef pipeline) {
  std::string problem;
  llvm::raw_string_ostream out(problem);
  if (succeeded(parsePassPipeline(pipeline, manager, out)))
    return llvm::Error::success();
  StringRef cause = StringRef(problem).split('\n').first;
  cause = cause.contains("error: ") ? cause.split("error: ").second : cause;
  return llvm::createStringError("bad pipeline: " + cause +
                                 "; `mlir-opt --help` lists the passes and their options");
}

void restoreOtherFunctions(const FileVersion &document, size_t part, Draft &draft, StringRef keep) {
  llvm::StringMap<Operation *> originals;
  for (const Function &function : document.functions())
    if (function.part == part && function.name != keep)
      originals[function.name] = function.op;
  draft.root().walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
    if (Operation *original = originals.lookup(function.getName()))
      draft.restore(function, original);
    return WalkResult::skip();
  });
}

llvm::Error runOnDraft(Draft &draft, const std::string &pass) {
  MLIRContext *context = draft.root().getContext();
  PassManager manager(context, ModuleOp::getOperationName(), OpPassManager::Nesting::Implicit);
  if (llvm::Error error = parseInto(manager, pass))
    return error;
  std::string problem;
  const ScopedDiagnosticHandler handler(context, [&](mlir::Diagnostic &diagnostic) {
    if (problem.empty() && diagnostic.getSeverity() == DiagnosticSeverity::Error)
      problem = ": " + vector_index::swapOut(diagnostic.str());
  });
  const auto resources = startResources(*context);
  if (failed(manager.run(topModule(draft.root()))))
    return llvm::createStringError("the pass failed" + problem);
  bool madeResources = false;
  resources->getBlobMap([&](const auto &blobs) { madeResources = !blobs.empty(); });
  if (madeResources)
    return llvm::createStringError(
        "the pass makes new resources, which an edit can't add; run it with mlir-opt "
        "and compare the files with `mlir-loupe diff`");
  return llvm::Error::success();
}

} // namespace

llvm::Expected<std::vector<std::string>> splitPipeline(StringRef pipeline) {
  static const bool registered = (registerAllPasses(), true);
  std::ignore = registered;
  pipeline = pipeline.trim();
  if (pipeline.starts_with("builtin.module(") && pipeline.ends_with(")"))
    pipeline = pipeline.split('(').second.drop_back();
  OpPassManager trial(ModuleOp::getOperationName(), OpPassManager::Nesting::Implicit);
  if (llvm::Error error = parseInto(trial, pipeline))
    return error;
  std::vector<std::string> passes;
  flatten(pipeline, "", passes);
  return passes;
}

llvm::Expected<Revision> runPass(const FileVersionPtr &document, const std::string &pass,
                                 const std::optional<std::string> &function) {
  Drafts drafts;
  for (auto [index, placed] : llvm::enumerate(document->parts())) {
    auto isSelected = [&](const Function &it) { return it.part == index && it.name == function; };
    if (!placed.part->root || (function && llvm::none_of(document->functions(), isSelected)))
      continue;
    // A pass sees a skipped function as a declaration, and might drop or rewrite it.
    if (!placed.part->skipped.empty())
      return llvm::createStringError("a pass needs the whole module, and a function in it can't be read");
    Draft &draft = *(drafts[index] = std::make_unique<Draft>(*placed.part));
    if (llvm::Error error = runOnDraft(draft, pass))
      return error;
    if (function)
      restoreOtherFunctions(*document, index, draft, *function);
  }
  return revise(document, drafts);
}

} // namespace loupe::engine
