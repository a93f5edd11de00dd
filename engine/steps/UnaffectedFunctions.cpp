#include "engine/steps/UnaffectedFunctions.h"

#include "analysis/lowering/Extract.h"

namespace loupe::engine {

using mlir::Operation;

std::set<FunctionId> unaffectedFunctions(const FileVersion &version, llvm::ArrayRef<PlannedStep> steps) {
  if (version.functions().size() == 1 ||
      llvm::any_of(steps, [](const PlannedStep &step) { return step.spec.kind != StepKind::Transform; }) ||
      llvm::any_of(version.parts(), [](const auto &it) { return it.part->funcForm || it.part->tool; }))
    return {};
  llvm::SetVector<Operation *> concerned;
  for (const PlannedStep &step : steps)
    for (const FoundSite &site : findSites(version, *step.invocation.transform, step.filter))
      if ((&step != steps.begin() &&
           (!step.alternatives || step.alternatives != steps.front().alternatives)) ||
          step.spec.site.value_or(version.rangeOf(site.op)->begin) == version.rangeOf(site.op)->begin)
        concerned.insert(site.function->op);

  llvm::DenseSet<Operation *> functions;
  for (const Function &function : version.functions())
    functions.insert(function.op);
  mlir::SymbolTableCollection tables;
  llvm::DenseMap<Operation *, llvm::SmallVector<Operation *>> users;
  std::vector<Operation *> others;
  for (const FileVersion::PlacedPart &placed : version.parts())
    if (placed.part->root)
      placed.part->root.get()->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) {
        if (mlir::isa<mlir::ModuleOp>(op))
          return mlir::WalkResult::advance();
        if (!functions.contains(op))
          others.push_back(op);
        for (const auto &[reference, used] : analysis::directUsesOf(op, tables))
          users[used].push_back(op);
        return mlir::WalkResult::skip();
      });
  for (Operation *op : others)
    op->walk([&](Operation *inner) {
      if (concerned.contains(inner))
        concerned.insert(op);
    });
  for (size_t next = 0; next < concerned.size(); ++next)
    concerned.insert_range(users.lookup(concerned[next]));
  llvm::append_range(others, concerned);

  const llvm::DenseSet<Operation *> needed(llvm::from_range, analysis::symbolsUsedBy(others));
  std::set<FunctionId> unaffected;
  for (const Function &function : version.functions())
    if (mlir::isa<mlir::ModuleOp>(function.op->getParentOp()) && !needed.contains(function.op) &&
        !function.id.sharesName)
      unaffected.insert(function.id);
  return unaffected;
}

} // namespace loupe::engine
