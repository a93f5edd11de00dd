#include "engine/compare/UseDiffs.h"

#include "analysis/compare/LineDiff.h"
#include "report/EnumNames.h"
#include "support/text/ElideData.h"
#include "support/text/Numbers.h"
#include "support/text/Shorten.h"

#include <mlir/IR/DialectResourceBlobManager.h>

namespace loupe::engine {
namespace {

using namespace mlir;

constexpr size_t mostLines = 60;
constexpr size_t lineBytes = 400;

ArrayRef<char> bytesOf(Attribute constant) {
  if (auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(constant))
    return resource.getData();
  auto dense = dyn_cast_if_present<DenseIntOrFPElementsAttr>(constant);
  return dense && !dense.isSplat() ? dense.getRawData() : ArrayRef<char>();
}

/// "2 of 1,024 elements differ, first element 517: 1.5 → 2.5"; empty unless both spell out numbers of one
/// type.
std::string differingElements(Attribute was, Attribute is) {
  const ArrayRef<char> old = bytesOf(was);
  const ArrayRef<char> now = bytesOf(is);
  if (old.empty() || old.size() != now.size() ||
      cast<TypedAttr>(was).getType() != cast<TypedAttr>(is).getType())
    return "";
  const auto type = cast<ShapedType>(cast<TypedAttr>(was).getType());
  const size_t width = old.size() / std::max<int64_t>(type.getNumElements(), 1);
  if (!type.getElementType().isIntOrFloat() || width * 8 != type.getElementTypeBitWidth() || old == now)
    return "";
  int64_t count = 0;
  size_t first = 0;
  for (size_t at = 0; at + width <= old.size(); at += width)
    if (old.slice(at, width) != now.slice(at, width) && count++ == 0)
      first = at;
  const auto spelled = [&](ArrayRef<char> bytes) {
    const auto one = DenseElementsAttr::getFromRawBuffer(RankedTensorType::get({}, type.getElementType()),
                                                         bytes.slice(first, width));
    SmallString<32> text;
    if (isa<FloatType>(type.getElementType()))
      one.getSplatValue<APFloat>().toString(text);
    else
      one.getSplatValue<APInt>().toString(text, 10, !type.getElementType().isUnsignedInteger());
    return std::string(text);
  };
  return llvm::formatv("{0} of {1} {2}, first at index {3}: {4} → {5}", withCommas(count),
                       counted(type.getNumElements(), "element"), count == 1 ? "differs" : "differ",
                       withCommas(static_cast<int64_t>(first / width)), spelled(old), spelled(now));
}

/// By the key of a resource, or by the user's name for a long constant's value.
std::map<std::string, Attribute> weightsIn(const FileVersion &version, Operation *symbol) {
  std::map<std::string, Attribute> weights;
  if (!StringRef(version.textOf(symbol)).contains("dense") && version.partOf(symbol).part->aliases.empty())
    return weights;
  symbol->walk([&](Operation *op) {
    op->getAttrDictionary().walk([&](ElementsAttr constant) {
      if (auto resource = dyn_cast<DenseResourceElementsAttr>(constant))
        weights[resource.getRawHandle().getKey().str()] = constant;
      else if (op->getNumResults() == 1 && constant.getNumElements() > largestShownConstant)
        weights.emplace(version.nameOf(op->getResult(0)), constant);
    });
  });
  return weights;
}

std::optional<Range> resourceLine(const FileVersion &version, Operation *user, const std::string &key) {
  const Span span = version.partOf(user).span;
  const StringRef part = span.of(version.text());
  for (size_t at = part.find("{-#"); (at = part.find(key, at)) != StringRef::npos; at += key.size())
    if (StringRef(" \t\r\n{,\"").contains(part[at - 1]) &&
        part.substr(at + key.size()).ltrim("\" \t").starts_with(":"))
      return version.lines().range(span.begin + static_cast<int64_t>(at),
                                   span.begin + static_cast<int64_t>(at));
  return std::nullopt;
}

std::map<std::string_view, const WrittenAlias *> aliasesIn(const FileVersion &version, Operation *symbol) {
  const auto &[span, part] = version.partOf(symbol);
  const Span written = part->find(symbol)->span;
  std::map<std::string_view, const WrittenAlias *> aliases;
  for (const WrittenAlias &alias : part->aliases)
    if (const auto use = llvm::lower_bound(alias.uses, written.begin);
        use != alias.uses.end() && *use < written.end)
      aliases[alias.span.of(span.of(version.text()))] = &alias;
  return aliases;
}

/// The alias is printed, not quoted, because the change may be in another alias that it refers to.
std::string definitionOf(std::string_view name, const WrittenAlias &alias) {
  return alias.type ? llvm::formatv("{0} = {1}", name, alias.type).str()
                    : llvm::formatv("{0} = {1}", name, alias.attribute).str();
}

std::string shown(const std::string &definition, const std::string &other) {
  return shortenedAroundDifference(elideData(definition), elideData(other), lineBytes);
}

} // namespace

std::string differingElements(Operation *was, Operation *is) {
  std::string detail;
  for (const NamedAttribute attribute : was->getAttrDictionary())
    detail += differingElements(attribute.getValue(), is->getAttr(attribute.getName()));
  return detail;
}

void UseDiffs::addSymbol(Operation *was, Operation *is) {
  ChangedUse use{isa<FunctionOpInterface>(was) ? UseKind::Callee : UseKind::Global,
                 "@" + SymbolTable::getSymbolName(was).str(), differingElements(was, is)};
  add(std::move(use),
      analysis::diffLines({before.lines(), *before.rangeOf(was)}, {after.lines(), *after.rangeOf(is)}, 0));
}

void UseDiffs::addValuesIn(Operation *was, Operation *is) {
  addAliasesIn(was, is);
  addWeightsIn(was, is);
}

void UseDiffs::addAliasesIn(Operation *was, Operation *is) {
  const auto later = aliasesIn(after, is);
  for (const auto &[name, old] : aliasesIn(before, was)) {
    const auto found = later.find(name);
    if (found == later.end() ||
        (found->second->attribute == old->attribute && found->second->type == old->type))
      continue;
    const std::string removed = definitionOf(name, *old);
    const std::string added = definitionOf(name, *found->second);
    const int removedLine = before.lines().lineAt(before.partOf(was).span.begin + old->span.begin);
    const int addedLine = after.lines().lineAt(after.partOf(is).span.begin + found->second->span.begin);
    if (removed != added)
      add({UseKind::Alias, std::string(name), differingElements(old->attribute, found->second->attribute)},
          {{DiffKind::Removed, removedLine, 0, shown(removed, added)},
           {DiffKind::Added, 0, addedLine, shown(added, removed)}});
  }
}

void UseDiffs::addWeightsIn(Operation *was, Operation *is) {
  const auto later = weightsIn(after, is);
  if (later.empty())
    return;
  for (const auto &[name, old] : weightsIn(before, was)) {
    const auto found = later.find(name);
    if (found == later.end() || found->second == old)
      continue;
    const std::string detail = differingElements(old, found->second);
    if (!isa<DenseResourceElementsAttr>(old)) {
      if (!detail.empty())
        add({UseKind::Weight, name, detail}, {});
    } else if (bytesOf(old) != bytesOf(found->second)) {
      const std::optional<Range> removed = resourceLine(before, was, name);
      const std::optional<Range> added = resourceLine(after, is, name);
      if (removed && added)
        add({UseKind::Weight, name, detail},
            analysis::diffLines({before.lines(), *removed}, {after.lines(), *added}, 0));
      else
        add({UseKind::Weight, name, "only one side holds its data"}, {});
    }
  }
}

void UseDiffs::add(ChangedUse use, std::vector<DiffLine> lines) {
  const auto isSame = [&](const ChangedUse &it) {
    return it.kind == use.kind && it.name == use.name && it.detail == use.detail;
  };
  if (isFull() || llvm::any_of(uses, isSame))
    return;
  for (const DiffLine &line : llvm::reverse(lines))
    if (line.kind == DiffKind::Removed || line.kind == DiffKind::Added)
      (line.kind == DiffKind::Removed ? use.before : use.after) = StringRef(line.text).trim();
  if (!lines.empty())
    diff.push_back({DiffKind::Skipped, 0, 0, llvm::formatv("the {0} {1}", nameOf(use.kind), use.name)});
  llvm::append_range(diff, ArrayRef(lines).take_front(mostLines));
  if (lines.size() > mostLines)
    diff.push_back({DiffKind::Skipped, 0, 0, counted(std::ssize(lines) - int64_t{mostLines}, "more line")});
  uses.push_back(std::move(use));
}

} // namespace loupe::engine
