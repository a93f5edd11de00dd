// Diagnostics, hover and the other features that come from the stock server, `mlir-lsp-server`.
#pragma once

#include "lsp/features/Worker.h"
#include "lsp/stock/StockServer.h"

namespace loupe::lsp {

class StockFeatures {
public:
  /// `worker` supplies clearer error messages, and is asked only about text that has errors.
  StockFeatures(ServerState &session, Worker &worker)
      : session(session), worker(worker), server(session.extensions) {}

  /// Skipped if the version is superseded before its turn.
  void diagnose(const RequestContext &subject);
  void close(const OpenText &document);

  /// Hover, definition, references, completion and symbols. `amend` may add to the answer.
  void forward(const OpenTextPtr &document, Message message,
               std::function<json::Value(json::Value)> amend = {});
  void toBytecode(const OpenTextPtr &document, CallPtr call);
  void fromBytecode(std::string uri, CallPtr call);
  /// Gives `next` the quick fixes that add `expected-error` comments, for the parameters of a code action
  /// request.
  void quickFixes(const OpenTextPtr &document, const json::Value &params, const CallPtr &call,
                  std::function<void(json::Array)> next);

  JobQueue &queue() { return jobs; }

private:
  void answer(CallPtr call, const OpenTextPtr &document,
              std::function<llvm::Expected<json::Value>(const std::stop_token &)> answer);
  void publish(const OpenText &document, json::Array diagnostics, bool closing = false);
  /// With `--tool`, the diagnostics come from the user's tool.
  void askTool(const RequestContext &subject);
  void clarify(const RequestContext &subject, json::Array diagnostics);

  ServerState &session;
  Worker &worker;
  /// Keeps an old version's diagnostics from following a newer one's.
  std::mutex publishing;
  StockServer server;
  JobQueue jobs;
};

} // namespace loupe::lsp
