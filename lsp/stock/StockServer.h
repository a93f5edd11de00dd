// Wraps `mlir-lsp-server` so that it accepts any URI and UTF-16 positions, and restarts after a crash.
#pragma once

#include "lsp/Protocol.h"
#include "lsp/stock/StockProcess.h"

namespace loupe::lsp {

/// Blocks, and belongs to one thread. A new child is given each document when that is next needed.
class StockServer {
public:
  explicit StockServer(Extensions extensions) : extensions(std::move(extensions)) {}

  /// Text that the child can't survive gets a diagnostic that says so.
  json::Array diagnose(const OpenTextPtr &document, const std::stop_token &stop);
  /// A request with a `textDocument`, which is filled in here. Null where the text can't be parsed at all.
  llvm::Expected<json::Value> ask(const OpenTextPtr &document, llvm::StringRef method, json::Object params,
                                  const std::stop_token &stop);
  llvm::Expected<json::Value> toBytecode(const OpenTextPtr &document, const std::stop_token &stop);
  llvm::Expected<json::Value> fromBytecode(const std::string &uri, const std::stop_token &stop);
  void close(const std::string &uri, const std::stop_token &stop);

private:
  /// A document as the child knows it.
  struct Shadow {
    llvm::lsp::URIForFile uri;
    /// The version that the fields below are about.
    std::weak_ptr<OpenText> document;
    json::Array diagnostics;
    std::string notExact;
    /// Whether this version is kept from the child.
    bool refused = false;
    /// Whether the present child has this version, and whether it has any.
    bool current = false;
    bool open = false;
  };
  using Exchange = llvm::function_ref<llvm::Expected<json::Value>()>;

  Shadow &shadowOf(const std::string &uri);
  Shadow &show(const OpenTextPtr &document, const std::stop_token &stop);
  /// Tries a second child, as the first may have died of something else.
  llvm::Expected<json::Value> withChild(Exchange exchange, const std::stop_token &stop);
  llvm::Expected<json::Value> request(const OpenTextPtr &document, llvm::StringRef method,
                                      const json::Object &params, const std::stop_token &stop);
  void dropChild();

  Extensions extensions;
  std::unique_ptr<StockProcess> child;
  std::map<std::string, Shadow> shadows;
  int64_t madeUpNames = 0;
};

/// Makes a diagnostic whose source is Loupe, not MLIR.
json::Value errorAt(const OpenText &document, int64_t offset, std::string message);

} // namespace loupe::lsp
