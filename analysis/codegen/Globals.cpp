#include "analysis/codegen/Globals.h"

#include "support/text/ElideData.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/UB/IR/UBOps.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/IR/DialectResourceBlobManager.h>

namespace loupe::analysis::cost {
namespace {

/// MLIR prints this key for every constant that it elides.
constexpr llvm::StringRef elidedKey = "__elided__";

/// Whether the elements are the user's data, and no pattern such as a mask or a sequence of indices.
bool isData(mlir::DenseElementsAttr elements) {
  if (elements.isSplat() || elements.getNumElements() <= largestShownConstant ||
      elements.getElementType().isInteger(1))
    return false;
  if (!elements.getElementType().isIntOrIndex())
    return true;
  const auto values = llvm::to_vector(elements.getValues<llvm::APInt>());
  return !llvm::all_of(llvm::seq<size_t>(2, values.size()), [&](size_t index) {
    return values[index] - values[index - 1] == values[1] - values[0];
  });
}

} // namespace

void turnDataIntoResources(mlir::ModuleOp module) {
  using namespace mlir;
  module.walk([](arith::ConstantOp constant) {
    const auto elements = dyn_cast<DenseIntOrFPElementsAttr>(constant.getValue());
    if (!elements || !elements.getElementType().isIntOrFloat() ||
        elements.getElementType().getIntOrFloatBitWidth() % 8 != 0 ||
        elements.getNumElements() > largestVisibleConstant || !isData(elements))
      return;
    const auto type = RankedTensorType::get(elements.getType().getShape(), elements.getElementType());
    constant.getContext()->loadDialect<vector::VectorDialect, ub::UBDialect>();
    ImplicitLocOpBuilder builder(constant.getLoc(), constant);
    Value hidden = arith::ConstantOp::create(
        builder, DenseResourceElementsAttr::get(
                     type, "data", HeapAsmResourceBlob::allocateAndCopyWithAlign(elements.getRawData(), 8)));
    if (const auto vector = dyn_cast<VectorType>(constant.getType()))
      hidden = vector::TransferReadOp::create(
          builder, vector, hidden,
          SmallVector<Value>(vector.getRank(), arith::ConstantIndexOp::create(builder, 0)),
          /*padding=*/std::nullopt, SmallVector<bool>(vector.getRank(), true));
    constant.replaceAllUsesWith(hidden);
    constant.erase();
  });
}

void Globals::separateElided(mlir::ModuleOp module) {
  using namespace mlir;
  module.walk([&](Operation *op) {
    const auto elements = op->getAttrOfType<DenseResourceElementsAttr>("value");
    if (!elements || elements.getRawHandle().getBlob() || elements.getRawHandle().getKey() != elidedKey)
      return;
    const int number = static_cast<int>(elidedNumbers.size());
    const auto own = DenseResourceElementsAttr::get(
        elements.getType(), DenseResourceElementsHandle::getManagerInterface(op->getContext())
                                .insert("elided_" + std::to_string(number)));
    elidedNumbers[own] = number;
    op->setAttr("value", own);
  });
}

void Globals::hideValues(mlir::ModuleOp bufferized, bool keepValues) {
  for (auto global : bufferized.getOps<mlir::memref::GlobalOp>()) {
    const mlir::Attribute value = global.getInitialValueAttr();
    if (const auto elements = llvm::dyn_cast_if_present<mlir::DenseElementsAttr>(value);
        elements && global.getConstant() && elements.getNumElements() <= largestVisibleConstant &&
        !isData(elements)) {
      global.setPrivate();
      continue;
    }
    const std::string name = global.getName().str();
    const auto resource = llvm::dyn_cast_if_present<mlir::DenseResourceElementsAttr>(value);
    const bool isAbsent = !value || (resource && !resource.getRawHandle().getBlob());
    if (isAbsent) {
      const auto place = global.getLoc()->findInstanceOf<mlir::FileLineColLoc>();
      Absent &entry = absent.emplace_back(AbsentGlobal{name, global.getType(), global.getConstant(),
                                                       place ? static_cast<int>(place.getLine()) : 0, name});
      if (resource)
        entry.global.source = elidedNumbers.contains(value) ? elidedKey : resource.getRawHandle().getKey();
      if (resource && global.isPrivate())
        entry.suffix = elidedNumbers.contains(value)      ? "weight_" + std::to_string(elidedNumbers[value])
                       : entry.global.source == elidedKey ? name
                                                          : entry.global.source;
    }
    if (keepValues && !isAbsent)
      hidden.emplace_back(name, global.isPublic() && !global.getConstant());
    else
      global.removeInitialValueAttr();
    global.setPublic();
  }
}

void Globals::whileHidden(llvm::Module &module, llvm::function_ref<void()> optimize) const {
  // A definition that another may replace tells LLVM as little as none.
  for (const auto &[name, isShared] : hidden)
    module.getNamedGlobal(name)->setLinkage(llvm::GlobalValue::WeakAnyLinkage);
  optimize();
  // A public variable stays weak, so that the objects of two functions of one file share it.
  for (const auto &[name, isShared] : hidden)
    if (!isShared)
      module.getNamedGlobal(name)->setLinkage(llvm::GlobalValue::InternalLinkage);
}

std::vector<AbsentGlobal> Globals::nameAbsent(llvm::Module &module, llvm::StringRef prefix) const {
  std::vector<AbsentGlobal> used;
  for (const auto &[global, suffix] : absent) {
    llvm::GlobalVariable *variable = module.getNamedGlobal(global.symbol);
    if (!variable || variable->use_empty())
      continue;
    if (!suffix.empty()) {
      std::string name = asIdentifier((prefix + "_" + suffix).str());
      while (module.getNamedValue(name))
        name += '_';
      variable->setName(name);
    }
    used.emplace_back(global).symbol = variable->getName();
  }
  std::ranges::stable_sort(used, {}, &AbsentGlobal::line);
  return used;
}

std::string asIdentifier(llvm::StringRef name) {
  std::string identifier = (name.empty() || llvm::isDigit(name.front()) ? "_" : "") + name.str();
  std::ranges::replace_if(identifier, [](char each) { return !llvm::isAlnum(each); }, '_');
  return identifier;
}

} // namespace loupe::analysis::cost
