#include "engine/compare/Counterparts.h"

namespace loupe::engine {
namespace {

class Pairer {
public:
  Pairer(const FileVersion &before, const FileVersion &after) : before(before), after(after) {}

  /// Pairs the functions that have no counterpart yet, where just one on each side has the key.
  void pairBy(const auto &keyOf) {
    using Key = decltype(keyOf(before, Function()));
    std::map<Key, std::array<llvm::SmallVector<const Function *, 1>, 2>> groups;
    for (const Function &function : before.functions())
      if (!counterparts.contains(&function))
        groups[keyOf(before, function)][0].push_back(&function);
    for (const Function &function : after.functions())
      if (!taken.contains(&function))
        groups[keyOf(after, function)][1].push_back(&function);
    for (const auto &[key, sides] : groups)
      if (sides[0].size() == 1 && sides[1].size() == 1)
        taken.insert(counterparts[sides[0].front()] = sides[1].front());
  }

  std::vector<FunctionPair> pairs() const {
    std::vector<FunctionPair> all;
    for (const Function &function : before.functions())
      all.push_back({&function, counterparts.lookup(&function)});
    for (const Function &function : after.functions())
      if (!taken.contains(&function))
        all.push_back({nullptr, &function});
    return all;
  }

private:
  const FileVersion &before;
  const FileVersion &after;
  llvm::DenseMap<const Function *, const Function *> counterparts;
  llvm::DenseSet<const Function *> taken;
};

FunctionId idOf(const FileVersion &, const Function &function) { return function.id; }

FunctionId idWithOuterModule(const FileVersion &version, const Function &function) {
  const Part &part = *version.parts()[function.id.part].part;
  FunctionId id = function.id;
  if (const std::optional<llvm::StringRef> name = part.top(*part.root).getSymName())
    id.path.insert(id.path.begin(), name->str());
  return id;
}

} // namespace

std::vector<FunctionPair> pairVersions(const FileVersion &before, const FileVersion &after) {
  Pairer pairer(before, after);
  pairer.pairBy(idOf);
  return pairer.pairs();
}

std::vector<FunctionPair> pairFiles(const FileVersion &before, const FileVersion &after) {
  Pairer pairer(before, after);
  if (before.parts().size() == after.parts().size()) {
    pairer.pairBy(idWithOuterModule);
    pairer.pairBy(idOf);
  } else {
    // Part numbers may have shifted. Pairing equal functions in order can make the rest unambiguous.
    std::map<std::tuple<const FileVersion *, std::vector<std::string>, std::string_view>, int> seen;
    pairer.pairBy([&](const FileVersion &version, const Function &function) {
      const std::string_view text = version.textOf(function.op);
      return std::tuple(function.id.path, text, seen[{&version, function.id.path, text}]++);
    });
  }
  pairer.pairBy([](const FileVersion &, const Function &function) { return function.id.path; });
  // A file's only function may have been renamed.
  if (before.functions().size() == 1 && after.functions().size() == 1)
    pairer.pairBy([](const FileVersion &, const Function &) { return 0; });
  return pairer.pairs();
}

} // namespace loupe::engine
