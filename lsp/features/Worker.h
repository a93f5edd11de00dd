// A worker process, and the lane that waits for it.
#pragma once

#include "client/Client.h"
#include "lsp/Lane.h"
#include "lsp/features/Target.h"

namespace loupe::lsp {

/// The questions that one job may ask. Each blocks.
class Engine {
public:
  struct Survey {
    std::shared_ptr<const Catalog> catalog;
    std::shared_ptr<const Report> listing;
  };

  Engine(Session &session, Client &client, std::stop_token stop)
      : session(session), client(client), stop(std::move(stop)) {}

  llvm::Expected<std::shared_ptr<const Catalog>> catalog();
  /// The sites and diagnostics. Text with errors is no failure here.
  llvm::Expected<std::shared_ptr<const Report>> list(const Subject &subject);
  llvm::Expected<Survey> survey(const Subject &subject);
  /// Fails where the target's site is gone or can't take the transform.
  llvm::Expected<Report> run(const Target &target, const Wanted &wanted,
                             const Client::StageHandler &onStage = {});

private:
  Report ask(const Request &request, const Client::StageHandler &onStage = {});
  Request requestFor(Verb verb, const Subject &subject) const;
  llvm::Expected<int64_t> siteStart(const Target &target);

  Session &session;
  Client &client;
  std::stop_token stop;
};

class Worker {
public:
  using Answer = std::function<llvm::Expected<json::Value>(Engine &)>;

  explicit Worker(Session &session) : session(session) {}

  /// For short work, which ends early only if it hangs on a superseded `document`.
  void add(const DocumentPtr &document, std::function<void(Engine &)> job);
  void answer(CallPtr call, const DocumentPtr &document, Answer answer);
  /// For long work, with progress under `title`. Cancelling it kills the process.
  void answerWithProgress(CallPtr call, std::string title, Answer answer);

  Lane &lane() { return jobs; }

private:
  Session &session;
  Client client;
  Lane jobs;
};

/// "Vectorize pooling", or the name itself where the catalog lacks it.
std::string titleOf(const Catalog &catalog, llvm::StringRef transform);

} // namespace loupe::lsp
