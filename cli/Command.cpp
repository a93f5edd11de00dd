#include "cli/Command.h"

#include "cli/Assembly.h"
#include "cli/DumpFolder.h"
#include "cli/Progress.h"
#include "cli/Summary.h"
#include "cli/Terminal.h"
#include "client/Client.h"
#include "client/Files.h"
#include "viz/model/Measurements.h"
#include "viz/page/Html.h"
#include "viz/page/Markdown.h"
#include "viz/writers/Json.h"
#include "viz/writers/Writers.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace loupe::cli {
namespace {

constexpr llvm::StringRef bytecodeMagic = "ML\xefR";

llvm::Error write(const std::string &path, llvm::ArrayRef<std::string_view> pieces) {
  llvm::outs().flush();
  if (path != "-")
    return writeAtomically(path, pieces);
  for (std::string_view piece : pieces)
    llvm::outs() << piece;
  return llvm::Error::success();
}

void warn(const std::string &message) { llvm::errs() << "mlir-loupe: warning: " << Styled{message} << '\n'; }

/// Whoever may read the file may also run it.
llvm::Error makeExecutable(const std::string &path) {
  namespace fs = llvm::sys::fs;
  const llvm::ErrorOr<fs::perms> access = fs::getPermissions(path);
  if (path == "-" || !access || !fs::is_regular_file(path))
    return llvm::Error::success();
  if (const std::error_code error =
          fs::setPermissions(path, *access | static_cast<fs::perms>((*access & fs::all_read) >> 2)))
    return llvm::createStringError("cannot make " + path + " executable: " + error.message());
  return llvm::Error::success();
}

class Command {
public:
  explicit Command(const Options &options) : options(options), request(options.request) {}

  ExitStatus run() {
    Client::usesDiskCache = !options.noCache;
    Client client;
    client.warmUp();
    if (llvm::Error error = readInputs())
      return fail(BadInput, llvm::toString(std::move(error)));
    const bool printedLayers = ask(client);
    if (report.failure && report.failure->kind == FailureKind::Input && report.hasErrors())
      return BadInput;
    if (report.failure)
      return fail(report.failure->kind == FailureKind::Usage ? BadUsage : BadInput, report.failure->message);

    if (request.verb == Verb::Run && request.wanted.variants &&
        llvm::all_of(report.functions, [](const FunctionReport &it) { return it.variants.empty(); }))
      warn("--compare has nothing to compare, as no transform rewrote a site");
    for (const std::optional<EmittedCode> *code : {&report.object, &report.benchmark})
      if (*code)
        llvm::for_each((*code)->warnings, warn);
    // With no function to time, there is nothing that a board could add.
    if (report.functions.empty() && options.benchmark.empty() && !request.wanted.object)
      report.benchmarkError.clear();
    if (report.benchmark && !options.board.destination.empty()) {
      llvm::errs() << "Measuring on " << options.board.destination << "…\n";
      measureOnBoard(report, options.board, request.benchmarkSeconds);
    }

    const view::ReportView shown(report);
    if (!options.writesToStandardOutput() && request.verb == Verb::Profile && !printedLayers)
      printProfile(llvm::outs(), shown, options.all);
    if (!options.writesToStandardOutput())
      request.verb == Verb::List      ? printListing(llvm::outs(), report)
      : request.verb == Verb::Profile ? printAdvice(llvm::outs(), shown, options.all)
                                      : printSummary(llvm::outs(), shown, request, options.all);
    ExitStatus status = judge();
    if (!report.benchmarkError.empty())
      status = fail(status == ResultsDiffer ? ResultsDiffer : BadInput, report.benchmarkError);
    llvm::Error error = writeReports(shown);
    if (!error && !options.inPlace && !options.output.empty())
      error = write(options.output, outputPieces());
    if (error)
      status = fail(BadInput, llvm::toString(std::move(error)));
    return options.inPlace ? replaceInput(status) : status;
  }

private:
  /// Prints the diagnostics. It also prints a profile's layers while the advice is still to come, and returns
  /// whether it did.
  bool ask(Client &client) {
    bool printedLayers = false;
    std::optional<Progress> progress(std::in_place);
    client.onCount = [&](Stage stage, StageProgress parts) { progress->enter(stage, parts); };
    report = client.ask(request, [&](const Report &partial) {
      // A board's timings come last, and belong in the table.
      if (partial.pending.front() == Stage::Advice && !options.writesToStandardOutput() &&
          options.board.destination.empty() && !std::exchange(printedLayers, true)) {
        progress.reset();
        printDiagnostics(llvm::errs(), partial, request);
        printProfile(llvm::outs(), partial, options.all);
        llvm::outs().flush();
        progress.emplace();
      }
      // The layers that arrive early have no count of their own.
      if (progress->current() != partial.pending.front())
        progress->enter(partial.pending.front(), {});
    });
    progress.reset();
    client.onCount = nullptr;
    if (!printedLayers)
      printDiagnostics(llvm::errs(), report, request);
    return printedLayers;
  }

  llvm::Error readInputs() {
    for (auto [path, source] : llvm::zip(options.files, std::array{&request.input, &request.other})) {
      auto buffer =
          llvm::MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
      if (request.verb == Verb::Replay && llvm::sys::fs::is_directory(path)) {
        llvm::Expected<std::string> log = logOfFolder(path);
        if (!log)
          return log.takeError();
        buffer = llvm::MemoryBuffer::getMemBufferCopy(*log);
      }
      // A mapped buffer would follow a concurrent change to the file, and so hide that change.
      if (buffer && options.inPlace)
        buffer = llvm::MemoryBuffer::getMemBufferCopy((*buffer)->getBuffer());
      if (!buffer)
        return llvm::createStringError("cannot read " + path + ": " + buffer.getError().message());
      *source = {path == "-" ? "<stdin>" : path, (*buffer)->getBuffer()};
      buffers.push_back(std::move(*buffer));
    }
    request.folder = llvm::sys::path::parent_path(options.files.front());
    if (!request.memoryFile.empty()) {
      const auto board = llvm::MemoryBuffer::getFile(request.memoryFile);
      if (!board)
        return llvm::createStringError("cannot read " + request.memoryFile + ": " +
                                       board.getError().message());
      request.memory = (*board)->getBuffer();
    }
    if (!options.timings.empty()) {
      llvm::Expected<Timings> timings = readTimings(options.timings);
      if (!timings)
        return timings.takeError();
      request.timings = std::make_shared<Timings>(std::move(*timings));
    }
    // The output has the input's format, unless its name says otherwise.
    const llvm::StringRef output = options.output;
    request.wanted.bytecode = options.emitBytecode || (output.ends_with(".mlirbc") && !options.inPlace) ||
                              (request.input.bytes.starts_with(bytecodeMagic) &&
                               (options.inPlace || (!output.empty() && !output.ends_with(".mlir"))));
    return llvm::Error::success();
  }

  /// The first function whose check matches. In a replay, one may go wrong in a step and then be inlined
  /// away.
  const FunctionReport *findChecked(llvm::function_ref<bool(const Check &)> matches, bool inSteps) const {
    std::vector<llvm::ArrayRef<FunctionReport>> lists = {report.functions};
    for (const Step &step : inSteps ? llvm::ArrayRef(report.steps) : llvm::ArrayRef<Step>())
      lists.emplace_back(step.functions);
    for (const llvm::ArrayRef<FunctionReport> functions : lists)
      for (const FunctionReport &function : functions)
        if (matches(function.check))
          return &function;
    return nullptr;
  }

  ExitStatus judge() const {
    const auto resultsOf = [](const FunctionReport *function, const char *outcome) {
      return "the results of " + view::nameOf(function->name, function->id) + outcome +
             view::detailOf(function->check);
    };
    if (const auto *wrong =
            findChecked([](const Check &it) { return it.verdict == Verdict::Different; }, true))
      return fail(ResultsDiffer, resultsOf(wrong, " differ: "));
    if (options.inPlace && report.textLoss)
      return fail(BadInput,
                  "--in-place is refused, as " + *report.textLoss + "; write it to another file with -o");
    // A CI gate must not pass functions that it could not read.
    if (report.hasErrors() && (request.verb == Verb::Diff || options.allowedRegression))
      return fail(BadInput, "what was skipped could not be compared");
    if (const ExitStatus status = options.allowedRegression ? judgeCycles() : Done; status != Done)
      return status;

    const FunctionReport *unchecked = findChecked(std::mem_fn(&Check::disagrees), true);
    if (!unchecked && request.wanted.check && (options.inPlace || options.allowedRegression))
      unchecked = findChecked([](const Check &it) { return it.verdict == Verdict::Unchecked; }, false);
    return unchecked ? fail(Unchecked, resultsOf(unchecked, " could not be checked: ") +
                                           "; --no-check goes on without a verdict")
                     : Done;
  }

  ExitStatus judgeCycles() const {
    if (const view::Regression worst = view::worstRegression(report);
        worst.percent > *options.allowedRegression)
      return fail(Regression, llvm::formatv("{0} rose by {1:F1}%, more than the {2}% allowed", worst.subject,
                                            worst.percent, llvm::format("%g", *options.allowedRegression)));
    for (const FunctionReport &function : report.functions)
      for (const SideReport *side : {&function.before, &function.after})
        if (!side->cost && !view::isMeasured(function))
          return fail(BadInput, "cannot tell whether " + view::nameOf(function.name, function.id) +
                                    " regressed: " + side->costError);
    for (const InventoryEntry &entry : report.inventory)
      if (entry.change == Change::Removed)
        return fail(BadInput, "cannot tell whether " + view::nameOf(entry.name, entry.id) +
                                  " regressed: it has no counterpart");
    return Done;
  }

  llvm::Error writeReports(const view::ReportView &shown) const {
    using Writer = std::string (*)(const view::ReportView &);
    const Writer listJson = [](const view::ReportView &it) { return viz::writeListingJson(it.source); };
    const Writer fullJson = [](const view::ReportView &it) { return viz::writeJson(it.source); };
    const Writer program = [](const view::ReportView &it) { return it.source.benchmark->object; };
    // A worker that dies while it compiles leaves a report without code.
    const auto ifCompiled = [&](const std::string &path) { return report.object ? path : ""; };
    const bool hasHeader = report.object && report.object->headerError.empty();
    for (const auto &[path, writer] :
         {std::pair(options.json, request.verb == Verb::List ? listJson : fullJson),
          {options.svg, [](const view::ReportView &it) { return viz::writeSvg(it); }},
          {options.dot, viz::writeDot},
          {options.assembly, assemblyListing},
          {ifCompiled(options.llvmIr), [](const view::ReportView &it) { return it.source.object->llvmIr; }},
          {hasHeader ? options.header : "",
           [](const view::ReportView &it) { return it.source.object->header; }},
          {report.benchmark ? options.benchmark : "", program},
          {ifCompiled(options.object), [](const view::ReportView &it) { return it.source.object->object; }},
          {ifCompiled(options.commands),
           [](const view::ReportView &it) { return it.source.object->commands; }},
          {options.html, viz::writeHtml},
          {options.markdown, viz::writeMarkdown}})
      if (!path.empty())
        if (llvm::Error error = write(path, {writer(shown)}))
          return error;
    if (llvm::Error error = report.benchmark && !options.benchmark.empty() ? makeExecutable(options.benchmark)
                                                                           : llvm::Error::success())
      return error;
    if (report.object && !hasHeader && !options.header.empty())
      return llvm::createStringError("cannot write " + options.header + ": " + report.object->headerError);
    return saveFailingInputs();
  }

  llvm::Error saveFailingInputs() const {
    const FunctionReport *wrong = findChecked([](const Check &it) { return !it.savedInputs.empty(); }, true);
    if (!wrong)
      return llvm::Error::success();
    if (const std::error_code error = llvm::sys::fs::create_directories(options.failingInputs))
      return llvm::createStringError("cannot write " + options.failingInputs + ": " + error.message());
    for (const auto &[index, array] : llvm::enumerate(wrong->check.savedInputs))
      if (llvm::Error error =
              write(options.failingInputs + "/arg" + std::to_string(index) + ".npy", {array.bytes}))
        return error;
    return llvm::Error::success();
  }

  std::vector<std::string_view> outputPieces() const {
    if (report.rewrittenBytecode)
      return {*report.rewrittenBytecode};
    return editedPieces(report.decodedText ? *report.decodedText : request.input.bytes, report.edits);
  }

  /// This comes last, so that nothing can fail once the input is gone.
  ExitStatus replaceInput(ExitStatus status) const {
    const std::string &input = options.files.front() == "-" ? options.output : options.files.front();
    llvm::outs().flush();
    if (status != Done || llvm::outs().has_error()) {
      llvm::errs() << Styled{input + " is unchanged"} << '\n';
      return status;
    }
    if (report.edits.empty() && !options.emitBytecode)
      return Done;
    llvm::Error error = writeAtomically(input, outputPieces(), request.input.bytes);
    // A hard link still leads to the old text.
    if (!error && !options.output.empty() && !sameFile(options.output, input))
      error = writeAtomically(options.output, outputPieces());
    return error ? fail(BadInput, llvm::toString(std::move(error))) : Done;
  }

  const Options &options;
  Request request;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> buffers;
  Report report;
};

} // namespace

ExitStatus runCommand(const Options &options) { return Command(options).run(); }

ExitStatus fail(ExitStatus status, const std::string &message) {
  llvm::outs().flush();
  llvm::errs() << "mlir-loupe: " << Styled{"error: ", Style::Bad} << Styled{message} << '\n';
  return status;
}

} // namespace loupe::cli
