#include "engine/steps/Pipeline.h"

#include "passes/vector-index/VectorIndex.h"

#include <llvm/ADT/ScopeExit.h>
#include <mlir/Dialect/Transform/IR/TransformDialect.h>
#include <mlir/InitAllPasses.h>
#include <mlir/Pass/Pass.h>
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
                                 (cause.contains("does not refer to a registered pass")
                                      ? "; if your own opt program has it, name that with --tool"
                                      : "; `mlir-opt --help` lists the options of each pass"));
}

/// MLIR nests a pass by itself only if it is given as a flag. In a pipeline's text it does not.
llvm::Error addNested(OpPassManager &manager, StringRef pass) {
  if (pass.ends_with(")")) {
    const auto [anchor, inner] = pass.drop_back().split('(');
    return addNested(anchor == "any" ? manager.nestAny() : manager.nest(anchor), inner);
  }
  const auto [name, braced] = pass.split('{');
  const PassRegistryEntry *entry = PassPipelineInfo::lookup(name.trim());
  entry = entry ? entry : PassInfo::lookup(name.trim());
  manager.setNesting(OpPassManager::Nesting::Implicit);
  if (entry && succeeded(entry->addToPipeline(manager, braced.drop_back(!braced.empty()),
                                              [](const Twine &) { return failure(); })))
    return llvm::Error::success();
  return parseInto(manager, pass);
}

/// `canScheduleOn` is for passes and their manager alone, and a pass's name does not tell where it can run.
struct PassScope : Pass {
  static bool takes(const Pass &pass, Operation *op) {
    return (pass.*static_cast<bool (Pass::*)(Operation *) const>(&PassScope::canScheduleOn))(op);
  }
};

/// As for a pass on any kind of function, which names no op to be nested under.
bool needsNesting(const std::string &pass, ModuleOp module) {
  OpPassManager manager(ModuleOp::getOperationName());
  llvm::cantFail(addNested(manager, pass));
  return manager.size() == 1 && !PassScope::takes(*manager.begin(), module);
}

void moveOps(ModuleOp from, ModuleOp to) {
  to.getBody()->getOperations().splice(to.getBody()->end(), from.getBody()->getOperations());
}

/// Every pass and every schedule that our own MLIR runs goes through here.
llvm::Error runUnder(const std::optional<SandboxPolicy> &sandbox, llvm::function_ref<void()> work) {
  return sandbox ? runSandboxed(*sandbox, work) : (work(), llvm::Error::success());
}

bool isBalanced(StringRef pipeline) {
  return pipeline.count('(') == pipeline.count(')') && pipeline.count('{') == pipeline.count('}');
}

} // namespace

void registerPasses() {
  static const bool registered = (registerAllPasses(), true);
  std::ignore = registered;
}

std::vector<std::string> scriptsNamedBy(llvm::ArrayRef<std::string> passes) {
  std::vector<std::string> scripts;
  for (const StringRef pass : passes)
    // A path may hold blanks, or be followed by another option.
    for (const StringRef separators : {"{}=,\"'", "{}=,\"' "}) {
      SmallVector<StringRef> words;
      llvm::SplitString(pass.split('{').second, words, separators);
      llvm::append_range(scripts, llvm::make_filter_range(words, leadsToScript));
    }
  return scripts;
}

bool holdsScript(Operation *root) {
  return root
      ->walk([](Operation *op) {
        return op->getName().getStringRef().contains("transform.") ? WalkResult::interrupt()
                                                                   : WalkResult::advance();
      })
      .wasInterrupted();
}

bool isPass(StringRef name) {
  registerPasses();
  return PassInfo::lookup(name) || PassPipelineInfo::lookup(name);
}

StringRef bareNameOf(StringRef pass) {
  const StringRef nested = pass.split('{').first.rtrim(')');
  return nested.substr(nested.rfind('(') + 1);
}

StringRef withoutAnchor(StringRef pipeline, StringRef anchor) {
  const auto [name, rest] = pipeline.trim().split('(');
  int depth = 1;
  const StringRef inner = rest.take_while([&](char it) { return (depth += (it == '(') - (it == ')')) > 0; });
  return name.trim() == anchor && inner.size() + 1 == rest.size() ? inner : pipeline.trim();
}

llvm::Expected<std::vector<std::string>> flattenPipeline(StringRef pipeline) {
  registerPasses();
  pipeline = withoutAnchor(pipeline, ModuleOp::getOperationName());
  // MLIR's own parser has the words for a bracket that is missing.
  if (OpPassManager trial; !isBalanced(pipeline))
    if (llvm::Error error = parseInto(trial, pipeline))
      return error;
  std::vector<std::string> passes;
  flatten(pipeline, "", passes);
  return passes;
}

llvm::Expected<std::vector<std::string>> splitPipeline(StringRef pipeline) {
  std::vector<std::string> passes;
  if (llvm::Error error = flattenPipeline(pipeline).moveInto(passes))
    return error;
  for (const std::string &pass : passes)
    if (OpPassManager trial(ModuleOp::getOperationName()); llvm::Error error = addNested(trial, pass))
      return error;
  return passes;
}

std::optional<PassFailure> runOn(Draft &draft, const std::string &subject,
                                 const std::optional<SandboxPolicy> &sandbox,
                                 llvm::function_ref<LogicalResult(ModuleOp)> work) {
  MLIRContext *context = draft.root().getContext();
  std::optional<PassFailure> failure;
  const ScopedDiagnosticHandler handler(context, [&](mlir::Diagnostic &diagnostic) {
    if (failure || diagnostic.getSeverity() != DiagnosticSeverity::Error)
      return;
    Operation *original = draft.sourceAt(diagnostic.getLocation());
    std::string place;
    if (const auto elsewhere = dyn_cast<FileLineColLoc>(diagnostic.getLocation());
        elsewhere && !original && elsewhere.getFilename() != parsedBufferName)
      place = " at " + elsewhere.getFilename().str() + ":" + std::to_string(elsewhere.getLine());
    failure = {subject + " failed" + place + ": " + vector_index::swapOut(diagnostic.str()), original};
  });
  const auto resources = startResources(*context);
  bool passed = false;
  if (llvm::Error refusal =
          runUnder(sandbox, [&] { passed = succeeded(work(draft.part.top(draft.root()))); }))
    return PassFailure{subject + " " + llvm::toString(std::move(refusal))};
  if (!passed)
    return failure.value_or(PassFailure{subject + " failed"});
  bool madeResources = false;
  resources->getBlobMap([&](const auto &blobs) { madeResources = !blobs.empty(); });
  if (madeResources)
    return PassFailure{subject +
                       " makes new resources, which an edit can't add; name mlir-opt with --tool to run it"};
  return std::nullopt;
}

std::optional<PassFailure> runPass(Draft &draft, const std::string &pass,
                                   const std::optional<SandboxPolicy> &sandbox, TransformLibrary &library) {
  MLIRContext *context = draft.root().getContext();
  PassManager manager(context, ModuleOp::getOperationName());
  llvm::cantFail(addNested(needsNesting(pass, draft.root()) ? manager.nestAny() : manager, pass));

  const auto loaded = [&] {
    auto *dialect = context->getLoadedDialect<transform::TransformDialect>();
    return dialect ? dialect->getLibraryModule() : nullptr;
  };
  if (library)
    moveOps(*library, loaded());
  const llvm::scope_exit takeLibraryBack([&] {
    if (loaded())
      moveOps(loaded(), *(library = ModuleOp::create(UnknownLoc::get(context))));
  });

  return runOn(draft, "the pass", sandbox, [&](ModuleOp module) { return manager.run(module); });
}

analysis::cost::FirstPasses asFirstPasses(std::vector<std::string> passes) {
  if (passes.empty())
    return nullptr;
  return [passes = std::move(passes)](ModuleOp module, analysis::LoweringLog *log) -> llvm::Error {
    std::string cause;
    const ScopedDiagnosticHandler handler(module.getContext(), [&](mlir::Diagnostic &diagnostic) {
      if (diagnostic.getSeverity() == DiagnosticSeverity::Error && cause.empty())
        cause = ": " + StringRef(diagnostic.str()).split('\n').first.take_front(200).str();
    });
    std::optional<SandboxPolicy> sandbox = {{scriptsNamedBy(passes)}};
    if (sandbox->scriptPaths.empty() && !holdsScript(module))
      sandbox.reset();
    for (const std::string &pass : passes) {
      PassManager manager(module.getContext(), ModuleOp::getOperationName());
      llvm::cantFail(addNested(manager, needsNesting(pass, module) ? "any(" + pass + ")" : pass));
      if (log) {
        std::string spelled;
        llvm::raw_string_ostream out(spelled);
        llvm::interleave(manager, out, [&](Pass &each) { each.printAsTextualPipeline(out); }, ",");
        log->passes.push_back(spelled);
      }
      bool passed = false;
      if (llvm::Error refusal = runUnder(sandbox, [&] { passed = succeeded(manager.run(module)); }))
        return llvm::createStringError("'" + pass + "' of --lowering " + llvm::toString(std::move(refusal)));
      if (!passed)
        return llvm::createStringError("'" + pass + "' of --lowering failed" + cause);
    }
    return llvm::Error::success();
  };
}

} // namespace loupe::engine
