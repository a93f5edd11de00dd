// MLIR's registered passes, run one at a time so that each is a step.
#pragma once

#include "analysis/codegen/Compile.h"
#include "engine/edit/Draft.h"

namespace loupe::engine {

/// `func.func(cse,canonicalize)` gives `func.func(cse)` and `func.func(canonicalize)`. An outer
/// `builtin.module(...)` is optional. An error names what is not a pass or an option.
llvm::Expected<std::vector<std::string>> splitPipeline(llvm::StringRef pipeline);

/// Like `splitPipeline`, but accepts passes that our MLIR does not have.
llvm::Expected<std::vector<std::string>> flattenPipeline(llvm::StringRef pipeline);

/// What `anchor(...)` holds, if that is the whole pipeline, and else the pipeline.
llvm::StringRef withoutAnchor(llvm::StringRef pipeline, llvm::StringRef anchor);

/// Makes MLIR's passes known by name, also to `transform.apply_registered_pass`.
void registerPasses();

bool isPass(llvm::StringRef name);

/// `cse`, of `func.func(cse{…})`.
llvm::StringRef bareNameOf(llvm::StringRef pass);

/// The transform scripts that the options of the passes name, as files or as folders.
std::vector<std::string> scriptsNamedBy(llvm::ArrayRef<std::string> passes);

/// Whether any op under `root` is of a transform script, which a pass might interpret.
bool holdsScript(mlir::Operation *root);

struct PassFailure {
  std::string message;
  /// The written op that it is about, if that is known.
  mlir::Operation *original = nullptr;
};

/// What `transform-preload-library` loaded for one part. MLIR keeps that in the context, where the next part
/// and the next request would find it. So it is there only while a pass runs.
using TransformLibrary = mlir::OwningOpRef<mlir::ModuleOp>;

/// Runs `work` on the draft's module. `subject` names it in a failure: "the pass".
std::optional<PassFailure> runOn(Draft &draft, const std::string &subject,
                                 const std::optional<SandboxPolicy> &sandbox,
                                 llvm::function_ref<mlir::LogicalResult(mlir::ModuleOp)> work);

/// `pass` is one of those from `splitPipeline`.
std::optional<PassFailure> runPass(Draft &draft, const std::string &pass,
                                   const std::optional<SandboxPolicy> &sandbox, TransformLibrary &library);

/// For `--lowering`. `passes` are from `splitPipeline`; with none, the function is null.
analysis::cost::FirstPasses asFirstPasses(std::vector<std::string> passes);

} // namespace loupe::engine
