// MLIR's own language server, in a child process.
#pragma once

#include "lsp/rpc/Framing.h"
#include "report/Request.h"
#include "support/process/Subprocess.h"

#include <memory>
#include <stop_token>

namespace loupe::lsp {

/// The child answers each message that it is sent here with exactly one, and so never has a backlog.
class StockProcess {
public:
  static llvm::Expected<std::unique_ptr<StockProcess>> start(const Extensions &extensions,
                                                             const std::stop_token &stop);
  ~StockProcess();

  /// Both give the child's whole answer. After an error, which says how, the child has ended.
  llvm::Expected<json::Value> notify(llvm::StringRef method, json::Object params,
                                     const std::stop_token &stop);
  llvm::Expected<json::Value> request(llvm::StringRef method, json::Object params,
                                      const std::stop_token &stop);

private:
  StockProcess() = default;

  llvm::Error spawn(const Extensions &extensions);
  llvm::Expected<json::Value> exchange(json::Object message, const std::stop_token &stop);
  std::optional<json::Value> readAnswer();

  Subprocess child;
  std::FILE *input = nullptr;
  std::FILE *output = nullptr;
};

} // namespace loupe::lsp
