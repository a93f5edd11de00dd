// Dispatches each LSP method to its feature, on the right queue.
#pragma once

#include "lsp/OpenTexts.h"
#include "lsp/features/StockFeatures.h"

namespace loupe::lsp {

struct ServerOptions {
  std::string cpu;
  bool fastMath = false;
  bool foldWeights = false;
  Extensions extensions;
  std::string tool;
  /// Finishes all work on each message before it reads the next, so that the output's order is fixed.
  bool lockstep = false;
};

/// Its thread only reads messages and keeps the texts, so a change or a cancellation is seen at once.
class Server {
public:
  Server(Connection &connection, ServerOptions options);
  ~Server();

  /// Until `exit` or the end of the input. Returns whether `shutdown` came first.
  bool run();

private:
  enum class Phase { Starting, Serving, ShutDown };

  void onNotification(const Message &message);
  /// A returned error is sent as the response.
  llvm::Error onRequest(Message &message);

  llvm::Error initialize(Message &message);
  llvm::Error shutdown(Message &message);
  llvm::Error hover(Message &message, const RequestContext &subject);
  llvm::Error forwardToStock(Message &message, const RequestContext &subject);
  llvm::Error convertToBytecode(Message &message, const RequestContext &subject);
  llvm::Error convertFromBytecode(Message &message);
  llvm::Error codeAction(Message &message, const RequestContext &subject);
  llvm::Error resolveCodeAction(Message &message);
  llvm::Error codeLens(Message &message, const RequestContext &subject);
  llvm::Error resolveCodeLens(Message &message);
  llvm::Error inlayHint(Message &message, const RequestContext &subject);
  llvm::Error executeCommand(Message &message);
  llvm::Error previewPage(Message &message);
  llvm::Error rewrittenText(Message &message);
  llvm::Error listCores(Message &message);

  void textArrived(llvm::Expected<OpenTextPtr> document);
  void showError(llvm::Error error);
  void readCostSettings(const json::Value &settings);
  void chooseCore(const std::string &name);
  llvm::Expected<RequestContext> subjectAt(const json::Value &params, llvm::StringRef uriPath);
  llvm::Expected<Target> targetIn(const json::Value &value);
  /// A queue hands work only to those after it.
  std::array<JobQueue *, 5> queues();
  void finishWork(JobQueue::Clock::duration patience);
  void finishLastAnswers();

  ServerOptions options;
  CostSettings costs;
  ServerState session;
  Phase phase = Phase::Starting;
  OpenTexts documents;
  /// Each kind of request has its own worker, so that a slow estimate never delays a code action.
  Worker actions;
  Worker previews;
  Worker lenses;
  Worker hints;
  StockFeatures stock;
};

} // namespace loupe::lsp
