#include "engine/edit/Revise.h"

#include "engine/document/FuncForm.h"
#include "engine/document/ToolPart.h"
#include "engine/edit/TextEdits.h"
#include "support/Limits.h"

namespace loupe::engine {
namespace {

using namespace mlir;

/// Walks a part that was parsed from edited text beside the draft that the text should spell.
class Lockstep {
public:
  Lockstep(Part &parsed, const Draft &draft, bool hasWeights)
      : parsed(parsed), draft(draft), hasWeights(hasWeights) {}

  bool agrees() {
    values.reserve(parsed.names.size());
    return pair(*parsed.root, draft.root()) &&
           llvm::all_of(pairs, [&](auto both) { return sameOperands(both.first, both.second); });
  }

private:
  bool sameOperands(Operation *op, Operation *drafted) const {
    auto operands = llvm::map_range(op->getOperands(), [&](Value value) { return values.lookup(value); });
    // Affine syntax writes operands inside the map, so that repeated and unused ones drop out.
    if (op->getName().getDialectNamespace() == "affine")
      return llvm::all_of(operands,
                          [&](Value value) { return llvm::is_contained(drafted->getOperands(), value); });
    return llvm::equal(operands, drafted->getOperands());
  }

  bool pairValues(ValueRange ours, ValueRange drafted) {
    return llvm::all_of_zip(ours, drafted, [&](Value value, Value twin) {
      values[value] = twin;
      return value.getType() == twin.getType();
    });
  }

  bool pair(Block &block, Block &drafted) {
    if (!pairValues(block.getArguments(), drafted.getArguments()))
      return false;
    // A body that the text implies is built anew, and passes may have reworked the draft's.
    if (!block.empty() && llvm::none_of(block, [&](Operation &op) { return parsed.find(&op); }))
      return true;
    return llvm::all_of_zip(block, drafted, [&](Operation &op, Operation &twin) { return pair(&op, &twin); });
  }

  bool pair(Operation *op, Operation *drafted) {
    if (op->getName() != drafted->getName() || !pairValues(op->getResults(), drafted->getResults()))
      return false;
    pairs.emplace_back(op, drafted);
    if (const auto written = parsed.ops.find(op); written != parsed.ops.end())
      if (Operation *source = draft.sourceOf(drafted)) {
        const auto staged = dyn_cast<NameLoc>(drafted->getLoc());
        written->second.origin = draft.part.find(source)->origin;
        written->second.stage = staged ? staged.getName() : draft.part.find(source)->stage;
      }
    if (hasWeights)
      restoreWeights(op, drafted);
    return llvm::all_of_zip(
        op->getRegions(), drafted->getRegions(), [&](mlir::Region &region, mlir::Region &twin) {
          return llvm::all_of_zip(region, twin, [&](Block &a, Block &b) { return pair(a, b); });
        });
  }

  static void restoreWeights(Operation *op, Operation *drafted) {
    auto isWeightPlaceholder = [](Attribute attribute) {
      return attribute && attribute.walk([](DenseResourceElementsAttr) { return WalkResult::interrupt(); })
                              .wasInterrupted();
    };
    if (!op->isRegistered() && isWeightPlaceholder(op->getPropertiesAsAttribute()))
      op->copyProperties(drafted->getPropertiesStorage());
    for (NamedAttribute attribute : op->getAttrDictionary())
      if (Attribute real = drafted->getAttr(attribute.getName());
          real && isWeightPlaceholder(attribute.getValue()))
        op->setAttr(attribute.getName(), real);
  }

  Part &parsed;
  const Draft &draft;
  bool hasWeights;
  llvm::DenseMap<Value, Value> values;
  std::vector<std::pair<Operation *, Operation *>> pairs;
};

/// Where the functions that are set aside stand after `edits`, none of which is inside one.
std::vector<Span> setAsideAfter(const Draft &draft, llvm::ArrayRef<Edit> edits) {
  std::vector<Span> spans = draft.part.setAside;
  for (Operation *function : draft.setAside)
    spans.push_back(draft.part.find(function)->span);
  llvm::sort(spans, [](Span a, Span b) { return a.begin < b.begin; });
  int64_t shift = 0;
  for (Span &span : spans) {
    for (; !edits.empty() && edits.front().end <= span.begin; edits = edits.drop_front())
      shift += std::ssize(edits.front().text) - (edits.front().end - edits.front().begin);
    span = {span.begin + shift, span.end + shift};
  }
  return spans;
}

llvm::Expected<std::shared_ptr<const Part>> reread(std::string_view text, const text::Part &outline,
                                                   const Draft &draft, std::vector<Span> setAside) {
  const bool hasWeights =
      !outline.weights.empty() || llvm::StringRef(outline.span.of(text)).contains("dense_resource");
  bool agrees = false;
  const auto walkBeside = [&](Part &parsed) { agrees = Lockstep(parsed, draft, hasWeights).agrees(); };
  const ReadOptions options{
      .isolateCrashes = draft.part.crashes, .setAside = std::move(setAside), .restoreWeights = walkBeside};
  MLIRContext &context = *draft.root().getContext();
  llvm::Expected<Part> read = draft.part.tool ? readPartWith(draft.part.tool, context, text, outline, options)
                                              : readPart(context, text, outline, options);
  if (!read)
    return read.takeError();
  Part &part = *read;
  if (part.root && agrees && part.skipped.size() == draft.part.skipped.size()) {
    // The weights are still those of the first input.
    part.resources = draft.part.resources;
    part.wrapped = draft.part.wrapped;
    part.fusedInto = draft.fusedInto;
    addFuncForm(part);
    return std::make_shared<const Part>(std::move(part));
  }
  for (const Diagnostic &diagnostic : part.diagnostics)
    if (llvm::none_of(draft.part.diagnostics,
                      [&](const Diagnostic &old) { return old.message == diagnostic.message; }))
      return llvm::createStringError("the result is not valid: " + diagnostic.message);
  return llvm::createStringError("the result means something else when it is parsed back");
}

/// New resources get a section of their own, which leaves the file's intact. MLIR reads any number.
std::string spellResources(ArrayRef<DenseResourceElementsAttr> resources, std::string_view lineEnd) {
  std::vector<std::string> lines = {"", "{-#", "  dialect_resources: {", "    builtin: {"};
  for (const DenseResourceElementsAttr &resource : resources)
    // The first four bytes are the alignment.
    lines.push_back("      " + resource.getRawHandle().getKey().str() + ": \"0x08000000" +
                    llvm::toHex(llvm::toStringRef(resource.getRawHandle().getBlob()->getData())) +
                    (&resource == &resources.back() ? "\"" : "\","));
  lines.insert(lines.end(), {"    }", "  }", "#-}", ""});
  return llvm::join(lines, lineEnd);
}

} // namespace

llvm::Expected<Revision> revise(const FileVersionPtr &document, const Drafts &drafts) {
  const std::string_view oldText = document->text();
  const std::string_view lineEnd = lineEndOf(oldText);
  std::vector<Edit> edits;
  std::map<size_t, std::vector<Span>> edited;
  for (const auto &[index, draft] : drafts) {
    const Span span = document->parts()[index].span;
    llvm::Expected<std::vector<Edit>> local = editsFor(*draft, span.of(oldText), lineEnd);
    if (!local)
      return local.takeError();
    // A pass may erase an op and make it again.
    if (spellsTheSame(span.of(oldText), *local))
      continue;
    edited[index] = setAsideAfter(*draft, *local);
    for (Edit &edit : *local)
      edits.push_back({span.begin + edit.begin, span.begin + edit.end, std::move(edit.text)});
    if (const int64_t end = std::min(span.end, document->resourcesBegin()); !draft->newResources.empty())
      edits.push_back({end, end, spellResources(draft->newResources, lineEnd)});
  }
  if (edits.empty())
    return Revision{document};

  // Resources at the end are not read again, so they are not copied.
  auto newText = std::make_shared<const std::string>(
      applyEdits(oldText.substr(0, std::max(document->resourcesBegin(), edits.back().end)), edits));
  const text::Outline outline = text::outline(*newText, /*splits=*/document->parts().size() > 1);
  if (outline.tooDeep)
    return llvm::createStringError(
        llvm::formatv("the result nests deeper than the limit of {0}", limits::nesting));
  if (outline.parts.size() != document->parts().size())
    return llvm::createStringError("a moved comment would split the file");

  std::vector<FileVersion::PlacedPart> parts;
  for (auto [index, piece] : llvm::enumerate(outline.parts)) {
    parts.push_back({piece.span, document->parts()[index].part});
    if (edited.contains(index))
      if (llvm::Error error =
              reread(*newText, piece, *drafts.at(index), edited[index]).moveInto(parts.back().part))
        return error;
  }
  return Revision{std::make_shared<FileVersion>(document->name(), std::move(newText), std::move(parts)),
                  std::move(edits)};
}

} // namespace loupe::engine
