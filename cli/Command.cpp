#include "cli/Command.h"

#include "cli/Progress.h"
#include "cli/Summary.h"
#include "cli/Terminal.h"
#include "client/Client.h"
#include "client/Files.h"
#include "report/Json.h"
#include "report/Phrases.h"
#include "viz/page/Html.h"
#include "viz/page/Markdown.h"
#include "viz/writers/Writers.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>

namespace loupe::cli {
namespace {

constexpr llvm::StringRef bytecodeMagic = "ML\xefR";

llvm::Error write(const std::string &path, llvm::ArrayRef<std::string_view> pieces) {
  if (path != "-")
    return writeAtomically(path, pieces);
  for (std::string_view piece : pieces)
    llvm::outs() << piece;
  return llvm::Error::success();
}

auto versionOf(const std::string &path) {
  llvm::sys::fs::file_status status;
  std::ignore = llvm::sys::fs::status(path, status);
  return std::pair(status.getLastModificationTime(), status.getSize());
}

class Command {
public:
  explicit Command(const Options &options)
      : options(options), request(options.request), inputVersion(versionOf(options.files.front())) {}

  ExitStatus run() {
    Client client;
    client.warmUp();
    if (llvm::Error error = readInputs())
      return fail(BadInput, llvm::toString(std::move(error)));
    {
      Progress progress;
      report = client.ask(request, [&](const Report &partial) { progress.enter(partial.pending.front()); });
    }
    printDiagnostics(llvm::errs(), report, request);
    if (report.failure && report.failure->kind == FailureKind::Input && hasErrors())
      return BadInput;
    if (report.failure)
      return fail(report.failure->kind == FailureKind::Usage ? BadUsage : BadInput, report.failure->message);

    if (!options.writesToStandardOutput())
      request.verb == Verb::List ? printSites(llvm::outs(), report)
                                 : printSummary(llvm::outs(), report, request);
    const ExitStatus status = judge();
    llvm::Error error = writeReports();
    if (!error)
      error = writeOutput(status);
    return error ? fail(BadInput, llvm::toString(std::move(error))) : status;
  }

private:
  bool hasErrors() const {
    return llvm::any_of(report.diagnostics,
                        [](const Diagnostic &it) { return it.severity == Severity::Error; });
  }

  llvm::Error readInputs() {
    for (auto [path, source] : llvm::zip(options.files, std::array{&request.input, &request.other})) {
      auto buffer =
          llvm::MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
      if (!buffer)
        return llvm::createStringError("cannot read " + path + ": " + buffer.getError().message());
      *source = {path == "-" ? "<stdin>" : path, (*buffer)->getBuffer()};
      buffers.push_back(std::move(*buffer));
    }
    // The output has the input's format, unless its name says otherwise.
    const llvm::StringRef output = options.output;
    request.wanted.bytecode = options.emitBytecode || output.ends_with(".mlirbc") ||
                              (request.input.bytes.starts_with(bytecodeMagic) &&
                               (options.inPlace || (!output.empty() && !output.ends_with(".mlir"))));
    return llvm::Error::success();
  }

  ExitStatus judge() const {
    for (const FunctionReport &function : report.functions)
      if (function.check.verdict == Verdict::Different)
        return fail(ResultsDiffer, "the results of @" + function.name + " differ: " + function.check.detail);
    // A gate must not pass what it could not see.
    if (hasErrors() && (request.verb == Verb::Diff || options.allowedRegression))
      return fail(BadInput, "what was skipped could not be compared");
    if (!options.allowedRegression)
      return Done;
    if (const double rise = worstRegression(report); rise > *options.allowedRegression)
      return fail(Regression, llvm::formatv("cycles rose by {0:F1}%, more than the {1}% allowed", rise,
                                            llvm::format("%g", *options.allowedRegression)));
    for (const FunctionReport &function : report.functions)
      for (const SideReport *side : {&function.before, &function.after})
        if (!side->cost)
          return fail(BadInput, "cannot tell whether @" + function.name + " regressed: " + side->costError);
    return Done;
  }

  llvm::Error writeReports() const {
    using Writer = std::string (*)(const Report &);
    const Writer listJson = [](const Report &it) { return sitesToJson(it, 2) + "\n"; };
    const Writer fullJson = [](const Report &it) { return toJson(it, 2) + "\n"; };
    for (const auto &[path, writer] :
         {std::pair(options.json, request.verb == Verb::List ? listJson : fullJson),
          {options.svg, viz::writeSvg},
          {options.dot, viz::writeDot},
          {options.assembly, assemblyListing},
          {options.html, viz::writeHtml},
          {options.markdown, viz::writeMarkdown}})
      if (!path.empty())
        if (llvm::Error error = write(path, {writer(report)}))
          return error;
    return llvm::Error::success();
  }

  llvm::Error writeOutput(ExitStatus status) const {
    const std::string &input = options.files.front();
    if (options.inPlace && status != Done)
      llvm::errs() << Cell{input + " is unchanged"} << '\n';
    if (options.inPlace ? status != Done || report.edits.empty() : options.output.empty())
      return llvm::Error::success();
    if (options.inPlace && versionOf(input) != inputVersion)
      return llvm::createStringError(input + " changed on disk meanwhile, so it was not replaced");
    const std::string &path = options.inPlace ? input : options.output;
    if (report.rewrittenBytecode)
      return write(path, {*report.rewrittenBytecode});
    return write(path,
                 editedPieces(report.decodedText ? *report.decodedText : request.input.bytes, report.edits));
  }

  const Options &options;
  Request request;
  std::pair<llvm::sys::TimePoint<>, uint64_t> inputVersion;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> buffers;
  Report report;
};

} // namespace

ExitStatus runCommand(const Options &options) { return Command(options).run(); }

ExitStatus fail(ExitStatus status, const std::string &message) {
  llvm::outs().flush();
  llvm::errs() << "mlir-loupe: " << Cell{"error: ", Tone::Bad} << Cell{message} << '\n';
  return status;
}

} // namespace loupe::cli
