#include "engine/document/ParserCrash.h"

#include "support/process/ChildProcess.h"

#include <llvm/ADT/Sequence.h>

namespace loupe::engine {

std::optional<Diagnostic> findCrash(std::string_view partText, const text::Part &outline,
                                    llvm::function_ref<void(const ReadTrial &)> read) {
  const auto crashIn = [&](const ReadTrial &trial) { return crashOf([&] { read(trial); }); };
  const int64_t size = std::ssize(partText);
  const std::optional<std::string> end = crashIn({outline.functions.size(), size});
  if (!end)
    return std::nullopt;

  // With no body at all, the cause is outside the functions.
  const auto counts = llvm::seq(outline.functions.size());
  const size_t functions =
      *llvm::partition_point(counts, [&](size_t count) { return !crashIn({count, size}); });
  text::Span searched{0, size};
  if (functions > 0)
    searched = {outline.functions[functions - 1].whole.begin - outline.span.begin,
                outline.functions[functions - 1].whole.end - outline.span.begin};

  const LineIndex lines(partText);
  const auto crashesBy = [&](int line) {
    return crashIn({functions, static_cast<int64_t>(endOfLine(partText, lines.startOf(line))), false})
        .has_value();
  };
  const int lastLine = lines.lineAt(searched.end - 1);
  if (!crashesBy(lastLine))
    return Diagnostic{.range = {searched.begin},
                      .message = "MLIR " + *end + " while it read or verified this"};
  const int line =
      *llvm::partition_point(llvm::seq(lines.lineAt(searched.begin), lastLine), std::not_fn(crashesBy));
  const auto start = static_cast<int64_t>(partText.find_first_not_of(" \t", lines.startOf(line)));
  return Diagnostic{.range = {std::max(start, searched.begin)},
                    .message = "MLIR's parser " + *end + " on this line"};
}

} // namespace loupe::engine
