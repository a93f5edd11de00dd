#include "engine/text/Explain.h"

#include "engine/text/Unranked.h"
#include "support/text/Text.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>

namespace loupe::text {
namespace {

/// Whether MLIR has since renamed or respelled what this error is on.
bool isOlderSyntax(llvm::StringRef message, llvm::StringRef line) {
  static const llvm::Regex messages(
      "expected 'output_shape'|requires attribute '(operandSegmentSizes|static_output_shape)'|"
      "^'tosa\\.[a-z0-9_]+' op (requires attribute|expected [0-9]+ operands|attribute '[a-z_]+' failed)|"
      "custom op 'tosa\\.[a-z0-9_]+' .*(has no custom assembly form|operands)|"
      "'(func|constant|(add|sub|mul|cmp)[if]|select|br|cond_br|alloc|load|store|std\\.[a-z_]+|"
      "linalg\\.(init_tensor|indexed_generic|pad_tensor|tensor_(expand|collapse)_shape|matmul_unsigned|"
      "(batch_)?matmul_transpose_[ab]|elemwise_(unary|binary))|tensor\\.(un)?pack|bufferization\\.to_memref|"
      "memref\\.(buffer_cast|tensor_load|tensor_store)|vector\\.(splat|(extract|insert)element|"
      "flat_transpose|matrix_multiply)|scf\\.foreach_thread|arith\\.m(ax|in)f|llvm\\.mlir\\.null|"
      "tosa\\.(fully_connected|div|int_div))'( is unknown| found in dialect)");
  static const llvm::Regex lines(
      R"(!llvm\.ptr<[^0-9]|operand_segment_sizes|linalg\.fill\(|tosa\..*(new_shape|quantization_info|(min|max)_(fp|int)) = |)"
      R"(bufferization\.to_tensor [^:]*: memref<.*>$|vector\.extract [^:]*: vector<[^ ]*>$)");
  return messages.match(message) || (lines.match(line) && !line.contains(" to tensor<"));
}

} // namespace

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
  constexpr size_t longestLine = 2000;
  const size_t offset = std::min<size_t>(diagnostic.range.begin, text.size());
  const llvm::StringRef line =
      llvm::StringRef(text).slice(startOfLine(text, offset), endOfLine(text, offset));
  if (isOlderSyntax(message, line.take_front(longestLine).rtrim())) {
    diagnostic.message += ". This is the syntax of an MLIR older than Loupe's, which is 22. Export the file "
                          "again with a newer compiler, or name the older mlir-opt with --tool";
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
