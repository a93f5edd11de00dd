#include "engine/compare/Changes.h"

#include "analysis/lowering/Extract.h"
#include "engine/compare/UseDiffs.h"

namespace loupe::engine {

using namespace mlir;

Changes::Changes(const FileVersion &before, const FileVersion &after, ArrayRef<FunctionPair> pairs,
                 Sameness sameness)
    : before(before), after(after) {
  for (const FunctionPair &pair : pairs)
    if (pair.before && pair.after)
      add(pair.before->op, pair.after->op);

  SymbolTableCollection tables;
  std::vector<size_t> changed;
  for (size_t index = 0; index < symbols.size(); ++index) {
    Operation *was = symbols[index].before;
    Operation *is = symbols[index].after;
    // Versions share the parts that no step touched.
    if (was == is)
      continue;
    symbols[index].differs =
        sameness == Sameness::OfText && before.rangeOf(was) && after.rangeOf(is)
            ? before.textOf(was) != after.textOf(is)
            : !OperationEquivalence::isEquivalentTo(was, is, OperationEquivalence::IgnoreLocations);
    if (symbols[index].differs)
      changed.push_back(index);
    // A symbol that is alone in its module uses no other, and searching a huge function is slow.
    if (llvm::hasSingleElement(*was->getBlock()))
      continue;
    const analysis::DirectUses usedAfter = analysis::directUsesOf(is, tables);
    if (usedAfter.empty())
      continue;
    for (const auto &[reference, used] : analysis::directUsesOf(was, tables))
      if (Operation *twin = usedAfter.lookup(reference)) {
        const size_t usedIndex = add(used, twin);
        symbols[index].uses.push_back(usedIndex);
        symbols[usedIndex].users.push_back(index);
      }
  }

  for (size_t next = 0; next < changed.size(); ++next)
    if (Symbol &symbol = symbols[changed[next]]; !std::exchange(symbol.reachesChange, true))
      llvm::append_range(changed, symbol.users);
}

size_t Changes::add(Operation *was, Operation *is) {
  const auto [entry, isNew] = indices.try_emplace({was, is}, symbols.size());
  if (isNew)
    symbols.push_back({was, is});
  return entry->second;
}

bool Changes::isEdited(const Symbol &symbol) const {
  return symbol.differs && before.rangeOf(symbol.before) && after.rangeOf(symbol.after) &&
         before.textOf(symbol.before) != after.textOf(symbol.after);
}

std::vector<ChangedUse> Changes::changedUses(FunctionPair pair, std::vector<DiffLine> &diff) const {
  UseDiffs found(before, after, diff);
  SetVector<const Symbol *> reached;
  reached.insert(&symbolOf(pair));
  for (size_t next = 0; next < reached.size() && !found.isFull(); ++next) {
    const Symbol &symbol = *reached[next];
    if (next > 0 && isEdited(symbol))
      found.addSymbol(symbol.before, symbol.after);
    if (symbol.differs && before.rangeOf(symbol.before) && after.rangeOf(symbol.after))
      found.addValuesIn(symbol.before, symbol.after);
    for (const size_t used : symbol.uses)
      if (symbols[used].reachesChange)
        reached.insert(&symbols[used]);
  }
  return found.take();
}

} // namespace loupe::engine
