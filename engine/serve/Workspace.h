// What the worker keeps between requests: the dialects, and the last input, parsed.
#pragma once

#include "engine/cost/CostCache.h"
#include "engine/document/FileVersion.h"
#include "report/Request.h"

namespace loupe::engine {

class Workspace {
public:
  /// Estimates are kept in `cacheFolder`, unless that is empty.
  explicit Workspace(std::string cacheFolder);

  /// Only the first call has an effect, because a plugin can't be unloaded.
  llvm::Error extend(const Extensions &extensions);

  /// Like `Tool::find`, but reuses the tool that read the last input until it is rebuilt.
  llvm::Expected<ToolPtr> tool(const std::string &name);

  /// These two replace the context, so no `FileVersion` from before the call may still be in use.
  void startAfresh();
  llvm::Expected<FileVersionPtr> open(const std::string &name, std::shared_ptr<const std::string> bytes,
                                      bool isolateCrashes, const ToolPtr &tool);
  mlir::MLIRContext &context() { return *current; }

  /// For idle time: makes the context that the next new input will need.
  void prepare();

  CostCache costCache;

private:
  std::unique_ptr<mlir::MLIRContext> newContext() const;

  mlir::DialectRegistry registry;
  std::optional<std::string> extensionError;
  std::unique_ptr<mlir::MLIRContext> spare;
  std::unique_ptr<mlir::MLIRContext> current;
  std::shared_ptr<const std::string> inputBytes;
  ToolPtr inputTool;
  FileVersionPtr input;
  int uses = 0;
};

} // namespace loupe::engine
