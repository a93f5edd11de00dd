#include "gui/model/WorkerThread.h"

namespace loupe::gui {

WorkerThread::WorkerThread() : server([this](const std::stop_token &closing) { serve(closing); }) {}

WorkerThread::~WorkerThread() { cancel(); }

void WorkerThread::ask(Question question, Handler handler) {
  cancel();
  busy = true;
  parts = {};
  onAnswer = std::move(handler);
  stopJob = {};
  const std::scoped_lock lock(mutex);
  waiting = Job{std::move(question), generation, stopJob.get_token()};
  wake.notify_one();
}

void WorkerThread::cancel() {
  ++generation;
  if (std::exchange(busy, false))
    stopJob.request_stop();
}

void WorkerThread::serve(const std::stop_token &closing) {
  while (!closing.stop_requested()) {
    client.warmUp();
    std::unique_lock lock(mutex);
    if (!wake.wait(lock, closing, [&] { return waiting.has_value(); }))
      return;
    Job job = *std::exchange(waiting, std::nullopt);
    lock.unlock();
    if (!job.stop.stop_requested())
      run(job);
  }
}

void WorkerThread::run(Job &job) {
  Request &request = job.question.request;
  if (job.question.input.valid())
    request.input.bytes = job.question.input.get();
  if (job.question.other.valid())
    request.other.bytes = job.question.other.get();

  std::shared_ptr<const LineMap> lines;
  std::shared_ptr<const Timings> timings;
  auto deliver = [&](Report report, bool last) {
    if (!lines)
      lines = std::make_shared<LineMap>(request.input.bytes, report.edits);
    const Answer answer{std::make_shared<ViewedReport>(std::move(report)), lines, last, timings};
    QMetaObject::invokeMethod(this, [this, answer, asked = job.generation] {
      if (asked != generation)
        return;
      busy = !answer.last;
      parts = {};
      // A copy, as the handler may ask the next question.
      const Handler handler = onAnswer;
      handler(answer);
    });
  };
  client.onCount = [this, asked = job.generation](Stage, StageProgress counted) {
    QMetaObject::invokeMethod(this, [=, this] {
      if (asked != generation || !onProgress)
        return;
      parts = counted;
      onProgress();
    });
  };
  Report report = client.ask(request, [&](const Report &stage) { deliver(stage, false); }, job.stop);
  if (job.question.board)
    timings = measureOnBoard(report, *job.question.board, request.benchmarkSeconds, job.stop);
  report.benchmark.reset();
  deliver(std::move(report), true);
}

} // namespace loupe::gui
