#include "cli/Command.h"

#include "cli/Assembly.h"
#include "cli/DumpFolder.h"
#include "cli/Progress.h"
#include "cli/Summary.h"
#include "cli/Terminal.h"
#include "client/Client.h"
#include "client/Files.h"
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

/// The largest rise in cycles of any function, as a percentage of the function as written; 0 if none rose.
double worstRegression(const Report &report) {
  double worst = 0;
  for (const FunctionReport &function : report.functions) {
    if (!function.before.cost || !function.after.cost)
      continue;
    const auto before = static_cast<double>(std::max<int64_t>(1, function.before.cost->cycles));
    worst = std::max(worst, 100 * (static_cast<double>(function.after.cost->cycles) - before) / before);
  }
  return worst;
}

class Command {
public:
  explicit Command(const Options &options) : options(options), request(options.request) {}

  ExitStatus run() {
    Client client;
    client.warmUp();
    if (llvm::Error error = readInputs())
      return fail(BadInput, llvm::toString(std::move(error)));
    {
      Progress progress;
      report = client.ask(
          request, [&](const Report &partial) { progress.enter(partial.pending.front(), partial.progress); });
    }
    printDiagnostics(llvm::errs(), report, request);
    if (report.failure && report.failure->kind == FailureKind::Input && report.hasErrors())
      return BadInput;
    if (report.failure)
      return fail(report.failure->kind == FailureKind::Usage ? BadUsage : BadInput, report.failure->message);

    if (request.verb == Verb::Run && request.wanted.variants &&
        llvm::all_of(report.functions, [](const FunctionReport &it) { return it.variants.empty(); }))
      llvm::errs()
          << "mlir-loupe: warning: --compare has nothing to compare, as no transform rewrote a site\n";

    const view::ReportView shown(report);
    if (!options.writesToStandardOutput())
      request.verb == Verb::List      ? printListing(llvm::outs(), report)
      : request.verb == Verb::Profile ? printProfile(llvm::outs(), shown)
                                      : printSummary(llvm::outs(), shown, request);
    ExitStatus status = judge();
    llvm::Error error = writeReports(shown);
    if (!error && !options.inPlace && !options.output.empty())
      error = write(options.output, outputPieces());
    if (error)
      status = fail(BadInput, llvm::toString(std::move(error)));
    return options.inPlace ? replaceInput(status) : status;
  }

private:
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
    if (const double rise = worstRegression(report); rise > *options.allowedRegression)
      return fail(Regression, llvm::formatv("cycles rose by {0:F1}%, more than the {1}% allowed", rise,
                                            llvm::format("%g", *options.allowedRegression)));
    for (const FunctionReport &function : report.functions)
      for (const SideReport *side : {&function.before, &function.after})
        if (!side->cost)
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
    for (const auto &[path, writer] :
         {std::pair(options.json, request.verb == Verb::List ? listJson : fullJson),
          {options.svg, [](const view::ReportView &it) { return viz::writeSvg(it); }},
          {options.dot, viz::writeDot},
          {options.assembly, assemblyListing},
          {options.llvmIr, [](const view::ReportView &it) { return it.source.code->llvmIr; }},
          {options.object, [](const view::ReportView &it) { return it.source.code->object; }},
          {options.commands, [](const view::ReportView &it) { return it.source.code->commands; }},
          {options.html, viz::writeHtml},
          {options.markdown, viz::writeMarkdown}})
      if (!path.empty())
        if (llvm::Error error = write(path, {writer(shown)}))
          return error;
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
