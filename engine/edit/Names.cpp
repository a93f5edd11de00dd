#include "engine/edit/Names.h"

#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/OpImplementation.h>
#include <mlir/Interfaces/LoopLikeInterface.h>

namespace loupe::engine {
namespace {

using namespace mlir;

/// The region itself and those around it, as far as names reach.
llvm::SmallVector<mlir::Region *> regionsInSight(mlir::Region *region) {
  llvm::SmallVector<mlir::Region *> regions = {region};
  while (!regions.back()->getParentOp()->hasTrait<OpTrait::IsIsolatedFromAbove>())
    regions.push_back(regions.back()->getParentRegion());
  return regions;
}

bool isCopy(Operation *op, Operation *source) {
  return source->getName() == op->getName() && source->getNumResults() == op->getNumResults();
}

} // namespace

Names::Names(const Draft &draft, const Alignment &alignment, std::string_view text)
    : draft(draft), alignment(alignment), text(text) {
  for (auto [op, original] : alignment.kept)
    for (auto [value, was] : llvm::zip(op->getOperands(), original->getOperands()))
      if (!alignment.keptValues.contains(value))
        usedFor.try_emplace(value, was);

  std::vector<Operation *> added;
  for (const Gap &gap : alignment.gaps)
    for (Operation *op : gap.added)
      op->walk<WalkOrder::PreOrder>([&](Operation *inner) { added.push_back(inner); });

  // Replacement results get their old names first, then moved ops, and then copies.
  for (Operation *op : added)
    inheritFromReplaced(op);
  for (const bool moved : {true, false})
    for (Operation *op : added) {
      Operation *source = draft.sourceOf(op);
      if (source && isCopy(op, source) && moved == (draft.originalOf(op) == source))
        inherit(op->getResults(), source->getResults());
    }
  for (Operation *op : added)
    forEachBlockArgument(op, [&](BlockArgument argument) {
      if (Value source = draft.sourceOf(argument))
        inherit(argument, source);
    });
  for (Operation *op : added)
    inventAll(op);
}

std::optional<Names::Name> Names::written(Value original) const {
  const auto found = draft.part.names.find(original);
  if (found == draft.part.names.end())
    return std::nullopt;
  return Name{found->second.span.of(text), found->second.index};
}

Names::Scope &Names::scopeOf(mlir::Region *region) {
  Operation *owner = regionsInSight(region).back()->getParentOp();
  const auto [entry, isNew] = scopes.try_emplace(owner);
  Scope &scope = entry->second;
  if (isNew)
    owner->walk<WalkOrder::PreOrder>([&](Operation *op) {
      auto note = [&](Value value) {
        if (std::optional<Name> name = written(alignment.keptValues.lookup(value)))
          define(scope, name->base, value.getParentRegion());
      };
      if (op != owner)
        llvm::for_each(op->getResults(), note);
      if (op != owner && op->hasTrait<OpTrait::IsIsolatedFromAbove>())
        return WalkResult::skip();
      forEachBlockArgument(op, note);
      return WalkResult::advance();
    });
  return scope;
}

void Names::define(Scope &scope, llvm::StringRef base, mlir::Region *region) {
  scope.taken.try_emplace(base, 0);
  scope.definedIn.insert({base, region});
  const auto regions = regionsInSight(region);
  for (mlir::Region *outer : llvm::drop_begin(regions))
    scope.definedBelow.insert({base, outer});
}

/// Gives `values` the names of `originals`, if those are whole groups and free.
bool Names::inherit(ValueRange values, ValueRange originals) {
  if (values.empty() || llvm::any_of(values, [&](Value value) { return given.contains(value); }))
    return false;
  mlir::Region *region = values.front().getParentRegion();
  Scope &scope = scopeOf(region);
  // In its original's own region, a name may repeat one that an earlier, inner region used.
  const bool inPlace =
      isa<OpResult>(values.front()) &&
      draft.originalOf(region->getParentOp()) == originals.front().getParentRegion()->getParentOp();
  llvm::SmallVector<Name> names;
  for (Value original : originals) {
    const std::optional<Name> name = written(original);
    if (!name)
      return false;
    const bool continues = !names.empty() && names.back().base == name->base;
    if (continues ? name->index != names.back().index + 1 || name->index == 0 : name->index > 0)
      return false;
    if (!continues && llvm::any_of(names, [&](const Name &other) { return other.base == name->base; }))
      return false;
    if ((!inPlace && scope.definedBelow.contains({name->base, region})) ||
        llvm::any_of(regionsInSight(region),
                     [&](mlir::Region *it) { return scope.definedIn.contains({name->base, it}); }))
      return false;
    names.push_back(*name);
  }
  if (auto last = dyn_cast<OpResult>(originals.back());
      last && last.getResultNumber() + 1 < last.getOwner()->getNumResults())
    if (written(last.getOwner()->getResult(last.getResultNumber() + 1)).value_or(Name()).index > 0)
      return false;
  for (auto [value, name] : llvm::zip(values, names)) {
    given[value] = name;
    define(scope, name.base, region);
  }
  return true;
}

void Names::inheritFromReplaced(Operation *op) {
  llvm::SmallVector<Value> originals;
  for (Value result : op->getResults())
    originals.push_back(draft.replacedBy(result) ? draft.replacedBy(result) : usedFor.lookup(result));
  if (!llvm::is_contained(originals, Value()) && inherit(op->getResults(), originals))
    return;
  for (auto [result, original] : llvm::zip(op->getResults(), originals))
    if (std::optional<Name> name = written(original); name && name->index < 0)
      inherit(result, original);
}

void Names::invent(Value value, llvm::StringRef hint) {
  if (given.contains(value))
    return;
  // A value that could not have its original's name is at least named after it.
  Value original = draft.replacedBy(value) ? draft.replacedBy(value) : usedFor.lookup(value);
  if (auto result = dyn_cast<OpResult>(value); result && !original)
    if (Operation *source = draft.sourceOf(result.getOwner()); source && isCopy(result.getOwner(), source))
      original = source->getResult(result.getResultNumber());
  const std::optional<Name> name = written(original);
  if (name)
    hint = name->base.drop_front();
  std::string stem = hint.empty() || llvm::isDigit(hint.front()) ? "%v" : "%";
  for (char letter : hint)
    stem += llvm::isAlnum(letter) ? letter : '_';
  if (name && name->index >= 0)
    stem += "_" + std::to_string(name->index);

  Scope &scope = scopeOf(value.getParentRegion());
  auto [entry, isFree] = scope.taken.try_emplace(stem, 0);
  while (!isFree)
    std::tie(entry, isFree) = scope.taken.try_emplace(stem + "_" + std::to_string(++scope.taken[stem]), 0);
  given[value] = {entry->first()};
}

void Names::inventAll(Operation *op) {
  auto inventNamed = [&](Value value, llvm::StringRef hint) {
    if (!hint.empty())
      invent(value, hint);
  };
  if (auto named = dyn_cast<OpAsmOpInterface>(op)) {
    named.getAsmResultNames(inventNamed);
    for (mlir::Region &region : op->getRegions())
      if (!region.empty())
        named.getAsmBlockArgumentNames(region, inventNamed);
  }
  for (Value result : op->getResults())
    invent(result, op->getName().stripDialect());
  auto loop = dyn_cast<LoopLikeOpInterface>(op);
  if (loop)
    for (Value counter : loop.getLoopInductionVars().value_or(llvm::SmallVector<Value>()))
      invent(counter, "i");
  forEachBlockArgument(op, [&](BlockArgument argument) { invent(argument, loop ? "carried" : "arg"); });
}

std::string Names::use(Value value) const {
  const auto found = given.find(value);
  const Name name =
      found != given.end() ? found->second : written(alignment.keptValues.lookup(value)).value_or(Name());
  return name.base.str() + (name.index < 0 ? "" : "#" + std::to_string(name.index));
}

std::string Names::definition(Operation *op) const {
  llvm::SmallVector<std::string> groups;
  for (Value result : op->getResults()) {
    const Name name = given.lookup(result);
    if (name.index > 0)
      groups.pop_back();
    groups.push_back(name.base.str() + (name.index > 0 ? ":" + std::to_string(name.index + 1) : ""));
  }
  return llvm::join(groups, ", ");
}

} // namespace loupe::engine
