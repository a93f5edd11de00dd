#include "engine/text/Explain.h"

#include "engine/text/Unranked.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/FormatVariadic.h>

namespace loupe::text {

void explain(Diagnostic &diagnostic, std::string_view text) {
  llvm::StringRef message = diagnostic.message;
  if (message.consume_front("Dialect `")) {
    const auto [dialect, rest] = message.split('\'');
    diagnostic.message = llvm::formatv(
        "unknown dialect '{0}': the custom syntax of '{1}' can't be read without it. Load it with "
        "--load-dialect-plugin or --irdl-file, or name your own opt with --tool, to have it printed in "
        "generic form",
        dialect, rest.split('\'').second.split('\'').first);
    return;
  }
  explainUnranked(diagnostic, text);
}

std::optional<std::string> whyNotText(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 8192);
  // In UTF-16, every other byte of ASCII text is zero.
  const bool alternates = start.size() >= 4 && (start[0] == 0) == (start[2] == 0) &&
                          (start[1] == 0) == (start[3] == 0) && (start[0] == 0) != (start[1] == 0);
  if (llvm::hasUTF16ByteOrderMark({start.data(), start.size()}) || alternates)
    return "is UTF-16 or UTF-32 text; save it as UTF-8";
  if (start.find('\0') != start.npos)
    return "is a binary file, neither MLIR text nor MLIR bytecode";
  return std::nullopt;
}

} // namespace loupe::text
