#include "lsp/Server.h"

#include "lsp/features/CodeActions.h"
#include "lsp/features/CodeLenses.h"
#include "lsp/features/ProfileNotes.h"
#include "lsp/features/Walkthroughs.h"
#include "viz/model/Phrases.h"

namespace loupe::lsp {
namespace {

using llvm::lsp::MessageType;

/// How long pending requests may take after a shutdown or the end of the input.
constexpr std::chrono::seconds lastAnswersTime{10};

json::Array eachCharacter(llvm::StringRef characters) {
  return json::Array(llvm::map_range(characters, [](char character) { return std::string(1, character); }));
}

json::Object capabilitiesFor(const Editor &editor) {
  json::Object capabilities{
      {"textDocumentSync",
       json::Object{{"openClose", true},
                    {"change", static_cast<int>(llvm::lsp::TextDocumentSyncKind::Incremental)},
                    {"save", true}}},
      {"codeActionProvider", true},
      {"codeLensProvider", json::Object{{"resolveProvider", true}}},
  };
  if (editor.actionLiterals)
    capabilities["codeActionProvider"] = json::Object{
        {"codeActionKinds", json::Array{quickFixKind, rewriteKind, previewKind}}, {"resolveProvider", true}};
  if (editor.showsHints) {
    capabilities["inlayHintProvider"] = true;
    capabilities["hoverProvider"] = true;
  }
  // VS Code lets only one extension register a command, and the official one may run this server too.
  if (editor.previewCommand.empty())
    capabilities["executeCommandProvider"] =
        json::Object{{"commands", json::Array{applyCommand, walkthroughCommand}}};
  if (!editor.wantsStockFeatures)
    return capabilities;

  capabilities["hoverProvider"] = true;
  capabilities["definitionProvider"] = true;
  capabilities["referencesProvider"] = true;
  capabilities["documentSymbolProvider"] = editor.nestedSymbols;
  capabilities["completionProvider"] = json::Object{{"allCommitCharacters", eachCharacter("\t;,.=")},
                                                    {"resolveProvider", false},
                                                    {"triggerCharacters", eachCharacter(".%^!#(,<:[ \"/")}};
  return capabilities;
}

/// The editor requests these lists by itself, and would show a failure at each move of the cursor.
json::Array emptyOnFailure(llvm::Expected<json::Array> list, Connection &connection) {
  if (list)
    return std::move(*list);
  connection.notify("window/logMessage", json::Object{{"type", static_cast<int>(MessageType::Error)},
                                                      {"message", messageOf(list.takeError())}});
  return {};
}

void readRewriteSettings(ServerOptions &options, const json::Value &settings) {
  options.fastMath = member(settings, "fastMath").getAsBoolean().value_or(options.fastMath);
  options.foldWeights = member(settings, "foldWeights").getAsBoolean().value_or(options.foldWeights);
}

} // namespace

Server::Server(Connection &connection, ServerOptions options)
    : options(std::move(options)), session{connection, this->options.extensions, this->options.tool},
      actions(session), previews(session), lenses(session), hints(session), stock(session, actions) {}

Server::~Server() {
  for (JobQueue *queue : queues())
    queue->close();
}

std::array<JobQueue *, 5> Server::queues() {
  return {&stock.queue(), &actions.queue(), &previews.queue(), &lenses.queue(), &hints.queue()};
}

void Server::finishWork(JobQueue::Clock::duration patience) {
  const JobQueue::Clock::time_point deadline = JobQueue::Clock::now() + patience;
  for (JobQueue *queue : queues())
    queue->waitUntilIdle(deadline);
}

void Server::finishLastAnswers() {
  lenses.queue().close();
  hints.queue().close();
  finishWork(lastAnswersTime);
}

bool Server::run() {
  while (std::optional<Message> message = session.connection.receive()) {
    if (message->method == "exit")
      return phase == Phase::ShutDown;
    if (message->followsLoss)
      documents.noteLostMessage();
    if (const CallPtr call = message->call) {
      if (llvm::Error error = onRequest(*message))
        call->reply(std::move(error));
    } else if (phase == Phase::Serving) {
      onNotification(*message);
    }
    for (JobQueue *queue : queues())
      queue->stopIfStale();
    if (options.lockstep)
      finishWork(std::chrono::hours(1));
  }
  finishLastAnswers();
  return phase == Phase::ShutDown;
}

void Server::onNotification(const Message &message) {
  const json::Value &params = message.params;
  if (message.method == "textDocument/didOpen") {
    textArrived(documents.open(params));
  } else if (message.method == "textDocument/didChange") {
    textArrived(documents.change(params));
  } else if (message.method == "textDocument/didClose") {
    const OpenTextPtr last = documents.close(stringAt(params, "textDocument.uri"));
    if (last && session.editor.wantsStockFeatures)
      stock.close(*last);
  } else if (message.method == "workspace/didChangeConfiguration") {
    readRewriteSettings(options, member(params, "settings.mlirLoupe"));
    const std::string core = stringAt(params, "settings.mlirLoupe.cpu");
    const int revision = costs.revision;
    readCostSettings(member(params, "settings.mlirLoupe"));
    if (!core.empty() && core != options.cpu)
      chooseCore(core);
    else if (revision == costs.revision)
      return;
    if (session.editor.refreshesLenses)
      session.connection.request("workspace/codeLens/refresh", nullptr);
    if (session.editor.refreshesHints)
      session.connection.request("workspace/inlayHint/refresh", nullptr);
  }
}

llvm::Error Server::onRequest(Message &message) {
  using Handler = std::function<llvm::Error(Server &, Message &)>;
  // Wraps a handler that needs the document whose URI is at `path` in the parameters.
  const auto onDocument = [](auto handler, llvm::StringRef path = "textDocument.uri") -> Handler {
    return [=](Server &server, Message &message) {
      llvm::Expected<RequestContext> subject = server.subjectAt(message.params, path);
      return subject ? (server.*handler)(message, *subject) : subject.takeError();
    };
  };
  static const std::map<std::string, Handler> handlers{
      {"initialize", &Server::initialize},
      {"shutdown", &Server::shutdown},
      {"textDocument/hover", onDocument(&Server::hover)},
      {"textDocument/definition", onDocument(&Server::forwardToStock)},
      {"textDocument/references", onDocument(&Server::forwardToStock)},
      {"textDocument/completion", onDocument(&Server::forwardToStock)},
      {"textDocument/documentSymbol", onDocument(&Server::forwardToStock)},
      {"mlir/convertToBytecode", onDocument(&Server::convertToBytecode, "uri")},
      {"mlir/convertFromBytecode", &Server::convertFromBytecode},
      {"textDocument/codeAction", onDocument(&Server::codeAction)},
      {"codeAction/resolve", &Server::resolveCodeAction},
      {"textDocument/codeLens", onDocument(&Server::codeLens)},
      {"codeLens/resolve", &Server::resolveCodeLens},
      {"textDocument/inlayHint", onDocument(&Server::inlayHint)},
      {"workspace/executeCommand", &Server::executeCommand},
      {"mlirLoupe/preview", &Server::previewPage},
      {"mlirLoupe/rewrittenText", &Server::rewrittenText},
      {"mlirLoupe/cores", &Server::listCores},
  };
  if (phase == Phase::Starting && message.method != "initialize")
    return protocolError(ErrorCode::ServerNotInitialized, "the first request must be initialize");
  if (phase == Phase::ShutDown)
    return protocolError(ErrorCode::InvalidRequest, "the server was shut down");
  const auto handler = handlers.find(message.method);
  if (handler == handlers.end())
    return protocolError(ErrorCode::MethodNotFound, "unknown method '" + message.method + "'");
  return handler->second(*this, message);
}

void Server::textArrived(llvm::Expected<OpenTextPtr> document) {
  if (!document)
    session.connection.showMessage(MessageType::Error, toString(document.takeError()));
  else if (session.editor.wantsStockFeatures)
    stock.diagnose({*document, options.cpu});
}

void Server::showError(llvm::Error error) {
  if (error)
    session.connection.showMessage(MessageType::Error, toString(std::move(error)));
}

void Server::readCostSettings(const json::Value &settings) {
  showError(costs.read(settings));
  showError(costs.followTimings());
}

void Server::chooseCore(const std::string &name) {
  options.cpu = name;
  // Listing nothing shows whether the core, the plugins and the tool can be had.
  if (name == defaultCpu && options.extensions == Extensions() && options.tool.empty())
    return;
  actions.add(nullptr, [this, name](Engine &engine) {
    const RequestContext emptyText{std::make_shared<OpenText>("", 0, TextBuffer("")), name};
    if (llvm::Error error = engine.list(emptyText).takeError())
      session.connection.showMessage(MessageType::Error, messageOf(std::move(error)));
  });
}

llvm::Expected<RequestContext> Server::subjectAt(const json::Value &params, llvm::StringRef uriPath) {
  const std::string uri = stringAt(params, uriPath);
  showError(costs.followTimings());
  if (OpenTextPtr document = documents.find(uri))
    return RequestContext{std::move(document), options.cpu, options.fastMath, options.foldWeights, costs};
  return protocolError(ErrorCode::InvalidParams,
                       uri.empty() ? "'" + uriPath.str() + "' is missing" : "'" + uri + "' is not open");
}

llvm::Expected<Target> Server::targetIn(const json::Value &value) {
  llvm::Expected<RequestContext> subject = subjectAt(value, "uri");
  if (!subject)
    return subject.takeError();
  return Target::read(value, std::move(*subject));
}

llvm::Error Server::initialize(Message &message) {
  if (phase != Phase::Starting)
    return protocolError(ErrorCode::InvalidRequest, "the server is already initialized");
  phase = Phase::Serving;
  session.editor = Editor::describedBy(message.params);
  // Only our own extension has a preview command, and it has a setting for each of these.
  if (!session.editor.previewCommand.empty())
    view::optionNames = {{"--tool", "mlirLoupe.tool"},
                         {"--fast-math", "mlirLoupe.fastMath"},
                         {"--fold-weights", "mlirLoupe.foldWeights"},
                         {"--mattr", "mlirLoupe.mattr"},
                         {"--load-dialect-plugin", "mlirLoupe.dialectPlugins"},
                         {"--irdl-file", "mlirLoupe.irdlFiles"}};
  message.call->reply(
      json::Object{{"serverInfo", json::Object{{"name", "mlir-loupe-lsp"}, {"version", LOUPE_VERSION}}},
                   {"capabilities", capabilitiesFor(session.editor)}});
  const std::string core = stringAt(message.params, "initializationOptions.cpu");
  readRewriteSettings(options, member(message.params, "initializationOptions"));
  readCostSettings(member(message.params, "initializationOptions"));
  chooseCore(core.empty() ? options.cpu : core);
  return llvm::Error::success();
}

llvm::Error Server::shutdown(Message &message) {
  phase = Phase::ShutDown;
  finishLastAnswers();
  for (JobQueue *queue : queues())
    queue->close();
  message.call->reply(nullptr);
  return llvm::Error::success();
}

llvm::Error Server::hover(Message &message, const RequestContext &subject) {
  // The user may have turned the hints off. A later hover then has the causes.
  if (session.editor.showsHints)
    hints.add(subject.document, [subject](Engine &engine) {
      if (!subject.document->superseded)
        llvm::consumeError(profileNotes(engine, subject).takeError());
    });
  const auto amend = [subject, position = positionAt(message.params, "position")](json::Value theirs) {
    return position ? withCauses(std::move(theirs), subject, *position) : std::move(theirs);
  };
  if (session.editor.wantsStockFeatures || !session.editor.showsHints)
    stock.forward(subject.document, std::move(message), amend);
  else
    message.call->reply(amend(nullptr));
  return llvm::Error::success();
}

llvm::Error Server::forwardToStock(Message &message, const RequestContext &subject) {
  stock.forward(subject.document, std::move(message));
  return llvm::Error::success();
}

llvm::Error Server::convertToBytecode(Message &message, const RequestContext &subject) {
  stock.toBytecode(subject.document, message.call);
  return llvm::Error::success();
}

llvm::Error Server::convertFromBytecode(Message &message) {
  stock.fromBytecode(stringAt(message.params, "uri"), message.call);
  return llvm::Error::success();
}

llvm::Error Server::codeAction(Message &message, const RequestContext &subject) {
  if (!positionAt(message.params, "range.start") || !positionAt(message.params, "range.end"))
    return protocolError(ErrorCode::InvalidParams, "'range' is missing");

  const auto addOurs = [this, subject, call = message.call,
                        params = message.params](const json::Array &theirs) {
    actions.answer(call, subject.document, [=, this](Engine &engine) -> llvm::Expected<json::Value> {
      if (subject.document->superseded)
        return textChanged();
      json::Array all =
          emptyOnFailure(codeActions(engine, session.editor, subject, params), session.connection);
      all.insert(all.end(), theirs.begin(), theirs.end());
      if (subject.document->superseded)
        return textChanged();
      return all;
    });
  };
  if (admitsKind(message.params, quickFixKind))
    stock.quickFixes(subject.document, message.params, message.call, addOurs);
  else
    addOurs({});
  return llvm::Error::success();
}

llvm::Error Server::resolveCodeAction(Message &message) {
  if (message.params.getAsObject() && member(message.params, "data").getAsNull()) {
    message.call->reply(message.params);
    return llvm::Error::success();
  }
  llvm::Expected<Target> target = targetIn(member(message.params, "data"));
  if (!target)
    return target.takeError();
  actions.answerWithProgress(
      message.call, stringAt(message.params, "title"),
      [this, target = *target, action = *message.params.getAsObject()](Engine &engine) mutable {
        llvm::Expected<json::Value> edit = editFor(engine, session.editor, target);
        if (!edit)
          return edit;
        action["edit"] = std::move(*edit);
        return llvm::Expected<json::Value>(std::move(action));
      });
  return llvm::Error::success();
}

llvm::Error Server::codeLens(Message &message, const RequestContext &subject) {
  actions.answer(message.call, subject.document,
                 [this, subject](Engine &engine) -> llvm::Expected<json::Value> {
                   if (subject.document->superseded)
                     return textChanged();
                   return emptyOnFailure(codeLenses(engine, session.editor, subject), session.connection);
                 });
  return llvm::Error::success();
}

llvm::Error Server::resolveCodeLens(Message &message) {
  if (member(message.params, "command").getAsObject()) {
    message.call->reply(message.params);
    return llvm::Error::success();
  }
  llvm::Expected<Target> target = targetIn(member(message.params, "data"));
  if (!target)
    return target.takeError();
  lenses.answer(message.call, target->subject.document,
                [this, target = *target, lens = *message.params.getAsObject()](Engine &engine) {
                  return resolveLens(engine, session.editor, target, lens);
                });
  return llvm::Error::success();
}

llvm::Error Server::inlayHint(Message &message, const RequestContext &subject) {
  const std::optional<Position> start = positionAt(message.params, "range.start");
  const std::optional<Position> end = positionAt(message.params, "range.end");
  if (!start || !end)
    return protocolError(ErrorCode::InvalidParams, "'range' is missing");
  hints.answer(message.call, subject.document, [=, this](Engine &engine) -> llvm::Expected<json::Value> {
    if (subject.document->superseded)
      return textChanged();
    return emptyOnFailure(inlayHints(engine, subject, *start, *end), session.connection);
  });
  return llvm::Error::success();
}

llvm::Error Server::executeCommand(Message &message) {
  const std::string command = stringAt(message.params, "command");
  if (command != applyCommand && command != walkthroughCommand)
    return protocolError(ErrorCode::InvalidParams, "unknown command '" + command + "'; there are " +
                                                       applyCommand + " and " + walkthroughCommand);
  const json::Array &arguments = arrayAt(message.params, "arguments");
  const json::Value argument = arguments.empty() ? nullptr : arguments.front();
  llvm::Expected<Target> target = targetIn(argument);
  if (!target)
    return target.takeError();

  if (command == walkthroughCommand)
    previews.answerWithProgress(message.call, "Writing the walkthrough",
                                [=, this, target = *target](Engine &engine) {
                                  return showWalkthrough(engine, session, target, argument);
                                });
  else
    actions.answerWithProgress(message.call, "Rewriting", [this, target = *target](Engine &engine) {
      return applyThroughEditor(engine, session, target);
    });
  return llvm::Error::success();
}

llvm::Error Server::previewPage(Message &message) {
  llvm::Expected<Target> target = targetIn(message.params);
  if (!target)
    return target.takeError();
  previews.answerWithProgress(message.call, flagAt(message.params, "check") ? "Checking" : "Previewing",
                              [this, target = *target, params = message.params](Engine &engine) {
                                return preview(engine, session.connection, target, params);
                              });
  return llvm::Error::success();
}

llvm::Error Server::rewrittenText(Message &message) {
  llvm::Expected<Target> target = targetIn(message.params);
  if (!target)
    return target.takeError();
  actions.answerWithProgress(message.call, "Rewriting",
                             [target = *target](Engine &engine) -> llvm::Expected<json::Value> {
                               llvm::Expected<Report> report = engine.run(target, editsOnly);
                               if (!report)
                                 return report.takeError();
                               return applyEdits(target.subject.document->text.bytes(), report->edits);
                             });
  return llvm::Error::success();
}

llvm::Error Server::listCores(Message &message) {
  actions.answer(message.call, nullptr, [](Engine &engine) -> llvm::Expected<json::Value> {
    llvm::Expected<std::shared_ptr<const Catalog>> catalog = engine.catalog();
    if (!catalog)
      return catalog.takeError();
    json::Array cores;
    for (const CoreInfo &core : (*catalog)->cores)
      cores.push_back(
          json::Object{{"name", core.name}, {"vectorBits", core.vectorBits}, {"featured", core.featured}});
    return cores;
  });
  return llvm::Error::success();
}

} // namespace loupe::lsp
