#include "engine/document/FileVersion.h"

#include "engine/document/Bytecode.h"
#include "engine/document/FuncForm.h"
#include "engine/document/ToolPart.h"
#include "engine/text/Explain.h"
#include "passes/vector-index/VectorIndex.h"
#include "support/Limits.h"
#include "support/process/ChildProcess.h"

#include <mlir/IR/AttrTypeSubElements.h>

namespace loupe::engine {
namespace {

using namespace mlir;

/// Makes the resources that both sides of a diff hold identical, as equal attributes are.
void shareResources(Part &part, const FileVersion &like) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](DenseResourceElementsAttr attribute) -> Attribute {
    DenseResourceElementsHandle handle = attribute.getRawHandle();
    for (const FileVersion::PlacedPart &placed : like.parts()) {
      DialectResourceBlobManager::BlobEntry *twin = placed.part->resources->lookup(handle.getKey());
      if (twin && (twin->getBlob() ? twin->getBlob()->getData() : ArrayRef<char>()) == attribute.getData())
        return DenseResourceElementsAttr::get(attribute.getType(), {twin, handle.getDialect()});
    }
    return attribute;
  });
  part.root->walk([&](Operation *op) {
    for (NamedAttribute attribute : op->getAttrDictionary())
      if (Attribute shared = replacer.replace(attribute.getValue()); shared != attribute.getValue())
        op->setAttr(attribute.getName(), shared);
  });
}

llvm::StringRef functionNameIn(llvm::StringRef function) {
  return function.drop_until([](char it) { return it == '@'; }).take_until([](char it) { return it == '('; });
}

llvm::Expected<std::string> decode(const std::string &bytes, const FileVersion::Reading &how) {
  if (how.tool) {
    llvm::Expected<Tool::Output> printed = how.tool->run(bytes, {"--mlir-print-debuginfo"});
    if (printed && printed->text.empty())
      return llvm::createStringError(printed->diagnostics.front().message);
    return printed ? llvm::Expected<std::string>(std::move(printed->text)) : printed.takeError();
  }
  const auto trial = [&] { llvm::consumeError(decodeBytecode(how.context, bytes).takeError()); };
  if (const std::optional<std::string> end = how.isolateCrashes ? crashOf(trial) : std::nullopt)
    return llvm::createStringError("cannot read the bytecode: MLIR " + *end);
  return decodeBytecode(how.context, bytes);
}

} // namespace

llvm::Expected<Part> FileVersion::readOne(std::string_view text, const text::Part &piece,
                                          const Reading &how) {
  llvm::Expected<Part> part =
      how.tool ? readPartWith(how.tool, how.context, text, piece, {.isolateCrashes = how.isolateCrashes})
               : readPart(how.context, text, piece, {.isolateCrashes = how.isolateCrashes});
  if (part && !how.like)
    for (WrittenOp &op : llvm::make_second_range(part->ops))
      op.origin = {op.span.begin + piece.span.begin, op.span.end + piece.span.begin};
  else if (part && part->root && llvm::StringRef(piece.span.of(text)).contains("dense_resource"))
    shareResources(*part, *how.like);
  return part;
}

llvm::Expected<FileVersionPtr>
FileVersion::read(const std::string &name, std::shared_ptr<const std::string> bytes, const Reading &how) {
  const bool decoded = isBytecode(*bytes);
  if (decoded) {
    llvm::Expected<std::string> text = decode(*bytes, how);
    if (!text)
      return llvm::createStringError(name + ": " + llvm::toString(text.takeError()));
    bytes = std::make_shared<std::string>(std::move(*text));
  }
  if (std::optional<std::string> problem = text::whyNotText(*bytes))
    return llvm::createStringError(name + " " + *problem);
  const text::Outline outline = text::outline(*bytes, how.splits);
  if (outline.tooDeep) {
    const Range place = LineIndex(*bytes).range(*outline.tooDeep, *outline.tooDeep);
    return llvm::createStringError(llvm::formatv("{0}:{1}:{2}: brackets nest deeper than the limit of {3}",
                                                 name, place.line, place.column, limits::nesting));
  }

  std::vector<PlacedPart> parts;
  for (const text::Part &piece : outline.parts) {
    llvm::Expected<Part> part = readOne(*bytes, piece, how);
    if (!part)
      return part.takeError();
    addFuncForm(*part);
    parts.push_back({piece.span, std::make_shared<Part>(std::move(*part))});
  }
  auto document = std::make_shared<FileVersion>(name, std::move(bytes), std::move(parts));
  document->decoded = decoded;
  if (const std::vector<Span> &metadata = outline.parts.back().metadata;
      !metadata.empty() && llvm::StringRef(document->text()).substr(metadata.back().end).trim().empty())
    document->trailer = metadata.back().begin;
  return document;
}

FileVersion::FileVersion(std::string name, std::shared_ptr<const std::string> text,
                         std::vector<PlacedPart> parts)
    : fileName(std::move(name)), content(std::move(text)), lineIndex(*content),
      placedParts(std::move(parts)) {
  for (auto [index, placed] : llvm::enumerate(placedParts)) {
    if (!placed.part->root)
      continue;
    const Part &part = *placed.part;
    const ModuleOp functions = part.funcForm ? *part.funcForm : *part.root;
    partByRoot[*part.root] = partByRoot[functions] = index;
    addFunctions(part.top(functions), {.part = static_cast<int>(index)});
  }
  llvm::DenseMap<std::pair<int, llvm::StringRef>, int> namesakes;
  for (const Function &function : functionList)
    ++namesakes[{function.id.part, function.name}];
  for (Function &function : functionList)
    function.id.sharesName = namesakes[{function.id.part, function.name}] > 1;
}

void FileVersion::addFunctions(Operation *holder, FunctionId scope) {
  const Part &part = *placedParts[scope.part].part;
  int unnamed = 0;
  for (mlir::Region &region : holder->getRegions())
    for (Operation &op : region.getOps()) {
      if (op.getNumRegions() == 0)
        continue;
      const StringAttr symbol = symbolOf(&op);
      scope.path.push_back(symbol ? symbol.str() : "#" + std::to_string(unnamed++));
      if (auto function = dyn_cast<FunctionOpInterface>(op); !function) {
        addFunctions(&op, scope);
      } else if (!function.isExternal() && part.find(function) &&
                 op.getName().getDialectNamespace() != "transform") {
        // Only an op that is no symbol table can hold two of one name.
        while (!functionById.try_emplace(scope, functionList.size()).second)
          scope.path.back() += "'";
        functionList.push_back({function.getName().str(), scope, function});
      }
      scope.path.pop_back();
    }
}

const Function *FileVersion::function(const FunctionId &id) const {
  const auto found = functionById.find(id);
  return found == functionById.end() ? nullptr : &functionList[found->second];
}

std::vector<Diagnostic> FileVersion::diagnostics() const {
  std::vector<Diagnostic> all;
  for (const auto &[span, part] : placedParts) {
    const llvm::StringRef partText = span.of(text());
    auto add = [&](Diagnostic diagnostic) {
      const int64_t begin = span.begin + std::min(diagnostic.range.begin, span.size());
      const size_t word = llvm::StringRef(text()).substr(begin, 200).take_until(llvm::isSpace).size();
      diagnostic.file = fileName;
      diagnostic.range = lineIndex.range(begin, begin + static_cast<int64_t>(word));
      if (diagnostic.fix)
        for (Edit &edit : diagnostic.fix->edits)
          edit = {edit.begin + span.begin, edit.end + span.begin, edit.text};
      all.push_back(std::move(diagnostic));
    };
    const bool announced = !part->diagnostics.empty() && expectsError(partText);
    const std::string cause = announced ? "it has the error that it expects" : "it can't be read";
    if (!announced)
      llvm::for_each(part->diagnostics, add);
    if (!part->root && (announced || placedParts.size() > 1))
      add({.severity = Severity::Warning, .message = "skipped this part of the file: " + cause});
    if (part->root)
      for (Span function : part->skipped)
        add({.severity = Severity::Warning,
             .range = {function.begin},
             .message = ("skipped " + functionNameIn(function.of(partText)) + ": " + cause).str()});
  }
  return all;
}

const FileVersion::PlacedPart &FileVersion::partOf(Operation *op) const {
  if (placedParts.size() == 1)
    return placedParts.front();
  while (Operation *parent = op->getParentOp())
    op = parent;
  assert(partByRoot.contains(op) && "the op is of this version");
  return placedParts[partByRoot.lookup(op)];
}

Operation *FileVersion::writtenOp(Operation *op) const {
  const Part &part = *partOf(op).part;
  return part.funcForm && part.funcForm.get()->isAncestor(op) ? part.formOrigins.lookup(op) : op;
}

std::string_view FileVersion::textOf(Operation *op) const {
  const auto &[span, part] = partOf(op);
  return part->find(op)->span.of(span.of(text()));
}

std::optional<Range> FileVersion::rangeOf(Operation *op) const {
  const auto &[span, part] = partOf(op);
  const WrittenOp *written = part->find(op);
  if (!written)
    return std::nullopt;
  return lineIndex.range(span.begin + written->span.begin, span.begin + written->span.end);
}

std::string FileVersion::nameOf(Value value) const {
  const auto &[span, part] = partOf(value.getParentBlock()->getParentOp());
  const auto found = part->names.find(value);
  return found == part->names.end() ? "" : spell(found->second, span.of(text()));
}

std::optional<Span> FileVersion::originSpanOf(Operation *op) const {
  const WrittenOp *written = partOf(op).part->find(op);
  return written ? written->origin : std::nullopt;
}

std::optional<int64_t> FileVersion::originOf(Operation *op) const {
  const std::optional<Span> origin = originSpanOf(op);
  return origin ? std::optional(origin->begin) : std::nullopt;
}

std::optional<int64_t> FileVersion::fusedInto(Operation *function, int64_t origin) const {
  const std::map<int64_t, int64_t> &hosts = partOf(function).part->fusedInto;
  std::optional<int64_t> host;
  // A later step may have fused the host itself.
  for (auto found = hosts.find(origin); found != hosts.end() && host != found->second;
       found = hosts.find(*host))
    host = found->second;
  return host;
}

llvm::StringRef FileVersion::labelOf(Operation *op) const {
  const WrittenOp *written = partOf(op).part->find(op);
  return written && written->label ? written->label.getValue() : "";
}

llvm::StringRef FileVersion::stageOf(Operation *op) const {
  const WrittenOp *written = partOf(op).part->find(op);
  return written && written->stage ? written->stage.getValue() : "";
}

llvm::StringRef FileVersion::spellingOf(Operation *op) const {
  Operation *written = writtenOp(op);
  llvm::StringRef name = (written ? written : op)->getName().getStringRef();
  if (partOf(op).part->tool)
    name.consume_front(foreignPrefix);
  if (!name.starts_with(vector_index::dialectName))
    return name;
  return StringAttr::get(op->getContext(), vector_index::swapOut(name.str())).getValue();
}

std::string spell(const WrittenName &name, std::string_view partText) {
  return std::string(name.span.of(partText)) + (name.index < 0 ? "" : "#" + std::to_string(name.index));
}

} // namespace loupe::engine
