#include "engine/document/Part.h"

#include "engine/document/ParserCrash.h"
#include "engine/text/Explain.h"
#include "passes/vector-index/VectorIndex.h"

#include <llvm/Support/SourceMgr.h>
#include <mlir/AsmParser/AsmParser.h>
#include <mlir/AsmParser/AsmParserState.h>
#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/Verifier.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

namespace loupe::engine {
namespace {

using namespace mlir;

/// Each try parses the whole part again, so a part with very many broken functions is given up.
constexpr int64_t retryBudgetBytes = int64_t{64} << 20;
constexpr int leastRetries = 8;

enum class Skip { Nothing, Body, Whole };

/// What the parser reads: a part's text with pieces left out, and the way back to the part's offsets.
class ParserInput {
public:
  ParserInput(std::string_view text, std::vector<Edit> omissions) {
    llvm::stable_sort(omissions, [](const Edit &a, const Edit &b) { return a.begin < b.begin; });
    std::vector<Edit> apart;
    int64_t shift = 0;
    for (Edit &omission : omissions) {
      if (!apart.empty() && omission.begin < apart.back().end)
        continue;
      shift += omission.end - omission.begin - std::ssize(omission.text);
      shifts.emplace_back(omission.end - shift, shift);
      apart.push_back(std::move(omission));
    }
    buffer = applyEdits(text, apart);
    vector_index::swapIn(buffer);
  }

  int64_t offsetOf(const char *place) const {
    const int64_t offset = place - buffer.data();
    const auto next = llvm::upper_bound(shifts, std::pair(offset, INT64_MAX));
    return offset + (next == shifts.begin() ? 0 : std::prev(next)->second);
  }

  Span spanOf(SMLoc begin, SMLoc end) const {
    // By its last byte: an omission may start right at its end.
    return {offsetOf(begin.getPointer()), offsetOf(end.getPointer() - 1) + 1};
  }

  std::string buffer;

private:
  /// From this offset of the buffer on, add this.
  std::vector<std::pair<int64_t, int64_t>> shifts;
};

class PartReader {
public:
  PartReader(MLIRContext &context, std::string_view text, std::vector<Edit> omissions)
      : context(context), input(text, std::move(omissions)),
        bufferName(StringAttr::get(&context, parsedBufferName)) {
    sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBuffer(input.buffer, bufferName), SMLoc());
  }

  /// On failure, the part has no root.
  Part read(llvm::function_ref<void(Part &)> restoreWeights, llvm::ArrayRef<Span> declared,
            bool verifies = true) {
    const ScopedDiagnosticHandler handler(&context, [&](mlir::Diagnostic &diagnostic) { note(diagnostic); });
    part.resources = startResources(context);
    part.root = ModuleOp::create(UnknownLoc::get(&context));
    if (!parse()) {
      part.root = nullptr;
      return std::move(part);
    }
    part.wrapped =
        llvm::hasSingleElement(*part.root->getBody()) && isa<ModuleOp>(part.root->getBody()->front());
    if (!declared.empty())
      hideDeclarations(declared);
    if (restoreWeights)
      restoreWeights(part);
    if (verifies && failed(verify(*part.root)))
      part.root = nullptr;
    return std::move(part);
  }

private:
  bool parse() {
    AsmParserState state;
    FallbackAsmResourceMap foreignResources;
    const ParserConfig config(&context, /*verifyAfterParse=*/false, &foreignResources);
    if (failed(parseAsmSourceFile(sources, part.root->getBody(), config, &state)))
      return false;
    const auto definitions = state.getOpDefs();
    part.ops.reserve(llvm::range_size(definitions));
    part.names.reserve(llvm::range_size(definitions));
    for (const AsmParserState::OperationDefinition &definition : definitions)
      record(definition);
    for (const AsmParserState::BlockDefinition &definition : state.getBlockDefs())
      for (auto [argument, written] : llvm::zip(definition.block->getArguments(), definition.arguments))
        if (written.loc.isValid()) {
          part.names[argument] = {input.spanOf(written.loc.Start, written.loc.End)};
          argument.setLoc(placeOf(written.loc.Start, argument.getLoc()));
        }
    for (const auto &alias : state.getAttributeAliasDefs())
      if (!isa_and_present<LocationAttr>(alias.value))
        recordAlias(alias.definition).attribute = alias.value;
    for (const auto &alias : state.getTypeAliasDefs())
      recordAlias(alias.definition).type = alias.value;
    return true;
  }

  WrittenAlias &recordAlias(const AsmParserState::SMDefinition &definition) {
    WrittenAlias &alias = part.aliases.emplace_back(input.spanOf(definition.loc.Start, definition.loc.End));
    for (const SMRange use : definition.uses)
      alias.uses.push_back(input.offsetOf(use.Start.getPointer()));
    llvm::sort(alias.uses);
    return alias;
  }

  void record(const AsmParserState::OperationDefinition &definition) {
    Operation *op = definition.op;
    const auto &groups = definition.resultGroups;
    const SMLoc begin = groups.empty() ? definition.scopeLoc.Start : groups.front().definition.loc.Start;
    part.ops[op] = {input.spanOf(begin, definition.scopeLoc.End)};
    if (auto named = op->getLoc()->findInstanceOf<NameLoc>())
      part.ops[op].label = named.getName();
    op->setLoc(placeOf(definition.loc.Start, op->getLoc()));
    for (auto [position, group] : llvm::enumerate(groups)) {
      const unsigned end =
          position + 1 < groups.size() ? groups[position + 1].startIndex : op->getNumResults();
      const Span name = input.spanOf(group.definition.loc.Start, group.definition.loc.End);
      for (unsigned result = group.startIndex; result < end; ++result)
        part.names[op->getResult(result)] = {
            name, end - group.startIndex == 1 ? -1 : static_cast<int>(result - group.startIndex)};
    }
  }

  /// An op's position in the text replaces its written `loc(...)`.
  Location placeOf(SMLoc place, Location current) {
    if (auto parsed = dyn_cast<FileLineColLoc>(current); parsed && parsed.getFilename() == bufferName)
      return current;
    const auto [line, column] = sources.getLineAndColumn(place);
    return FileLineColLoc::get(bufferName, line, column);
  }

  /// A function whose body was left out must be private to be valid.
  void hideDeclarations(llvm::ArrayRef<Span> declared) {
    part.root->walk<WalkOrder::PreOrder>([&](FunctionOpInterface function) {
      const WrittenOp *written = part.find(function);
      if (written && llvm::any_of(declared, [&](Span span) { return span.contains(written->span.begin); }))
        function.setPrivate();
      return WalkResult::skip();
    });
  }

  std::optional<int64_t> offsetOf(Location location) {
    auto place = location->findInstanceOf<FileLineColLoc>();
    if (!place || place.getFilename() != bufferName)
      return std::nullopt;
    const SMLoc found = sources.FindLocForLineAndColumn(sources.getMainFileID(), place.getLine(), 1);
    if (!found.isValid())
      return std::nullopt;
    return input.offsetOf(found.getPointer() + std::max(1U, place.getColumn()) - 1);
  }

  void note(mlir::Diagnostic &diagnostic) {
    const bool isError = diagnostic.getSeverity() == DiagnosticSeverity::Error;
    // Op builders emit warnings without a location, which the parser then repeats with one.
    if (!isError && !offsetOf(diagnostic.getLocation()))
      return;
    const int64_t offset = offsetOf(diagnostic.getLocation()).value_or(0);
    part.diagnostics.push_back({.severity = isError ? Severity::Error : Severity::Warning,
                                .range = {offset},
                                .message = vector_index::swapOut(diagnostic.str())});
    for (mlir::Diagnostic &note : diagnostic.getNotes())
      if (std::optional<int64_t> place = offsetOf(note.getLocation()); place && place != offset)
        part.diagnostics.push_back(
            {.severity = Severity::Note, .range = {*place}, .message = vector_index::swapOut(note.str())});
  }

  MLIRContext &context;
  ParserInput input;
  StringAttr bufferName;
  llvm::SourceMgr sources;
  Part part;
};

} // namespace

Part readPart(MLIRContext &context, std::string_view wholeText, const text::Part &outline,
              const ReadOptions &options) {
  const std::string_view text = outline.span.of(wholeText);
  auto local = [&](Span span) {
    return Span{span.begin - outline.span.begin, span.end - outline.span.begin};
  };
  context.printOpOnDiagnostic(false);

  std::vector<Edit> unread;
  if (outline.span.begin == 0 && text.starts_with(byteOrderMark))
    unread.push_back({0, std::ssize(byteOrderMark), ""});
  for (Span span : options.setAside)
    unread.push_back({span.begin, span.end, " "});
  if (options.restoreWeights) {
    for (Span span : llvm::map_range(outline.metadata, local))
      unread.push_back({span.begin, span.end, ""});
    for (Span span : llvm::map_range(outline.weights, local))
      unread.push_back({span.begin - 1, span.end, "_resource<weights"});
  }

  std::vector<Skip> skips(outline.functions.size(), Skip::Nothing);
  std::vector<Diagnostic> diagnostics;
  bool crashes = false;
  for (int64_t tries = 1;; ++tries) {
    std::vector<Edit> omissions = unread;
    std::vector<Span> skipped;
    for (auto [function, skip] : llvm::zip(outline.functions, skips))
      if (skip != Skip::Nothing) {
        const Span span =
            local({skip == Skip::Body ? function.body : function.whole.begin, function.whole.end});
        omissions.push_back({span.begin, span.end, " "});
        skipped.push_back(local(function.whole));
      }
    const auto trial = [&](const ReadTrial &wanted) {
      std::vector<Edit> left = omissions;
      std::vector<Span> declared = skipped;
      for (const text::FunctionSpan &function : llvm::drop_begin(outline.functions, wanted.functions)) {
        left.push_back({local({function.body}).begin, local(function.whole).end, " "});
        declared.push_back(local(function.whole));
      }
      std::erase_if(left, [&](const Edit &it) { return it.begin >= wanted.end; });
      for (Edit &omission : left)
        omission.end = std::min(omission.end, wanted.end);
      PartReader(context, text.substr(0, wanted.end), std::move(left))
          .read({}, declared, wanted.verifies && options.verifies);
    };
    const std::optional<Diagnostic> crash =
        options.isolateCrashes ? findCrash(text, outline, trial) : std::nullopt;
    Part part;
    if (crash) {
      part.resources = startResources(context);
      part.diagnostics = {*crash};
      crashes = true;
    } else {
      part = PartReader(context, text, std::move(omissions))
                 .read(options.restoreWeights, skipped, options.verifies);
    }

    bool narrowed = false;
    bool repeated = false;
    for (Diagnostic &diagnostic : part.diagnostics) {
      const int64_t offset = diagnostic.range.begin + outline.span.begin;
      const auto holder = llvm::find_if(
          outline.functions, [&](const text::FunctionSpan &it) { return it.whole.contains(offset); });
      if (diagnostic.severity == Severity::Error) {
        repeated =
            holder != outline.functions.end() && skips[holder - outline.functions.begin()] != Skip::Nothing;
        if (holder != outline.functions.end()) {
          skips[holder - outline.functions.begin()] = repeated ? Skip::Whole : Skip::Body;
          narrowed = true;
        }
        if (!crash)
          text::explain(diagnostic, text);
      }
      if (!repeated)
        diagnostics.push_back(std::move(diagnostic));
    }
    if (part.root || !narrowed || !options.skips ||
        (tries >= leastRetries && tries * std::ssize(text) > retryBudgetBytes)) {
      part.diagnostics = std::move(diagnostics);
      part.skipped = std::move(skipped);
      part.crashes = crashes;
      part.setAside = options.setAside;
      return part;
    }
  }
}

std::shared_ptr<DialectResourceBlobManager> startResources(MLIRContext &context) {
  auto manager = std::make_shared<DialectResourceBlobManager>();
  DenseResourceElementsHandle::getManagerInterface(&context).setBlobManager(manager);
  return manager;
}

void resumeResources(MLIRContext &context, const Part &part) {
  DenseResourceElementsHandle::getManagerInterface(&context).setBlobManager(part.resources);
}

bool expectsError(std::string_view partText) { return partText.find("expected-error") != partText.npos; }

} // namespace loupe::engine
