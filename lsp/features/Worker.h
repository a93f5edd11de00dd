// A worker process, and the queue that waits for it.
#pragma once

#include "client/Client.h"
#include "lsp/JobQueue.h"
#include "lsp/features/Progress.h"
#include "lsp/features/Target.h"

namespace loupe::lsp {

inline constexpr Wanted editsOnly{.baselines = false, .callers = false};

/// The requests that a job can send to its worker. Each call blocks.
class Engine {
public:
  struct Survey {
    std::shared_ptr<const Catalog> catalog;
    std::shared_ptr<const Report> listing;
  };

  Engine(ServerState &session, Client &client, std::stop_token stop, Progress *progress = nullptr)
      : session(session), client(client), stop(std::move(stop)), progress(progress) {}

  llvm::Expected<std::shared_ptr<const Catalog>> catalog();
  /// The sites and diagnostics. Text with errors is no failure here.
  llvm::Expected<std::shared_ptr<const Report>> list(const RequestContext &subject);
  llvm::Expected<Survey> survey(const RequestContext &subject);
  /// Finds the target in the current text. Fails if its op is gone or ambiguous.
  llvm::Expected<Target> locate(Target target);
  /// Fails where the target's site is gone or can't take the transform.
  llvm::Expected<Report> run(const Target &target, const Wanted &wanted,
                             const Client::StageHandler &onStage = {});
  llvm::Expected<Report> profile(const RequestContext &subject, const Wanted &wanted,
                                 const Client::StageHandler &onStage = {});

private:
  Report ask(const Request &request, const Client::StageHandler &onStage = {});
  Request requestFor(Verb verb, const RequestContext &subject) const;
  llvm::Expected<int64_t> siteStart(const Target &target);

  ServerState &session;
  Client &client;
  std::stop_token stop;
  Progress *progress;
};

class Worker {
public:
  using Answer = std::function<llvm::Expected<json::Value>(Engine &)>;

  explicit Worker(ServerState &session) : session(session) {}

  /// For short work, which ends early only if it hangs on a superseded `document`.
  void add(const OpenTextPtr &document, std::function<void(Engine &)> job);
  void answer(CallPtr call, const OpenTextPtr &document, Answer answer);
  /// For long work, with progress under `title`. Cancelling it kills the process.
  void answerWithProgress(CallPtr call, std::string title, Answer answer);

  JobQueue &queue() { return jobs; }

private:
  ServerState &session;
  Client client;
  JobQueue jobs;
};

/// "Vectorize pooling", or the name itself where the catalog lacks it.
std::string titleOf(const Catalog &catalog, llvm::StringRef transform);

/// Orders the sites of one op for the user: those that apply, then those that only approximate, then the
/// rest.
int rankOf(const Catalog &catalog, const Site &site);

} // namespace loupe::lsp
