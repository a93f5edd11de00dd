#include "lsp/stock/StockText.h"

#include "engine/text/Outline.h"
#include "passes/vector-index/VectorIndex.h"
#include "support/text/Text.h"

namespace loupe::lsp {

StockText stockTextOf(const std::string &original) {
  constexpr std::string_view marker = "// -----";
  StockText result{original};
  std::string &shown = result.text;

  vector_index::swapIn(shown);
  if (shown != original)
    result.notExact = "MLIR 22 has no bytecode for affine index ops on vectors";

  if (shown.starts_with(byteOrderMark))
    std::fill_n(shown.begin(), byteOrderMark.size(), ' ');
  // Editors count a lone CR as a line end, and MLIR does not.
  for (size_t at = shown.find('\r'); at != shown.npos; at = shown.find('\r', at + 1))
    if (shown[at + 1] != '\n')
      shown[at] = '\n';

  const text::Outline outline = text::outline(shown);
  result.tooDeep = outline.tooDeep;
  for (const int64_t at : outline.falseMarkers) {
    const size_t lineStart = shown.rfind('\n', at) + 1;
    if (std::string_view(shown).substr(lineStart, at - lineStart).find('"') != shown.npos)
      result.notExact = "a string holds a `// -----` marker";
    shown[at + marker.size() - 1] = '=';
  }
  // The stock server would parse what follows a marker on its line as code.
  for (const text::Part &part : llvm::drop_begin(outline.parts))
    for (size_t at = part.span.begin + marker.size(); at < shown.size() && shown[at] != '\n'; ++at)
      shown[at] = ' ';
  return result;
}

} // namespace loupe::lsp
