// JSON-RPC with the editor. LLVM's own transport ends at the first malformed message, and does not
// support cancellation.
#pragma once

#include "lsp/rpc/Framing.h"

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>

namespace loupe::lsp {

class Connection;

/// A request from the editor. It is answered exactly once: as cancelled, if it is dropped unanswered.
class Call {
public:
  /// `workDoneToken` is null where the editor gave none.
  Call(Connection &connection, json::Value id, json::Value workDoneToken);
  ~Call();

  /// Any thread may answer. All answers but the first are dropped.
  void reply(llvm::Expected<json::Value> result);
  void cancel();

  std::stop_token cancellation() const { return stop.get_token(); }
  bool cancelled() const { return stop.stop_requested(); }

  /// Cancelling the progress of this token cancels the call.
  json::Value progressToken() const;
  bool editorMadeToken() const { return !workDoneToken.getAsNull(); }

private:
  friend class Connection;

  Connection &connection;
  json::Value id;
  json::Value workDoneToken;
  std::stop_source stop;
  std::atomic_flag answered;
};
using CallPtr = std::shared_ptr<Call>;

struct Message {
  std::string method;
  json::Value params = nullptr;
  /// Null for a notification.
  CallPtr call;
  /// Whether a message that could not be read came just before it.
  bool followsLoss = false;
};

struct WireStyle {
  /// Input is split by `// -----` lines instead of headers, as in lit tests.
  bool delimited = false;
  bool pretty = false;
};

/// One thread receives. Any thread may send.
class Connection {
public:
  /// Gets the result, or null after an error. Runs on the receiving thread.
  using ResponseHandler = std::function<void(const json::Value *result)>;

  Connection(std::FILE *in, std::FILE *out, WireStyle style) : in(in), out(out), style(style) {}

  /// The next request or notification; nothing at the end of the input.
  /// Malformed messages, responses and cancellations are dealt with on the way.
  std::optional<Message> receive();

  void notify(llvm::StringRef method, json::Value params);
  void request(llvm::StringRef method, json::Value params, ResponseHandler onResponse = {});
  void showMessage(llvm::lsp::MessageType type, const std::string &text);

private:
  friend class Call;

  llvm::Expected<std::optional<std::string>> readText();
  std::optional<Message> route(json::Value value);
  void reject(json::Value id, llvm::Error error);
  void cancelCalls(const Message &cancellation);
  void takeResponse(const json::Object &response);
  void respond(json::Value id, llvm::Expected<json::Value> result);
  void send(json::Object message);

  std::FILE *in;
  std::FILE *out;
  WireStyle style;
  std::mutex outputMutex;
  /// Only the receiving thread touches these.
  std::vector<std::weak_ptr<Call>> calls;
  bool lostMessage = false;
  std::mutex requestsMutex;
  int64_t lastRequest = 0;
  std::map<int64_t, ResponseHandler> responseHandlers;
};

} // namespace loupe::lsp
