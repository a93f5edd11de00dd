#include "engine/compare/ModuleChanges.h"

#include "analysis/lowering/Extract.h"
#include "engine/compare/UseDiffs.h"
#include "engine/steps/DeclareMissingSymbols.h"
#include "support/text/ElideData.h"
#include "support/text/Shorten.h"

namespace loupe::engine {
namespace {

using namespace mlir;

bool holdsSymbols(Operation *op) {
  return op->getNumRegions() == 1 && (op->hasTrait<OpTrait::SymbolTable>() || !op->isRegistered());
}

/// The ops of one part that are no function with a body, and stand in none.
class OuterOps {
public:
  OuterOps(const FileVersion &version, int index) : version(version) {
    const Part &part = *version.parts()[index].part;
    SmallVector<Operation *> functions;
    for (const Function &function : version.functions())
      if (function.id.part == index)
        functions.push_back(function.op);
    for (Operation *op : functions)
      if (Operation *written = version.writtenOp(op))
        reported.insert(written);
    const ModuleOp top = part.top(*part.root);
    byPath[{}] = top;
    add(top, {});
    if (byPath.size() > 1)
      for (Operation *op : analysis::symbolsUsedBy(functions))
        reported.insert(version.writtenOp(op));
  }

  /// Empty if there is no such op.
  std::string firstLineOf(const std::vector<std::string> &path) const {
    constexpr size_t mostRead = 4000;
    const auto op = byPath.find(path);
    if (op == byPath.end() || !version.rangeOf(op->second))
      return "";
    return elideData(StringRef(version.textOf(op->second)).take_front(mostRead).split('\n').first.rtrim());
  }

  const FileVersion &version;
  std::map<std::vector<std::string>, Operation *> byPath;
  /// The functions, and what they use.
  DenseSet<Operation *> reported;

private:
  void add(Operation *module, std::vector<std::string> path) {
    int unnamed = 0;
    for (Operation &op : module->getRegion(0).getOps()) {
      // Code outside any function is compared as a function of its own.
      if (reported.contains(&op) || !version.rangeOf(&op) || (!symbolOf(&op) && !isa<ModuleOp>(op)))
        continue;
      path.push_back(symbolOf(&op) ? symbolOf(&op).str() : "#" + std::to_string(unnamed++));
      byPath[path] = &op;
      if (holdsSymbols(&op))
        add(&op, path);
      path.pop_back();
    }
  }
};

bool differ(Operation *was, Operation *is) {
  if (!holdsSymbols(was) || !holdsSymbols(is))
    return !OperationEquivalence::isEquivalentTo(was, is, OperationEquivalence::IgnoreLocations);
  return was->getDiscardableAttrDictionary() != is->getDiscardableAttrDictionary();
}

} // namespace

Rewrite PlacedModuleChange::asRewrite(int line) const {
  return {id.path.empty() ? "module" : id.path.back(),
          line,
          op,
          {"Outside the functions, " + describe() + "."},
          id};
}

std::vector<PlacedModuleChange> changesOutsideFunctions(const FileVersion &before, const FileVersion &after) {
  std::vector<PlacedModuleChange> changes;
  if (before.parts().size() != after.parts().size())
    return changes;
  for (int index = 0; index < std::ssize(before.parts()); ++index) {
    const Part &earlier = *before.parts()[index].part, &later = *after.parts()[index].part;
    if (&earlier == &later || !earlier.root || !later.root || !earlier.skipped.empty() ||
        !later.skipped.empty())
      continue;
    const OuterOps old(before, index), now(after, index);
    const auto note = [&](const OuterOps &side, const std::vector<std::string> &path, Change change) {
      constexpr size_t mostShown = 160;
      Operation *op = side.byPath.at(path);
      const std::string was = old.firstLineOf(path), is = now.firstLineOf(path);
      changes.push_back({{.id = {index, path},
                          .op = side.version.spellingOf(op).str(),
                          .change = change,
                          .line = side.version.rangeOf(op).value_or(Range{.line = 1}).line,
                          .before = was == is ? "" : shortenedAroundDifference(was, is, mostShown),
                          .after = was == is ? "" : shortenedAroundDifference(is, was, mostShown)},
                         side.version.originOf(op)});
    };
    const auto isListed = [](const OuterOps &side, Operation *op) {
      return !side.reported.contains(op) && !op->hasAttr(notInLog);
    };
    for (const auto &[path, was] : old.byPath) {
      const auto twin = now.byPath.find(path);
      if (twin == now.byPath.end()) {
        if (isListed(old, was) && !after.function({index, path}))
          note(old, path, Change::Removed);
      } else if ((isListed(old, was) || isListed(now, twin->second)) && !was->hasAttr(notInLog) &&
                 differ(was, twin->second)) {
        note(old, path, Change::Changed);
        changes.back().detail = differingElements(was, twin->second);
      }
    }
    for (const auto &[path, is] : now.byPath)
      if (!old.byPath.contains(path) && isListed(now, is) && !before.function({index, path}))
        note(now, path, Change::Added);
  }
  return changes;
}

} // namespace loupe::engine
