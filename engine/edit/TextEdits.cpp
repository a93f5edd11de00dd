#include "engine/edit/TextEdits.h"

#include "engine/document/FileVersion.h"
#include "engine/edit/Names.h"
#include "engine/text/Tokens.h"
#include "passes/vector-index/VectorIndex.h"

#include <mlir/IR/AsmState.h>
#include <mlir/IR/Verifier.h>

namespace loupe::engine {
namespace {

using namespace mlir;
using llvm::StringRef;

/// MLIR's printer assumes valid IR. Everything else is verified when the text is parsed again.
llvm::Error verifyPrintable(Operation *op) {
  std::string problem;
  const ScopedDiagnosticHandler handler(op->getContext(), [&](mlir::Diagnostic &diagnostic) {
    if (problem.empty())
      problem = vector_index::swapOut(diagnostic.str());
  });
  if (failed(verify(op)))
    return llvm::createStringError("the result is not valid: " + problem);
  return llvm::Error::success();
}

/// Prints new ops with the chosen names. MLIR takes no names, so each value is printed under a tag, which
/// is then replaced.
class NamedPrinter {
public:
  /// `locationOf` gives the `loc(...)` to write after an op, or nothing.
  NamedPrinter(const Alignment &alignment, const Names &names,
               llvm::function_ref<StringRef(Operation *)> locationOf)
      : names(names) {
    for (const Gap &gap : alignment.gaps)
      for (Operation *op : gap.added)
        op->walk([&](Operation *inner) { tag(inner, locationOf(inner)); });
  }

  ~NamedPrinter() {
    for (auto [op, location] : locations)
      op->setLoc(location);
  }

  std::string print(Operation *op) {
    Operation *scope = op->getParentWithTrait<OpTrait::IsIsolatedFromAbove>();
    if (scope != stateScope)
      state = std::make_unique<AsmState>(
          scope, OpPrintingFlags().useLocalScope().assumeVerified().printNameLocAsPrefix().enableDebugInfo());
    stateScope = scope;

    llvm::StringMap<Value> byTag;
    auto note = [&](Value value) {
      std::string printed;
      llvm::raw_string_ostream out(printed);
      value.printAsOperand(out, *state);
      byTag[StringRef(printed).contains('#') ? printed : printed + "#0"] = value;
    };
    op->walk([&](Operation *inner) {
      llvm::for_each(inner->getOperands(), note);
      llvm::for_each(inner->getResults(), note);
      forEachBlockArgument(inner, note);
    });

    std::string printed;
    llvm::raw_string_ostream out(printed);
    op->print(out, *state);
    // The printer leaves out `builtin.`, as if the op stood in a module.
    if (op->getName().getDialectNamespace() == "builtin" && !isa<ModuleOp>(op->getParentOp()))
      printed.insert(printed.find(op->getName().stripDialect()), "builtin.");
    return withWrittenLocations(vector_index::swapOut(applyEdits(printed, renames(printed, byTag))));
  }

private:
  std::string withWrittenLocations(StringRef printed) const {
    std::string result;
    while (!printed.empty()) {
      auto [head, rest] = printed.split(" loc(\"tag");
      result += head;
      if (size_t number = 0; !rest.consumeInteger(10, number) && rest.consume_front("x\")"))
        result += written[number].empty() ? "" : " " + written[number].str();
      else
        result += printed.slice(head.size(), printed.size() - rest.size());
      printed = rest;
    }
    return result;
  }

  void tag(Operation *op, StringRef location) {
    auto next = [&] {
      written.push_back(std::exchange(location, {}));
      return NameLoc::get(StringAttr::get(op->getContext(), "tag" + llvm::Twine(written.size() - 1) + "x"));
    };
    locations.emplace_back(op, op->getLoc());
    op->setLoc(next());
    forEachBlockArgument(op, [&](BlockArgument argument) { argument.setLoc(next()); });
  }

  std::vector<Edit> renames(StringRef printed, const llvm::StringMap<Value> &byTag) const {
    std::vector<Edit> edits;
    llvm::DenseSet<Operation *> defined;
    text::scanTokens(
        printed,
        [&](const text::ValueToken &token) {
          const Value value = byTag.lookup(std::string(token.name) + "#" + std::to_string(token.index));
          if (!value || (!edits.empty() && token.span.begin < edits.back().end))
            return;
          // An op's results start its line, and come before any other mention that does.
          const StringRef before = printed.take_front(token.span.begin).rtrim(' ');
          const StringRef head =
              printed.substr(token.span.begin).take_until([](char it) { return it == '=' || it == '\n'; });
          const bool defines = (before.empty() || before.ends_with("\n")) && value.getDefiningOp() &&
                               token.name.starts_with("%tag") &&
                               printed.substr(head.end() - printed.begin()).starts_with("=") &&
                               defined.insert(value.getDefiningOp()).second;
          if (defines)
            edits.push_back({token.span.begin, token.span.begin + std::ssize(head.rtrim()),
                             names.definition(value.getDefiningOp())});
          else
            edits.push_back({token.span.begin, token.span.end, names.use(value)});
        },
        [&](Span comment) {
          // The printer's notes on predecessors would pass for the user's comments in the next step.
          edits.push_back({std::ssize(printed.take_front(comment.begin).rtrim(' ')), comment.end, ""});
        });
    return edits;
  }

  const Names &names;
  /// For each tag, the `loc(...)` that takes its place.
  std::vector<StringRef> written;
  std::vector<std::pair<Operation *, Location>> locations;
  Operation *stateScope = nullptr;
  std::unique_ptr<AsmState> state;
};

class Editor {
public:
  Editor(const Draft &draft, StringRef text, StringRef lineEnd)
      : draft(draft), text(text), lineEnd(lineEnd), alignment(align(draft)), names(draft, alignment, text) {}

  llvm::Expected<std::vector<Edit>> run() {
    for (const Gap &gap : alignment.gaps)
      for (Operation *op : gap.added) {
        if (llvm::Error error = verifyPrintable(op))
          return error;
        sources[op] = draft.sourceOf(op);
      }
    NamedPrinter printer(alignment, names, [&](Operation *op) { return locationOf(draft.sourceOf(op)); });
    for (const Gap &gap : alignment.gaps)
      fill(gap, printer);
    for (auto [op, original] : alignment.kept)
      renameOperands(op, original);
    llvm::stable_sort(edits, [](const Edit &a, const Edit &b) {
      return std::pair(a.begin, a.end) < std::pair(b.begin, b.end);
    });
    return std::move(edits);
  }

private:
  using Lines = llvm::SmallVector<std::string>;

  Span spanOf(Operation *original) const { return draft.part.find(original)->span; }

  StringRef lineBefore(int64_t offset) const {
    StringRef line = text.slice(startOfLine(text, offset), offset);
    line.consume_front(byteOrderMark);
    return line;
  }

  StringRef lineAfter(int64_t offset) const { return text.slice(offset, endOfLine(text, offset)); }

  /// A line end, and the indentation of the line at `offset`.
  std::string separatorAt(int64_t offset) const {
    return (lineEnd + lineBefore(offset).take_while([](char it) { return it == ' ' || it == '\t'; })).str();
  }

  StringRef locationOf(Operation *original) {
    const auto [entry, isNew] = writtenLocations.try_emplace(original);
    if (isNew && original)
      entry->second = text::trailingLocation(spanOf(original).of(text));
    return entry->second;
  }

  static void addLines(Lines &lines, Operation *op, NamedPrinter &printer) {
    const std::string printed = printer.print(op);
    for (StringRef line : llvm::split(StringRef(printed).rtrim('\n'), '\n'))
      lines.push_back(line.rtrim('\r').str());
  }

  void fill(const Gap &gap, NamedPrinter &printer) {
    // Each new op goes where the op that it came from stood, so that comments between sites stay there.
    llvm::DenseMap<Operation *, size_t> positionOf;
    std::vector<Lines> groups(std::max<size_t>(1, gap.removed.size()));
    for (auto [position, original] : llvm::enumerate(gap.removed)) {
      positionOf[original] = position;
      const StringRef op = spanOf(original).of(text);
      text::scanTokens(op, nullptr, [&](Span comment) { groups[position].emplace_back(comment.of(op)); });
    }
    size_t position = 0;
    for (Operation *op : gap.added) {
      position = std::max(position, positionOf.lookup(sources.lookup(op)));
      addLines(groups[position], op, printer);
    }

    for (auto [original, lines] : llvm::zip(gap.removed, groups))
      replace(spanOf(original), lines,
              /*endsInComment=*/!lines.empty() && StringRef(lines.back()).starts_with("//"));
    if (gap.removed.empty())
      insert(gap, groups.front());
  }

  void replace(Span span, const Lines &lines, bool endsInComment) {
    const std::string separator = separatorAt(span.begin);
    const StringRef before = lineBefore(span.begin);
    const StringRef after = lineAfter(span.end);
    if (!lines.empty()) {
      const bool breakLine = endsInComment && !after.trim().empty();
      edits.push_back({span.begin, span.end, llvm::join(lines, separator) + (breakLine ? separator : "")});
    } else if (before.trim().empty() && after.trim().empty()) {
      edits.push_back({span.begin - std::ssize(before),
                       span.end + std::ssize(after) + std::ssize(lineEndAt(text, span.end)), ""});
    } else {
      edits.push_back({span.begin, span.end + std::ssize(after) - std::ssize(after.ltrim(" \t")), ""});
    }
  }

  void insert(const Gap &gap, const Lines &lines) {
    const bool follows = gap.previous != nullptr;
    const Span anchor = follows    ? spanOf(gap.previous)
                        : gap.next ? spanOf(gap.next)
                                   : Span{std::ssize(text), std::ssize(text)};
    const std::string separator = separatorAt(anchor.begin);
    if (!follows) {
      edits.push_back({anchor.begin, anchor.begin, llvm::join(lines, separator) + separator});
      return;
    }
    // After the previous op's own comment, and so above the next op's.
    const StringRef after = lineAfter(anchor.end);
    const int64_t at = anchor.end + (after.ltrim().starts_with("//") ? std::ssize(after) : 0);
    edits.push_back({at, at, separator + llvm::join(lines, separator)});
  }

  void renameOperands(Operation *op, Operation *original) {
    llvm::SmallDenseMap<std::pair<StringRef, int>, std::string, 2> renamed;
    for (auto [value, was] : llvm::zip(op->getOperands(), original->getOperands())) {
      if (alignment.keptValues.lookup(value) == was)
        continue;
      const WrittenName name = draft.part.names.lookup(was);
      if (std::string use = names.use(value); use != spell(name, text))
        renamed[{name.span.of(text), std::max(0, name.index)}] = std::move(use);
    }
    if (renamed.empty() || !draft.part.find(original))
      return;

    int64_t from = spanOf(original).begin;
    auto scanTo = [&](int64_t to) {
      text::scanTokens(text.slice(from, to), [&](const text::ValueToken &token) {
        const auto found = renamed.find({token.name, token.index});
        if (found == renamed.end())
          return;
        // A comment may stand between `%r` and `#1`.
        const StringRef between =
            StringRef(token.span.of(text.substr(from))).drop_front(token.name.size()).rsplit('#').first;
        edits.push_back({from + token.span.begin, from + token.span.end,
                         found->second + (between.trim().empty() ? "" : between.str())});
      });
    };
    for (mlir::Region &region : original->getRegions())
      for (Operation &inner : region.getOps())
        if (const WrittenOp *written = draft.part.find(&inner)) {
          scanTo(written->span.begin);
          from = std::max(from, written->span.end);
        }
    scanTo(spanOf(original).end);
  }

  const Draft &draft;
  StringRef text;
  StringRef lineEnd;
  Alignment alignment;
  Names names;
  /// Maps each outermost new op to the op that it was made from.
  llvm::DenseMap<Operation *, Operation *> sources;
  llvm::DenseMap<Operation *, StringRef> writtenLocations;
  std::vector<Edit> edits;
};

} // namespace

llvm::Expected<std::vector<Edit>> editsFor(const Draft &draft, std::string_view text,
                                           std::string_view lineEnd) {
  return Editor(draft, text, lineEnd).run();
}

} // namespace loupe::engine
