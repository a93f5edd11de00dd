#include "lsp/features/StockFeatures.h"

namespace loupe::lsp {
namespace {

constexpr llvm::StringLiteral stockMessagePath = "data.mlirMessage";

bool isParserError(const json::Value &diagnostic) {
  return stringAt(diagnostic, "source") == "mlir" &&
         member(diagnostic, "severity") == static_cast<int>(llvm::lsp::DiagnosticSeverity::Error);
}

/// Gives each of the parser's errors the engine's words for the same place. Returns whether any differ.
bool useEngineMessages(json::Array &diagnostics, const OpenText &document, const Report &report) {
  std::map<int64_t, std::vector<const Diagnostic *>> errorsByLine;
  for (const Diagnostic &ours : report.diagnostics)
    if (ours.severity == Severity::Error)
      errorsByLine[document.text.lineOf(ours.range.begin)].push_back(&ours);

  // The stock server can't say where it crashed, and says nothing else of that text.
  if (diagnostics.size() == 1 && flagAt(diagnostics.front(), "data.crashed") && !errorsByLine.empty()) {
    diagnostics.clear();
    for (const auto &[line, errors] : errorsByLine)
      for (const Diagnostic *ours : errors)
        diagnostics.push_back(errorAt(document, ours->range.begin, ours->message));
    return true;
  }

  bool changed = false;
  for (json::Value &stock : llvm::make_filter_range(diagnostics, isParserError)) {
    const std::string message = stringAt(stock, "message");
    const auto &ours = errorsByLine[positionAt(stock, "range.start").value_or(Position{}).line];
    if (ours.size() != 1 || ours.front()->message == message)
      continue;
    json::Object &object = *stock.getAsObject();
    object["message"] = ours.front()->message;
    object["data"] = json::Object{{"mlirMessage", message}};
    changed = true;
  }
  return changed;
}

/// Op builders emit warnings without a location, which the parser then repeats with one.
void dropDuplicateWarnings(json::Array &diagnostics) {
  if (llvm::none_of(diagnostics, isParserError))
    return;
  for (json::Value &diagnostic : std::exchange(diagnostics, json::Array()))
    if (isParserError(diagnostic) || stringAt(diagnostic, "source") != "mlir" ||
        positionAt(diagnostic, "range.end") != Position{})
      diagnostics.push_back(std::move(diagnostic));
}

/// Those that the stock server made, in its own words: `expected-error` must match what `mlir-opt` says.
json::Array withStockMessages(const json::Array &diagnostics) {
  json::Array result;
  for (const json::Value &diagnostic : diagnostics) {
    if (stringAt(diagnostic, "source") != "mlir")
      continue;
    const std::string original = stringAt(diagnostic, stockMessagePath);
    result.push_back(
        json::Object{{"range", member(diagnostic, "range")},
                     {"severity", member(diagnostic, "severity")},
                     {"source", "mlir"},
                     {"message", original.empty() ? stringAt(diagnostic, "message") : original}});
  }
  return result;
}

/// The stock server's edits name no version, and end their lines with LF.
std::vector<Edit> editsOfStockAction(const json::Value &action, const TextBuffer &text) {
  std::vector<Edit> edits;
  const json::Object *changes = member(action, "edit.changes").getAsObject();
  if (!changes)
    return edits;
  for (const auto &[uri, list] : *changes) {
    for (const json::Value &edit : arrayAt(list, "")) {
      const std::string inserted = stringAt(edit, "newText");
      edits.push_back({text.offsetOf(positionAt(edit, "range.start").value_or(Position{})),
                       text.offsetOf(positionAt(edit, "range.end").value_or(Position{})),
                       llvm::join(llvm::split(inserted, '\n'), text.lineEnd())});
    }
  }
  return edits;
}

} // namespace

void StockFeatures::publish(const OpenText &document, json::Array diagnostics, bool closing) {
  const std::lock_guard lock(publishing);
  if (closing || !document.superseded)
    session.connection.notify("textDocument/publishDiagnostics",
                              json::Object{{"uri", document.uri},
                                           {"version", document.version},
                                           {"diagnostics", std::move(diagnostics)}});
}

void StockFeatures::diagnose(const RequestContext &subject) {
  // Held weakly, so that a queue of skipped versions takes no memory.
  const auto job = [this, weak = std::weak_ptr(subject.document),
                    cpu = subject.cpu](const std::stop_source &stop) {
    const OpenTextPtr document = weak.lock();
    if (!document || document->superseded)
      return;
    json::Array diagnostics = server.diagnose(document, stop.get_token());
    if (!session.tool.empty())
      return askTool({document, cpu});
    dropDuplicateWarnings(diagnostics);
    publish(*document, diagnostics);
    if (llvm::any_of(diagnostics,
                     [](const json::Value &it) { return isParserError(it) || flagAt(it, "data.crashed"); }))
      clarify({document, cpu}, std::move(diagnostics));
  };
  // A parse can't be stopped, so that of a large file waits a tenth of its time for the next edit of a burst.
  constexpr std::chrono::nanoseconds delayPerByte{8}, longestDelay = std::chrono::milliseconds(100);
  jobs.add(job, subject.document,
           std::min(delayPerByte * std::ssize(subject.document->text.bytes()), longestDelay));
}

void StockFeatures::askTool(const RequestContext &subject) {
  worker.add(subject.document, [this, subject](Engine &engine) {
    const OpenText &document = *subject.document;
    if (document.superseded)
      return;
    json::Array diagnostics;
    llvm::Expected<std::shared_ptr<const Report>> report = engine.list(subject);
    if (!report)
      return publish(document, json::Array{errorAt(document, 0, messageOf(report.takeError()))});
    for (const Diagnostic &diagnostic : (*report)->diagnostics)
      if (diagnostic.severity == Severity::Error)
        diagnostics.push_back(errorAt(document, diagnostic.range.begin, diagnostic.message));
    publish(document, std::move(diagnostics));
  });
}

void StockFeatures::clarify(const RequestContext &subject, json::Array diagnostics) {
  worker.add(subject.document, [this, subject, diagnostics = std::move(diagnostics)](Engine &engine) mutable {
    if (subject.document->superseded)
      return;
    const auto report = llvm::expectedToOptional(engine.list(subject));
    if (report && useEngineMessages(diagnostics, *subject.document, **report))
      publish(*subject.document, std::move(diagnostics));
  });
}

void StockFeatures::close(const OpenText &document) {
  publish(document, {}, /*closing=*/true);
  jobs.add([this, uri = document.uri](const std::stop_source &stop) { server.close(uri, stop.get_token()); });
}

void StockFeatures::answer(CallPtr call, const OpenTextPtr &document,
                           std::function<llvm::Expected<json::Value>(const std::stop_token &)> answer) {
  jobs.add(
      [call = std::move(call), answer = std::move(answer)](const std::stop_source &stop) {
        if (!call->cancelled())
          call->reply(answer(stop.get_token()));
      },
      document);
}

void StockFeatures::forward(const OpenTextPtr &document, Message message,
                            std::function<json::Value(json::Value)> amend) {
  answer(std::move(message.call), document,
         [this, document, amend = std::move(amend), method = message.method,
          params = *message.params.getAsObject()](const auto &stop) {
           llvm::Expected<json::Value> theirs = server.ask(document, method, params, stop);
           if (theirs && amend)
             *theirs = amend(std::move(*theirs));
           return theirs;
         });
}

void StockFeatures::toBytecode(const OpenTextPtr &document, CallPtr call) {
  answer(std::move(call), document,
         [this, document](const auto &stop) { return server.toBytecode(document, stop); });
}

void StockFeatures::fromBytecode(std::string uri, CallPtr call) {
  answer(std::move(call), nullptr,
         [this, uri = std::move(uri)](const auto &stop) { return server.fromBytecode(uri, stop); });
}

void StockFeatures::quickFixes(const OpenTextPtr &document, const json::Value &params, const CallPtr &call,
                               std::function<void(json::Array)> next) {
  json::Array diagnostics = withStockMessages(arrayAt(params, "context.diagnostics"));
  if (diagnostics.empty() || !session.editor.wantsStockFeatures)
    return next({});

  const auto job = [=, this, next = std::move(next)](const std::stop_source &stop) {
    json::Array fixes;
    // One at a time, as the stock server puts the comment above the request's range, not the diagnostic's.
    for (const json::Value &diagnostic : diagnostics) {
      if (call->cancelled())
        return;
      json::Array one;
      one.push_back(diagnostic);
      json::Object request{{"range", member(diagnostic, "range")},
                           {"context", json::Object{{"diagnostics", std::move(one)}}}};
      json::Value actions =
          llvm::expectedToOptional(server.ask(document, "textDocument/codeAction", request, stop.get_token()))
              .value_or(nullptr);
      for (json::Value action : arrayAt(actions, "")) {
        const std::vector<Edit> edits = editsOfStockAction(action, document->text);
        (*action.getAsObject())["edit"] = session.editor.workspaceEdit(*document, edits);
        if (!edits.empty())
          fixes.push_back(std::move(action));
      }
    }
    next(std::move(fixes));
  };
  jobs.add(job, document);
}

} // namespace loupe::lsp
