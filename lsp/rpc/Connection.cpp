#include "lsp/rpc/Connection.h"

#include "support/Limits.h"
#include "support/text/Shorten.h"

#include <llvm/Support/LSP/Transport.h>

namespace loupe::lsp {
namespace {

using llvm::lsp::Logger;

/// A message may quote a file or a setting, and VS Code would turn `[text](command:…)` in it into a link.
std::string asPlainText(llvm::StringRef message) {
  constexpr size_t mostBytes = 2000;
  return llvm::join(llvm::split(shortened(message, mostBytes), "]("), "] (");
}

/// Returns the place of the quote that ends the string, or the text's size. A string may be a whole file.
size_t endOfString(std::string_view text, size_t open) {
  size_t at = text.find('"', open + 1);
  while (at != text.npos && (at - text.find_last_not_of('\\', at - 1)) % 2 == 0)
    at = text.find('"', at + 1);
  return std::min(at, text.size());
}

/// LLVM's JSON parser recurses without a bound.
bool nestsTooDeeply(std::string_view text) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"')
      at = endOfString(text, at);
    else if (text[at] == ']' || text[at] == '}')
      --depth;
    else if ((text[at] == '[' || text[at] == '{') && ++depth > limits::nesting)
      return true;
  }
  return false;
}

llvm::Expected<json::Value> parseMessage(const std::string &text) {
  if (nestsTooDeeply(text))
    return protocolError(ErrorCode::ParseError,
                         "the message nests deeper than " + llvm::Twine(limits::nesting) + " levels");
  // Vim sends a stray Latin-1 byte as it is. To drop that change would put the two copies out of step.
  llvm::Expected<json::Value> value = json::parse(text);
  if (!value && !json::isUTF8(text)) {
    llvm::consumeError(value.takeError());
    value = json::parse(json::fixUTF8(text));
  }
  if (!value)
    return protocolError(ErrorCode::ParseError, "the message is not JSON: " + toString(value.takeError()));
  return value;
}

json::Value parameter(const Message &message, llvm::StringRef key) {
  const json::Object *params = message.params.getAsObject();
  const json::Value *value = params ? params->get(key) : nullptr;
  return value ? *value : nullptr;
}

} // namespace

Call::Call(Connection &connection, json::Value id, json::Value workDoneToken)
    : connection(connection), id(std::move(id)), workDoneToken(std::move(workDoneToken)) {}

Call::~Call() { cancel(); }

void Call::reply(llvm::Expected<json::Value> result) {
  if (answered.test_and_set())
    return llvm::consumeError(result.takeError());
  connection.respond(id, std::move(result));
}

json::Value Call::progressToken() const {
  return editorMadeToken() ? workDoneToken : llvm::formatv("mlir-loupe/{0}", id).str();
}

void Call::cancel() {
  reply(protocolError(ErrorCode::RequestCancelled, "the request was cancelled"));
  stop.request_stop();
}

llvm::Expected<std::optional<std::string>> Connection::readText() {
  if (style.delimited) {
    llvm::lsp::JSONTransportInputOverFile input(in, llvm::lsp::Delimited);
    std::string text;
    while (!input.isEndOfInput() && !input.hasError())
      if (succeeded(input.readMessage(text)) && !llvm::StringRef(text).trim().empty())
        return text;
    return std::nullopt;
  }

  llvm::Expected<std::optional<int64_t>> length = readHeader(in);
  if (!length)
    return length.takeError();
  if (!*length)
    return std::nullopt;
  if (**length <= limits::editorMessageBytes)
    return readBody(in, **length);
  const std::string refusal = llvm::formatv("a message of {0:N} bytes is past the limit of {1} MiB", **length,
                                            limits::editorMessageBytes / limits::mebibyte);
  // Before the body is skipped, which takes long.
  showMessage(llvm::lsp::MessageType::Error, refusal);
  skipBody(in, **length);
  return protocolError(ErrorCode::InvalidRequest, refusal);
}

std::optional<Message> Connection::receive() {
  while (true) {
    llvm::Expected<std::optional<std::string>> text = readText();
    if (!text) {
      reject(nullptr, text.takeError());
      continue;
    }
    if (!*text)
      return std::nullopt;
    Logger::debug("<<< {0}", **text);
    llvm::Expected<json::Value> value = parseMessage(**text);
    if (!value)
      reject(nullptr, value.takeError());
    else if (std::optional<Message> message = route(std::move(*value)))
      return message;
  }
}

std::optional<Message> Connection::route(json::Value value) {
  json::Object *object = value.getAsObject();
  const json::Value *id = object ? object->get("id") : nullptr;
  const bool validId = id && (id->getAsInteger() || id->getAsString());
  const auto refuse = [&](const char *why) {
    reject(validId ? *id : nullptr, protocolError(ErrorCode::InvalidRequest, why));
    return std::nullopt;
  };
  if (!object)
    return refuse("a message must be a JSON object");
  if (object->getString("jsonrpc") != "2.0")
    return refuse(R"(a message must have "jsonrpc": "2.0")");
  const std::optional<llvm::StringRef> method = object->getString("method");
  if (!method && id && (object->get("result") || object->get("error"))) {
    takeResponse(*object);
    return std::nullopt;
  }
  if (!method)
    return refuse("a request must have a method");
  if (id && !validId)
    return refuse("an id must be a whole number or a string");

  Logger::info("<-- {0}", *method);
  Message message{method->str()};
  if (json::Value *params = object->get("params"))
    message.params = std::move(*params);
  if (id) {
    message.call = std::make_shared<Call>(*this, *id, parameter(message, "workDoneToken"));
    std::erase_if(calls, std::mem_fn(&std::weak_ptr<Call>::expired));
    calls.push_back(message.call);
  } else if (message.method == "$/cancelRequest" || message.method == "window/workDoneProgress/cancel") {
    cancelCalls(message);
    return std::nullopt;
  }
  message.followsLoss = std::exchange(lostMessage, false);
  return message;
}

void Connection::reject(json::Value id, llvm::Error error) {
  lostMessage = true;
  respond(std::move(id), std::move(error));
}

void Connection::cancelCalls(const Message &cancellation) {
  const json::Value id = parameter(cancellation, "id");
  const json::Value token = parameter(cancellation, "token");
  for (const std::weak_ptr<Call> &weak : calls)
    if (const CallPtr call = weak.lock(); call && (call->id == id || call->progressToken() == token))
      call->cancel();
}

void Connection::takeResponse(const json::Object &response) {
  std::unique_lock lock(requestsMutex);
  const auto entry = responseHandlers.extract(response.getInteger("id").value_or(0));
  lock.unlock();
  if (entry)
    entry.mapped()(response.get("result"));
}

void Connection::notify(llvm::StringRef method, json::Value params) {
  Logger::info("--> {0}", method);
  send(json::Object{{"method", method}, {"params", std::move(params)}});
}

void Connection::request(llvm::StringRef method, json::Value params, ResponseHandler onResponse) {
  Logger::info("--> {0}", method);
  json::Object message{{"method", method}};
  if (!params.getAsNull())
    message["params"] = std::move(params);
  {
    const std::lock_guard lock(requestsMutex);
    message["id"] = ++lastRequest;
    if (onResponse)
      responseHandlers[lastRequest] = std::move(onResponse);
  }
  send(std::move(message));
}

void Connection::showMessage(llvm::lsp::MessageType type, const std::string &text) {
  notify("window/showMessage",
         json::Object{{"type", static_cast<int>(type)}, {"message", "MLIR Loupe: " + asPlainText(text)}});
}

void Connection::respond(json::Value id, llvm::Expected<json::Value> result) {
  Logger::info("--> reply({0})", id);
  json::Object message{{"id", std::move(id)}};
  const auto setError = [&](ErrorCode code, const std::string &text) {
    message["error"] = json::Object{{"code", static_cast<int>(code)}, {"message", asPlainText(text)}};
  };
  if (result)
    message["result"] = std::move(*result);
  else
    llvm::handleAllErrors(
        result.takeError(), [&](const llvm::lsp::LSPError &error) { setError(error.code, error.message); },
        [&](const llvm::ErrorInfoBase &error) { setError(ErrorCode::RequestFailed, error.message()); });
  send(std::move(message));
}

void Connection::send(json::Object message) {
  const std::lock_guard lock(outputMutex);
  // An editor that no longer reads has also closed our input, which ends the server.
  writeMessage(out, std::move(message), style.pretty);
}

} // namespace loupe::lsp
