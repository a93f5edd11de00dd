// One version of an open text. Each job holds the version that it was asked about.
#pragma once

#include "lsp/text/TextBuffer.h"
#include "report/Report.h"

#include <atomic>
#include <memory>
#include <mutex>

namespace loupe::lsp {

/// A thread-safe cache.
template <typename T> class Memo {
public:
  std::shared_ptr<const T> find(const std::string &key) {
    const std::lock_guard lock(mutex);
    const auto found = values.find(key);
    return found == values.end() ? nullptr : found->second;
  }

  std::shared_ptr<const T> keep(const std::string &key, T value) {
    const std::lock_guard lock(mutex);
    return values[key] = std::make_shared<const T>(std::move(value));
  }

private:
  std::mutex mutex;
  std::map<std::string, std::shared_ptr<const T>> values;
};

struct LayerHint {
  int64_t offset = 0;
  std::string label;
  std::string tooltip;
};

/// What the editor shows of a profile.
struct ProfileNotes {
  std::vector<LayerHint> hints;
  /// The Markdown for a hover on each line, counted from 1.
  std::map<int64_t, std::string> hovers;
};

struct OpenText {
  OpenText(std::string uri, int64_t version, TextBuffer text)
      : uri(std::move(uri)), version(version), text(std::move(text)) {}

  const std::string uri;
  const int64_t version;
  const TextBuffer text;
  /// Set once the editor has changed or closed it.
  std::atomic<bool> superseded = false;

  /// The worker's results for this version are cached for as long as the version lives.
  Memo<Report> sitesByCore;
  Memo<std::string> lensTitles;
  Memo<ProfileNotes> notesByCore;
};
using OpenTextPtr = std::shared_ptr<OpenText>;

} // namespace loupe::lsp
