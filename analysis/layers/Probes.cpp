#include "analysis/layers/Probes.h"

#include "analysis/codegen/Lifetimes.h"
#include "support/Limits.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/IR/TypeUtilities.h>

#include <set>

using namespace mlir;

namespace loupe::analysis {
namespace {

/// The value, or the view of it that has the type: a rewrite may work on other dimensions. Null if there is
/// none.
Value viewAs(Value value, Type type) {
  while (value.getType() != type && value.hasOneUse() &&
         isa<tensor::ExpandShapeOp, tensor::CollapseShapeOp, tensor::CastOp>(*value.user_begin()))
    value = value.user_begin()->getResult(0);
  return value.getType() == type ? value : nullptr;
}

bool canReturn(Value value) {
  auto function = dyn_cast<func::FuncOp>(value.getParentBlock()->getParentOp());
  return function && function.getBody().hasOneBlock() && !isa<BaseMemRefType>(value.getType()) &&
         getElementTypeOrSelf(value).isIntOrIndexOrFloat();
}

} // namespace

Probes::Probes(const Layering &before, const Layering &after, bool usesChanged) {
  std::map<int, size_t> lastOfRow;
  std::set<int> changed;
  for (const auto &[index, layer] : llvm::enumerate(after.layers)) {
    lastOfRow[layer.row] = index;
    if (layer.changed)
      changed.insert(layer.row);
  }
  int64_t bytes = 0;
  for (const auto &[layer, ops] : llvm::zip_equal(before.layers, before.ops)) {
    const auto twin = lastOfRow.find(layer.row);
    const size_t earlier = probes.size();
    // A layer that is gone, such as a fill, shows in the one that took it over.
    const bool isSuspect = usesChanged || changed.contains(layer.row) ||
                           (twin == lastOfRow.end() && ops.back()->getNumResults() == 0);
    if (isSuspect)
      suspects.push_back({layer.line});
    if (twin != lastOfRow.end())
      for (auto [own, other] :
           llvm::zip(ops.back()->getResults(), after.ops[twin->second].back()->getResults()))
        if (const Value view = viewAs(other, own.getType()); view && canReturn(own) && canReturn(view)) {
          bytes += cost::bytesOf(own.getType()).value_or(0);
          if (bytes < limits::checkedBytes / 2)
            probes.push_back({{own, view}, layer.line, suspects.size()});
        }
    if (probes.size() > earlier && isSuspect)
      suspects.back().isProbed = true;
  }
}

std::optional<int> Probes::onlySuspect() const {
  return suspects.size() == 1 && probes.size() <= 1 ? std::optional(suspects.front().line) : std::nullopt;
}

void Probes::addToResults() const {
  for (const size_t side : {0, 1}) {
    const SmallVector<Value> values =
        llvm::map_to_vector(probes, [&](const Probe &it) { return it.values[side]; });
    Block &body = *Value(values.front()).getParentBlock();
    body.getTerminator()->insertOperands(0, values);
    auto function = cast<func::FuncOp>(body.getParentOp());
    function.setType(FunctionType::get(function.getContext(), body.getArgumentTypes(),
                                       body.getTerminator()->getOperandTypes()));
    function.removeResAttrsAttr();
  }
}

std::optional<int> Probes::suspectFor(std::optional<int> result) const {
  const bool isProbe = result && *result < std::ssize(probes);
  const ArrayRef<Suspect> sofar =
      ArrayRef(suspects).take_front(isProbe ? probes[*result].suspects : suspects.size());
  // One that writes to memory can't be probed, and may have gone wrong first.
  const SmallVector<Suspect> unseen =
      llvm::filter_to_vector(sofar, [](const Suspect &it) { return !it.isProbed; });
  if (isProbe && unseen.empty())
    return probes[*result].line;
  return unseen.size() == 1 && (!isProbe || sofar.size() == 1) ? std::optional(unseen.front().line)
                                                               : std::nullopt;
}

} // namespace loupe::analysis
