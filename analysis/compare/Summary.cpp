// A comparison's figures and its line diff.
#include "analysis/compare/Compare.h"
#include "analysis/compare/LineDiff.h"
#include "analysis/compare/Pairing.h"

namespace loupe::analysis {
namespace {

constexpr int wholeDiffLines = 2000;

TextLines linesOf(FunctionText text) { return {text.source->lines(), *text.source->rangeOf(text.function)}; }

} // namespace

std::map<std::string, int64_t> countOps(FunctionText text) {
  llvm::StringMap<int64_t> bySpelling;
  text.function->walk([&](mlir::Operation *op) {
    if (op != text.function && text.source->isWritten(op))
      ++bySpelling[text.source->spellingOf(op)];
  });
  std::map<std::string, int64_t> counts;
  for (const auto &[name, count] : bySpelling)
    counts.emplace(name, count);
  return counts;
}

Comparison summarize(const Matching &matching, bool wholeText) {
  const auto &[before, after] = *matching;
  Comparison comparison;
  for (const WrittenOp &op : before) {
    comparison.kept += op.change == Change::Kept;
    comparison.changed += op.change == Change::Changed;
    comparison.removed += op.change == Change::Removed;
    comparison.removedTransposes += op.change == Change::Removed && op.transpose;
    comparison.foldedTransposes += op.foldedTranspose;
  }
  comparison.added = after.size() - comparison.kept - comparison.changed;
  assert(comparison.added >= 0 && "each kept or changed op has a partner of its own");
  comparison.diff =
      diffLines(linesOf(before.text), linesOf(after.text), wholeText ? INT_MAX : wholeDiffLines);
  return comparison;
}

} // namespace loupe::analysis
