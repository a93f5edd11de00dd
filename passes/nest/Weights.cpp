#include "passes/nest/Weights.h"

#include "passes/emit/Operands.h"
#include "passes/emit/Provenance.h"
#include "passes/groups/Elementwise.h"

#include <llvm/Support/BLAKE3.h>
#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/IR/Matchers.h>

using namespace mlir;

namespace loupe::passes {
namespace {

/// As bytes in memory. As text they take twice as many.
constexpr int64_t largestResource = int64_t{256} << 20;

ElementsAttr constantOf(Value tensor) {
  Attribute constant;
  matchPattern(beforeReshapes(tensor), m_Constant(&constant));
  return isa_and_present<DenseIntOrFPElementsAttr, DenseResourceElementsAttr>(constant)
             ? cast<ElementsAttr>(constant)
             : nullptr;
}

ArrayRef<char> bytesOf(ElementsAttr constant) {
  auto dense = dyn_cast<DenseElementsAttr>(constant);
  return dense ? dense.getRawData() : cast<DenseResourceElementsAttr>(constant).getData();
}

} // namespace

OptionInfo foldWeightsOption() {
  return {foldingWeights.key,
          "Prepare a constant operand once, into a new resource.",
          "false",
          {"true", "false"}};
}

bool canFoldWeights(const Transform &transform) {
  return std::ranges::count(transform.options, foldingWeights.key, &OptionInfo::name) > 0;
}

bool takesWeight(Operation *op) {
  return llvm::any_of(op->getOperands(), [](Value operand) {
    Operation *source = beforeReshapes(operand).getDefiningOp();
    return source && isRearrangement(source) ? takesWeight(source)
                                             : isWeight(operand) && shapeOf(operand).size() > 1;
  });
}

bool isWeight(Value tensor) { return constantOf(tensor) && !isa<SplatElementsAttr>(constantOf(tensor)); }

Refusal WeightFolder::refuse(Value tensor, int64_t bytes) const {
  const ElementsAttr constant = constantOf(tensor);
  if (!constant)
    return "it is not a constant tensor";
  if (isa<DenseResourceElementsAttr>(constant) && settings.purpose != Purpose::Advice &&
      std::ssize(bytesOf(constant)) < constant.getNumElements() * bitsOf(constant.getElementType()) / 8)
    return "its values are elided";
  if (bytes > largestResource)
    return "it would take more than 256 MiB";
  return std::nullopt;
}

TypedAttr WeightFolder::fold(Value tensor, RankedTensorType type, StringRef prefix, Fill fill) const {
  // The estimate does not look at the values, so it is spared the work.
  std::vector<char> bytes;
  if (settings.purpose == Purpose::Output) {
    bytes.resize(type.getNumElements() * bitsOf(type.getElementType()) / 8);
    fill(bytesOf(constantOf(tensor)), bytes);
  }
  const auto hash = llvm::BLAKE3::hash<12>(llvm::arrayRefFromStringRef(llvm::toStringRef(bytes)));
  const std::string name = prefix.str() + "_" + llvm::toHex(hash, /*LowerCase=*/true);
  auto *builtin = type.getContext()->getLoadedDialect<BuiltinDialect>();
  auto &blobs = DenseResourceElementsHandle::getManagerInterface(type.getContext()).getBlobManager();
  DialectResourceBlobManager::BlobEntry *entry = blobs.lookup(name);
  if (!entry)
    entry = &blobs.insert(name, bytes.empty() ? std::optional<AsmResourceBlob>()
                                              : HeapAsmResourceBlob::allocateAndCopyWithAlign(bytes, 8));
  return DenseResourceElementsAttr::get(type, {entry, builtin});
}

} // namespace loupe::passes
