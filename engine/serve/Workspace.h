// What the worker keeps between requests: the dialects, and the last input, parsed.
#pragma once

#include "engine/document/FileVersion.h"
#include "engine/serve/PriceBook.h"
#include "report/Request.h"

namespace loupe::engine {

class Workspace {
public:
  Workspace();

  /// The first call decides: a plugin can't be unloaded.
  llvm::Error extend(const Extensions &extensions);

  /// No document from before this call may be in use.
  llvm::Expected<FileVersionPtr> open(const std::string &name, std::shared_ptr<const std::string> bytes,
                                      bool wary);
  mlir::MLIRContext &context() { return *current; }

  /// For idle time: makes the context that the next new input will need.
  void prepare();

  PriceBook prices;

private:
  std::unique_ptr<mlir::MLIRContext> newContext() const;

  mlir::DialectRegistry registry;
  std::optional<std::string> extensionError;
  std::unique_ptr<mlir::MLIRContext> spare;
  std::unique_ptr<mlir::MLIRContext> current;
  std::shared_ptr<const std::string> inputBytes;
  FileVersionPtr input;
  int uses = 0;
};

} // namespace loupe::engine
