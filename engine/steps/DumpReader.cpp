#include "engine/steps/DumpReader.h"

#include "engine/steps/DeclareMissingSymbols.h"

#include <llvm/Support/Regex.h>

namespace loupe::engine {
namespace {

/// MLIR can't read back what two of its flags print.
std::optional<std::string> lossyFlagOf(const text::Dump &dump) {
  if (dump.ir && llvm::StringRef(*dump.ir).contains("{...}"))
    return "--mlir-print-skip-regions";
  static const llvm::Regex prettyLocation(R"((:[0-9]+:[0-9]+( to [0-9]*:[0-9]+)?|[]"]| #loc[0-9]*)$)");
  if (dump.ir && prettyLocation.match(llvm::StringRef(*dump.ir).take_back(100)))
    return "--mlir-pretty-debuginfo";
  return std::nullopt;
}

} // namespace

DumpReader::DumpReader(const std::string &name, std::string_view log, const FileVersion::Reading &how,
                       std::vector<Diagnostic> &diagnostics)
    : name(name), lines(log), how(how), diagnostics(diagnostics),
      previous(std::make_shared<FileVersion>(name, std::make_shared<std::string>(),
                                             std::vector<FileVersion::PlacedPart>())) {}

FileVersionPtr DumpReader::readAsIs(std::string text) {
  how.like = previous.get();
  llvm::Expected<FileVersionPtr> version =
      FileVersion::read(name, std::make_shared<std::string>(std::move(text)), how);
  if (!version) {
    error = {.message = llvm::toString(version.takeError())};
    if (how.tool)
      toolFault = error.message;
    return nullptr;
  }
  for (const Diagnostic &diagnostic : (*version)->diagnostics())
    if (diagnostic.severity == Severity::Error || !(*version)->parts().front().part->root) {
      error = diagnostic;
      return nullptr;
    }
  return previous = *version;
}

FileVersionPtr DumpReader::read(const std::string &text) {
  if (FileVersionPtr version = readAsIs(text))
    return version;
  const std::vector<Edit> declarations = declareMissingSymbols(text, how);
  return declarations.empty() ? nullptr : readAsIs(applyEdits(text, declarations));
}

bool DumpReader::canReadAlone(const text::Dump &dump) {
  const auto [entry, isNew] = errorsAlone.try_emplace(&dump);
  if (const FileVersionPtr kept = previous; isNew && read(*dump.ir)) {
    previous = kept;
  } else if (isNew) {
    error.range.line = error.range.line > 0 ? dump.op.line + error.range.line - 1 : dump.line;
    entry->second = error;
  }
  error = entry->second.value_or(error);
  return !entry->second;
}

FileVersionPtr DumpReader::join(llvm::ArrayRef<PartVersion> parts) const {
  auto text = std::make_shared<std::string>();
  auto empty = std::make_shared<Part>();
  empty->resources = std::make_shared<mlir::DialectResourceBlobManager>();
  std::vector<FileVersion::PlacedPart> placed;
  int line = 1;
  for (const PartVersion &part : parts) {
    placed.resize(part.index, {{std::ssize(*text), std::ssize(*text)}, empty});
    text->append(std::max(0, part.line - line), '\n');
    line = std::max(line, part.line) + part.version->lines().lineCount() - 1;
    const int64_t begin = std::ssize(*text);
    *text += part.version->text();
    placed.push_back({{begin, std::ssize(*text)}, part.version->parts().front().part});
  }
  return std::make_shared<FileVersion>(name, std::move(text), std::move(placed));
}

void DumpReader::warn(int line, std::string message) {
  const int64_t start = lines.startOf(std::min(line, lines.lineCount()));
  diagnostics.push_back({Severity::Warning, name, lines.range(start, start), std::move(message)});
}

void DumpReader::reportUnreadable(const text::Dump &dump, const Diagnostic &cause) {
  const std::optional<std::string> flag = lossyFlagOf(dump);
  const std::string message =
      flag ? "MLIR can't read what " + *flag + " prints; log without it" : cause.message;
  if (causes.insert(message).second)
    warn(cause.range.line,
         "a dump of " + dump.pass + " is left out, as is any other with this cause: " + message);
}

} // namespace loupe::engine
