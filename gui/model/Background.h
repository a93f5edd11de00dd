// Helpers that keep slow work off the UI thread.
#pragma once

#include <QEventLoop>
#include <QThread>

#include <future>
#include <memory>
#include <string>

namespace loupe::gui {

/// One version of a text. It is put together by the first thread that reads it, which is never the UI's.
using Bytes = std::shared_future<std::string>;

template <typename Make> Bytes lazyBytes(Make make) {
  return std::async(std::launch::deferred, std::move(make)).share();
}

/// Runs file work on another thread and waits. The window goes on painting; keys and clicks queue up.
template <typename Work> void whilePainting(Work work) {
  const std::unique_ptr<QThread> thread(QThread::create(std::move(work)));
  QEventLoop loop;
  QObject::connect(thread.get(), &QThread::finished, &loop, &QEventLoop::quit);
  thread->start();
  loop.exec(QEventLoop::ExcludeUserInputEvents);
  thread->wait();
}

} // namespace loupe::gui
