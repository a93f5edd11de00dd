#include "analysis/lowering/Extract.h"

#include <mlir/IR/AttrTypeSubElements.h>
#include <mlir/IR/SymbolTable.h>

using namespace mlir;

namespace loupe::analysis {

DirectUses directUsesOf(Operation *user, SymbolTableCollection &tables) {
  DirectUses uses;
  user->walk([&](Operation *op) {
    op->getAttrDictionary().walk<WalkOrder::PreOrder>([&](SymbolRefAttr use) {
      if (Operation *used = tables.lookupNearestSymbolFrom(user->getParentOp(), use))
        uses[use] = used;
      return WalkResult::skip();
    });
  });
  return uses;
}

SmallVector<Operation *> symbolsUsedBy(ArrayRef<Operation *> users) {
  SymbolTableCollection tables;
  SetVector<Operation *> symbols(users.begin(), users.end());
  for (size_t next = 0; next < symbols.size(); ++next)
    for (const auto &[reference, used] : directUsesOf(symbols[next], tables))
      symbols.insert(used);
  return symbols.takeVector();
}

OwningOpRef<ModuleOp> extractFunction(FunctionOpInterface function) {
  OwningOpRef<ModuleOp> module = ModuleOp::create(function.getLoc());
  SymbolTable copiedSymbols(*module);
  SymbolTableCollection originalSymbols;
  DenseMap<Operation *, Operation *> copies;
  SmallVector<Operation *> pending;

  auto copyOf = [&](Operation *original) {
    Operation *&copy = copies[original];
    if (!copy) {
      copy = original->clone();
      copiedSymbols.insert(copy);
      pending.push_back(original);
    }
    return copy;
  };

  SymbolTable::setSymbolVisibility(copyOf(function), SymbolTable::Visibility::Public);
  while (!pending.empty()) {
    Operation *original = pending.pop_back_val();
    AttrTypeReplacer replacer;
    replacer.addReplacement([&](SymbolRefAttr use) -> std::pair<Attribute, WalkResult> {
      Operation *scope = original->getParentOp();
      Operation *used = scope ? originalSymbols.lookupNearestSymbolFrom(scope, use) : nullptr;
      return {used ? FlatSymbolRefAttr::get(copyOf(used)) : use, WalkResult::skip()};
    });
    replacer.recursivelyReplaceElementsIn(copies.lookup(original));
  }
  // The body of a named linalg op is in no text.
  module->walk<WalkOrder::PreOrder>([](Operation *op) {
    if (isa<UnknownLoc>(op->getLoc()) && op->getParentOp())
      op->setLoc(op->getParentOp()->getLoc());
  });
  return module;
}

} // namespace loupe::analysis
