#include "lsp/features/Walkthroughs.h"

#include "client/Files.h"
#include "support/text/Shorten.h"
#include "viz/page/Html.h"

#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

namespace loupe::lsp {
namespace {

llvm::Expected<Report> reportForPage(Engine &engine, const Target &target, const json::Value &options,
                                     const Client::StageHandler &onStage = {}) {
  const Wanted wanted{.graphs = true,
                      .cost = true,
                      .check = flagAt(options, "check"),
                      .variants = target.profile,
                      .steps = true,
                      .baselinesOfLargeModels = false};
  return target.profile ? engine.profile(target.subject, wanted, onStage)
                        : engine.run(target, wanted, onStage);
}

/// One file for each document, so that they don't pile up.
llvm::Expected<llvm::lsp::URIForFile> writePage(const OpenText &document, const Report &report) {
  llvm::SmallString<256> path;
  if (!llvm::sys::path::cache_directory(path))
    return llvm::createStringError("there is no cache folder for the walkthrough; set XDG_CACHE_HOME");
  llvm::sys::path::append(path, "mlir-loupe", "walkthroughs");
  if (const std::error_code error = llvm::sys::fs::create_directories(path, true, llvm::sys::fs::owner_all))
    return llvm::createFileError(path, error);
  llvm::sys::path::append(path,
                          llvm::utohexstr(llvm::xxh3_64bits(document.uri), /*LowerCase=*/true) + ".html");
  if (llvm::Error error = writeAtomically(std::string(path), {viz::writeHtml(report)}))
    return error;
  return llvm::lsp::URIForFile::fromFile(path);
}

/// The RUN command that the target names, if it names one.
std::optional<SuggestedStep> commandOf(Engine &engine, const Target &target) {
  if (target.step.kind == StepKind::RunLine)
    if (const auto listing = llvm::expectedToOptional(engine.list(target.subject)))
      for (const SuggestedStep &command : (*listing)->offers)
        if (command.step == target.step)
          return command;
  return std::nullopt;
}

/// Fills in the target's result, which all stages share.
json::Value stageJson(Target &target, const std::optional<SuggestedStep> &command, const Report &report,
                      bool withHtml) {
  const OpenText &document = *target.subject.document;
  if (target.result.empty() && !report.edits.empty())
    target.result = digestOf(document, report.edits);
  view::ReportView shown(report);
  json::Array scripts;
  if (command) {
    shown.title += " · " + command->title;
    llvm::transform(command->scripts, std::back_inserter(scripts), validUtf8);
  } else if (target.step.kind == StepKind::Schedule) {
    scripts.push_back(target.step.name);
  }
  std::string data = viz::pageData(shown);
  json::Object stage{{"version", document.version}, {"target", target.asJson()}};
  if (withHtml)
    stage["html"] = viz::pageAround(data, shown);
  stage["data"] = std::move(data);
  stage["scripts"] = std::move(scripts);
  if (const std::string caution = view::cautionBeforeApply(report); !caution.empty())
    stage["caution"] = validUtf8(caution);
  return stage;
}

} // namespace

llvm::Expected<json::Value> showWalkthrough(Engine &engine, ServerState &session, const Target &target,
                                            const json::Value &options) {
  llvm::Expected<Report> report = reportForPage(engine, target, options);
  if (!report)
    return report.takeError();
  llvm::Expected<llvm::lsp::URIForFile> page = writePage(*target.subject.document, *report);
  if (!page)
    return page.takeError();

  Connection &connection = session.connection;
  const auto tellPath = [&connection, path = page->file().str()](const json::Value *shown) {
    if (!shown || !flagAt(*shown, "success"))
      connection.showMessage(llvm::lsp::MessageType::Info, "the walkthrough is in " + path);
  };
  if (session.editor.showsDocuments)
    connection.request("window/showDocument", json::Object{{"uri", page->uri()}, {"external", true}},
                       tellPath);
  else
    tellPath(nullptr);
  return json::Object{{"uri", page->uri().str()}};
}

llvm::Expected<json::Value> preview(Engine &engine, Connection &connection, const Target &target,
                                    const json::Value &params) {
  llvm::Expected<Target> found = engine.locate(target);
  if (!found)
    return found.takeError();
  found->result.clear();
  const std::optional<SuggestedStep> command = commandOf(engine, *found);
  const json::Value &token = member(params, "partialResultToken");
  const bool needsPage = flagAt(params, "html");
  const Stage awaited = flagAt(params, "check") ? Stage::Cost : Stage::Graphs;
  const auto sendStage = [&](const Report &stage) {
    // A page that is open keeps its old graph until the new one is laid out. A check keeps its cycles too.
    if (token.getAsNull() || (!needsPage && llvm::is_contained(stage.pending, awaited)))
      return;
    connection.notify("$/progress", json::Object{{"token", token},
                                                 {"value", stageJson(*found, command, stage, needsPage)}});
  };
  llvm::Expected<Report> report = reportForPage(engine, *found, params, sendStage);
  if (!report)
    return report.takeError();
  return stageJson(*found, command, *report, /*withHtml=*/true);
}

} // namespace loupe::lsp
