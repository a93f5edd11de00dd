#include "analysis/layers/LayerMarks.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/Builders.h>

using namespace mlir;

namespace loupe::analysis {
namespace {

constexpr StringLiteral firstMark = "loupe.layer";
constexpr StringLiteral lastMark = "loupe.layer_end";
constexpr StringLiteral fusedKey = "fused";

constexpr std::array<std::pair<StringLiteral, std::string Layer::*>, 4> markedFields = {
    {{"name", &Layer::label},
     {"kind", &Layer::kind},
     {"detail", &Layer::detail},
     {"shapes", &Layer::shapes}}};

/// MLIR prints other characters than ASCII as escapes, which nobody could read.
constexpr std::array<std::pair<StringLiteral, StringLiteral>, 4> asciiSpellings = {
    {{"×", "*"}, {"→", "->"}, {" · ", " @ "}, {"…", "..."}}};

std::string respelled(std::string text, bool toAscii) {
  for (const auto &[symbol, ascii] : asciiSpellings) {
    const StringRef from = toAscii ? symbol : ascii, to = toAscii ? ascii : symbol;
    for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
      text.replace(at, from.size(), to);
  }
  return text;
}

} // namespace

void markLayer(ArrayRef<Operation *> ops, const Layer &layer) {
  Builder builder(ops.front()->getContext());
  NamedAttrList fields;
  for (const auto &[key, field] : markedFields)
    if (!(layer.*field).empty())
      fields.append(key, builder.getStringAttr(respelled(layer.*field, /*toAscii=*/true)));
  if (!layer.fused.empty())
    fields.append(fusedKey, builder.getArrayAttr(
                                llvm::map_to_vector(layer.fused, [&](const std::string &kind) -> Attribute {
                                  return builder.getStringAttr(respelled(kind, /*toAscii=*/true));
                                })));
  ops.front()->setDiscardableAttr(firstMark, builder.getDictionaryAttr(fields));
  if (ops.size() > 1)
    ops.back()->setDiscardableAttr(lastMark, builder.getUnitAttr());
}

bool isLayerMark(NamedAttribute attribute) {
  return attribute.getName() == firstMark || attribute.getName() == lastMark;
}

void removeLayerMarks(Operation *op) {
  op->removeDiscardableAttr(firstMark);
  op->removeDiscardableAttr(lastMark);
}

size_t markedLength(ArrayRef<Operation *> ops) {
  const auto starts = [](Operation *op) { return op->hasAttrOfType<DictionaryAttr>(firstMark); };
  if (!starts(ops.front()))
    return 0;
  for (size_t index = 1;
       index < ops.size() && !starts(ops[index]) && ops[index]->getBlock() == ops.front()->getBlock();
       ++index)
    if (ops[index]->hasAttr(lastMark))
      return index + 1;
  return 1;
}

bool readLayerMark(Operation *op, Layer &layer) {
  const auto fields = op->getAttrOfType<DictionaryAttr>(firstMark);
  if (!fields || !fields.getAs<StringAttr>("kind"))
    return false;
  const auto textOf = [](Attribute attribute) {
    const auto text = dyn_cast_if_present<StringAttr>(attribute);
    return text && llvm::all_of(text.getValue(), llvm::isPrint) ? respelled(text.str(), /*toAscii=*/false)
                                                                : "";
  };
  for (const auto &[key, field] : markedFields)
    if ((layer.*field).empty())
      layer.*field = textOf(fields.get(key));
  if (const auto kinds = fields.getAs<ArrayAttr>(fusedKey))
    llvm::transform(kinds, std::back_inserter(layer.fused), textOf);
  return true;
}

} // namespace loupe::analysis
