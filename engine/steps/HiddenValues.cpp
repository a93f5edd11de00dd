#include "engine/steps/HiddenValues.h"

#include "analysis/lowering/Extract.h"
#include "engine/steps/DeclareMissingSymbols.h"

#include <mlir/IR/BuiltinDialect.h>
#include <mlir/IR/Matchers.h>
#include <mlir/IR/TypeUtilities.h>
#include <mlir/Interfaces/DestinationStyleOpInterface.h>
#include <mlir/Support/DebugStringHelper.h>

namespace loupe::engine {
namespace {

using namespace mlir;

bool isElided(DenseResourceElementsAttr resource) {
  return resource.getRawHandle().getKey().starts_with("__elided__");
}

void forEachResourceWithoutData(Operation *op,
                                llvm::function_ref<void(NamedAttribute, DenseResourceElementsAttr)> visit) {
  for (const NamedAttribute attribute : op->getAttrDictionary())
    if (const auto resource = dyn_cast<DenseResourceElementsAttr>(attribute.getValue());
        resource && !resource.getRawHandle().getBlob())
      visit(attribute, resource);
}

bool isMadeOfConstants(Operation *op) {
  auto withInits = dyn_cast<DestinationStyleOpInterface>(op);
  return op->getNumResults() > 0 && llvm::all_of(op->getOpOperands(), [&](OpOperand &it) {
           return (withInits && withInits.isDpsInit(&it)) || matchPattern(it.get(), m_Constant());
         });
}

/// How one version of a function uses the hidden values of one name.
struct HiddenUses {
  int definitions = 0;
  int uses = 0;
  /// These uses have only constant inputs.
  int foldableUses = 0;
  /// It is an SSA constant, and not a global in memory.
  bool isConstant = false;
  /// Set where single elements are read.
  Type readElement;
};

struct HiddenValues {
  explicit HiddenValues(const FunctionVersion &version) {
    const SmallVector<Operation *> symbols = analysis::symbolsUsedBy({version.function->op});
    DenseMap<StringAttr, HiddenUses *> bySymbol;
    for (Operation *symbol : symbols)
      symbol->walk([&](Operation *op) {
        const auto define = [&](const std::string &name) {
          HiddenUses &own = byName[name];
          ++own.definitions;
          own.isConstant |= op->getNumResults() > 0;
          addUsesOf(op, own);
          if (const StringAttr symbolName = symbolOf(op))
            bySymbol[symbolName] = &own;
        };
        if (op->hasAttr(notInLog))
          define("@" + symbolOf(op).str());
        forEachResourceWithoutData(op, [&](NamedAttribute, DenseResourceElementsAttr resource) {
          define(isElided(resource) ? "an elided " + debugString(resource.getType())
                                    : "the resource " + resource.getRawHandle().getKey().str());
        });
        if (TypedAttr literal; matchPattern(op, m_Constant(&literal)))
          literals.insert(literal);
      });
    for (Operation *symbol : symbols)
      symbol->walk([&](Operation *op) {
        op->getAttrDictionary().walk([&](SymbolRefAttr reference) {
          if (HiddenUses *own = bySymbol.lookup(reference.getLeafReference()))
            addUsesOf(op, *own);
        });
      });
  }

  static void addUsesOf(Operation *op, HiddenUses &own) {
    for (const OpOperand &use : op->getUses()) {
      Operation *user = use.getOwner();
      ++own.uses;
      own.foldableUses += isMadeOfConstants(user);
      if (const Type element = getElementTypeOrSelf(use.get());
          llvm::is_contained(user->getResultTypes(), element) && element != use.get().getType())
        own.readElement = element;
    }
  }

  std::map<std::string, HiddenUses> byName;
  DenseSet<TypedAttr> literals;
};

} // namespace

std::optional<std::string> findFoldedHiddenValue(const FunctionVersion &before,
                                                 const FunctionVersion &after) {
  const HiddenValues earlier(before), later(after);
  for (const auto &[name, is] : later.byName)
    if (!earlier.byName.contains(name))
      return name;
  for (const auto &[name, was] : earlier.byName) {
    const auto found = later.byName.find(name);
    if (found == later.byName.end())
      return name;
    const HiddenUses &is = found->second;
    const bool hasNewLiteral = llvm::any_of(later.literals, [&](TypedAttr it) {
      return it.getType() == was.readElement && !earlier.literals.contains(it);
    });
    // Loads come and go as memory is optimized, so for a global only a new literal shows a fold.
    const bool areBothConstants = was.isConstant && is.isConstant;
    if (is.definitions > was.definitions || (hasNewLiteral && (was.isConstant || is.uses < was.uses)) ||
        (areBothConstants && (is.uses < was.uses || is.foldableUses < was.foldableUses)))
      return name;
  }
  return std::nullopt;
}

UniformElidedConstants::UniformElidedConstants(const FunctionVersion &before, const FunctionVersion &after) {
  MLIRContext *context = before.function->op->getContext();
  const DenseResourceElementsHandle handle =
      DenseResourceElementsHandle::getManagerInterface(context).insert("uniform_weight");
  for (const FunctionVersion *version : {&before, &after}) {
    DenseSet<Type> types;
    for (Operation *symbol : analysis::symbolsUsedBy({version->function->op}))
      symbol->walk([&](Operation *op) {
        forEachResourceWithoutData(op, [&](NamedAttribute attribute, DenseResourceElementsAttr resource) {
          if (!isElided(resource))
            return;
          hasNamesakes |= !types.insert(resource.getType()).second;
          replaced.emplace_back(op, attribute);
          op->setAttr(attribute.getName(), DenseResourceElementsAttr::get(resource.getType(), handle));
        });
      });
  }
}

UniformElidedConstants::~UniformElidedConstants() {
  for (const auto &[op, attribute] : replaced)
    op->setAttr(attribute.getName(), attribute.getValue());
}

} // namespace loupe::engine
