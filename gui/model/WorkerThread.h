// A running worker process and the thread that waits for it. A new request cancels the previous one.
#pragma once

#include "client/Board.h"
#include "client/Client.h"
#include "gui/model/Background.h"
#include "gui/model/Lines.h"
#include "viz/model/View.h"

#include <QObject>

#include <condition_variable>
#include <mutex>
#include <thread>

namespace loupe::gui {

/// A report with its view, which points into it.
struct ViewedReport : Report {
  explicit ViewedReport(Report report) : Report(std::move(report)), shown(*this) {}
  ViewedReport(const ViewedReport &) = delete;

  const view::ReportView shown;
};
using ReportPtr = std::shared_ptr<const ViewedReport>;

struct Question {
  /// The source text is filled in from `input` and `other`, off the UI thread.
  Request request;
  Bytes input;
  Bytes other;
  /// Where to run the benchmark that the request wants.
  std::optional<Board> board;
};

struct Answer {
  ReportPtr report;
  /// Maps lines across `Report::edits`.
  std::shared_ptr<const LineMap> lines;
  bool last = false;
  /// What the board measured. The report already has them.
  std::shared_ptr<const Timings> timings;
};

class WorkerThread : public QObject {
public:
  using Handler = std::function<void(const Answer &)>;

  WorkerThread();
  ~WorkerThread() override;

  /// `handler` gets each stage on the UI thread, unless it was superseded or cancelled by then.
  void ask(Question question, Handler handler);
  void cancel();
  bool isBusy() const { return busy; }
  int workerPid() const { return client.workerPid(); }
  /// How many parts of the running stage are done.
  StageProgress progress() const { return busy ? parts : StageProgress(); }

  /// Called on the UI thread when that changes between two answers.
  std::function<void()> onProgress;

private:
  struct Job {
    Question question;
    uint64_t generation = 0;
    std::stop_token stop;
  };

  void serve(const std::stop_token &closing);
  void run(Job &job);

  uint64_t generation = 0;
  bool busy = false;
  StageProgress parts;
  Handler onAnswer;
  std::stop_source stopJob;

  Client client;
  std::mutex mutex;
  std::condition_variable_any wake;
  std::optional<Job> waiting;
  std::jthread server;
};

} // namespace loupe::gui
