#include "engine/document/ToolPart.h"

#include "engine/text/Locations.h"
#include "engine/text/Tokens.h"
#include "passes/vector-index/VectorIndex.h"

namespace loupe::engine {
namespace {

using namespace mlir;

const std::vector<std::string> genericFlags = {"--mlir-print-op-generic", "--mlir-print-debuginfo"};

/// The name, without its quotes, of the generic op that starts on the line at `offset`.
StringRef opNameAt(StringRef printed, int64_t offset) {
  const StringRef line = printed.slice(startOfLine(printed, offset), endOfLine(printed, offset));
  const auto [name, rest] = line.split('"').second.split('"');
  return rest.starts_with("(") ? name : "";
}

/// Another release of MLIR has ops that ours rejects. Each becomes an op of no known dialect.
Part readGeneric(MLIRContext &context, text::Unlocated &generic, bool isolateCrashes) {
  std::string &printed = generic.text;
  constexpr int mostForeignOps = 50;
  for (int tries = 0;; ++tries) {
    Part part = readPart(context, printed, text::outline(printed).parts.front(),
                         {.isolateCrashes = isolateCrashes, .skips = false});
    const auto error = std::ranges::find(part.diagnostics, Severity::Error, &Diagnostic::severity);
    const StringRef name =
        part.root || error == part.diagnostics.end() ? "" : opNameAt(printed, error->range.begin);
    if (name.empty() || name.starts_with(foreignPrefix) || name == "builtin.module" ||
        tries == mostForeignOps)
      return part;
    const std::string quoted = ("\"" + name + "\"(").str();
    std::vector<Edit> renames;
    for (size_t at = 0; (at = printed.find(quoted, at)) != printed.npos; ++at)
      renames.push_back({static_cast<int64_t>(at) + 1, static_cast<int64_t>(at) + 1, foreignPrefix.str()});
    printed = applyEdits(printed, renames);
    for (const auto &[offset, place] : std::exchange(generic.places, {})) {
      const int64_t earlier = std::ranges::lower_bound(renames, offset, {}, &Edit::begin) - renames.begin();
      generic.places[offset + earlier * std::ssize(foreignPrefix)] = place;
    }
  }
}

/// Whether the text spells the op's name there. An op that a parser makes has the place of another.
bool isNamedAt(StringRef text, Operation *op) {
  const StringRef written =
      text.ltrim('"').take_while([](char it) { return llvm::isAlnum(it) || StringRef("$._").contains(it); });
  const std::string name = vector_index::swapOut(op->getName().getStringRef().str());
  return !written.empty() && (name == written || name.ends_with(("." + written).str()));
}

/// Turns the places of a part that was read from the tool's print into those of the user's text.
class Relocator {
public:
  Relocator(Part &part, StringRef text, std::map<int64_t, std::optional<int64_t>> places)
      : part(part), text(text), places(std::move(places)), printedOps(std::move(part.ops)),
        printedNames(std::move(part.names)) {
    part.ops.clear();
    part.names.clear();
  }

  void run() {
    findNames(*part.root);
    const std::vector<Span> spans = text::spansOfOps(text, llvm::to_vector(llvm::make_first_range(opAt)));
    for (const auto &[entry, span] : llvm::zip_equal(opAt, spans)) {
      const auto [name, op] = entry;
      part.ops[op] = {.span = span, .label = printedOps[op].label};
      nameResults(op, {span.begin, name});
      forEachBlockArgument(op, [&](BlockArgument it) { nameArgument(it); });
    }
    part.aliases.clear();
    part.diagnostics.clear();
    // The tool adds a module where the text has none.
    if (Block &top = *part.root->getBody(); part.wrapped && !part.find(&top.front())) {
      top.getOperations().splice(top.end(), top.front().getRegion(0).front().getOperations());
      top.front().erase();
      part.wrapped = false;
    }
  }

private:
  void findNames(Operation *holder) {
    for (mlir::Region &region : holder->getRegions())
      for (Operation &op : region.getOps()) {
        const std::optional<int64_t> place =
            printedOps.contains(&op) ? places[printedOps[&op].span.end] : std::nullopt;
        const bool isWritten =
            place && isNamedAt(text.substr(*place), &op) && opAt.emplace(*place, &op).second;
        if (isWritten || holder == *part.root)
          findNames(&op);
      }
  }

  void nameResults(Operation *op, Span list) {
    unsigned next = 0;
    text::scanTokens(list.of(text), [&](const text::ValueToken &token) {
      const Span name{list.begin + token.span.begin, list.begin + token.span.end};
      int count = 1;
      if (StringRef rest = text.substr(name.end).ltrim(); rest.consume_front(":"))
        std::ignore = rest.ltrim().consumeInteger(10, count);
      for (int index = 0; index < count && next < op->getNumResults(); ++index)
        part.names[op->getResult(next++)] = {name, count == 1 ? -1 : index};
    });
  }

  void nameArgument(BlockArgument argument) {
    const auto location = places.lower_bound(printedNames.lookup(argument).span.end);
    if (!printedNames.contains(argument) || location == places.end() || !location->second)
      return;
    const int64_t begin = *location->second;
    text::scanTokens(text.slice(begin, endOfLine(text, begin)), [&](const text::ValueToken &token) {
      if (token.span.begin == 0)
        part.names[argument] = {{begin, begin + std::ssize(token.name)}};
    });
  }

  Part &part;
  StringRef text;
  std::map<int64_t, std::optional<int64_t>> places;
  DenseMap<Operation *, WrittenOp> printedOps;
  DenseMap<Value, WrittenName> printedNames;
  /// By where its name starts.
  std::map<int64_t, Operation *> opAt;
};

/// The names in the user's own `loc(...)`, which had to make way for the places.
llvm::Error addLabels(Part &part, const Tool &tool, MLIRContext &context, std::string_view text) {
  llvm::Expected<Tool::Output> printed = tool.run(text, genericFlags);
  if (!printed)
    return printed.takeError();
  text::Unlocated generic{std::move(printed->text)};
  const Part labelled = readGeneric(context, generic, /*isolateCrashes=*/false);
  const auto opsOf = [](const Part &each) {
    SmallVector<Operation *> ops;
    each.root.get()->walk([&](Operation *op) { ops.push_back(op); });
    return ops;
  };
  if (labelled.root)
    for (const auto &[op, twin] : llvm::zip(opsOf(part), opsOf(labelled)))
      if (part.find(op) && labelled.find(twin))
        part.ops[op].label = labelled.find(twin)->label;
  return llvm::Error::success();
}

} // namespace

llvm::Expected<Part> readPartWith(const ToolPtr &tool, MLIRContext &context, std::string_view wholeText,
                                  const text::Part &outline, const ReadOptions &options) {
  const std::string text = text::forTool(outline.span.of(wholeText));
  const std::string placed = text::withBlankLocations(text);
  llvm::Expected<Tool::Output> printed = tool->run(placed, genericFlags);
  if (!printed)
    return printed.takeError();
  if (printed->text.empty()) {
    Part rejected;
    rejected.resources = startResources(context);
    rejected.diagnostics = std::move(printed->diagnostics);
    return rejected;
  }
  if (!options.restoreWeights)
    if (Part own =
            readPart(context, wholeText, outline, {.isolateCrashes = options.isolateCrashes, .skips = false});
        own.root)
      return own;

  text::Unlocated bare = text::takeLocations(printed->text, placed);
  Part part = readGeneric(context, bare, options.isolateCrashes);
  if (!part.root)
    return llvm::createStringError("what the tool " + tool->name +
                                   " prints is not MLIR that Loupe can read: " +
                                   (part.diagnostics.empty() ? "" : part.diagnostics.front().message));
  if (placed != text && !options.restoreWeights)
    if (llvm::Error error = addLabels(part, *tool, context, text))
      return error;
  Relocator(part, text, std::move(bare.places)).run();
  part.tool = tool;
  if (options.restoreWeights)
    options.restoreWeights(part);
  return part;
}

} // namespace loupe::engine
