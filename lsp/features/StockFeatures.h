// Diagnostics, and all else that MLIR's own server answers.
#pragma once

#include "lsp/features/Worker.h"
#include "lsp/stock/StockServer.h"

namespace loupe::lsp {

class StockFeatures {
public:
  /// `worker` is asked for clearer words, and only about text that has errors.
  StockFeatures(ServerState &session, Worker &worker)
      : session(session), worker(worker), server(session.extensions) {}

  /// Skipped if the version is superseded before its turn.
  void diagnose(const TextOnCore &subject);
  void close(const OpenText &document);

  /// Hover, definition, references, completion and symbols.
  void forward(const OpenTextPtr &document, Message message);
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
  void publish(const OpenText &document, json::Array diagnostics);
  /// With a tool, it is that which says what is wrong with the text.
  void askTool(const TextOnCore &subject);
  void clarify(const TextOnCore &subject, json::Array diagnostics);

  ServerState &session;
  Worker &worker;
  /// Keeps an old version's diagnostics from following a newer one's.
  std::mutex publishing;
  StockServer server;
  JobQueue jobs;
};

} // namespace loupe::lsp
