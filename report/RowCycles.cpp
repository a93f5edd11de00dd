#include "report/RowCycles.h"

#include <llvm/ADT/STLExtras.h>

namespace loupe {

RowCycles::RowCycles(const FunctionCost &side) {
  for (const Layer &layer : side.layers) {
    std::optional<int64_t> &sum = byRow.try_emplace(layer.row, 0).first->second;
    sum = sum && layer.cycles ? std::optional(*sum + *layer.cycles) : std::nullopt;
    total += layer.cycles.value_or(0);
    most = std::max(most, sum.value_or(0));
  }
}

std::optional<int64_t> RowCycles::of(llvm::ArrayRef<int> rows) const {
  int64_t sum = 0;
  for (const int row : rows)
    if (const auto found = byRow.find(row); found != byRow.end()) {
      if (!found->second)
        return std::nullopt;
      sum += *found->second;
    }
  return sum;
}

std::vector<int> withReplacedGroups(std::set<int> rows, const FunctionCost &before,
                                    llvm::ArrayRef<const FunctionCost *> later) {
  for (const FunctionCost *side : later)
    for (const Layer &host : side->layers)
      if (rows.contains(host.row) ||
          llvm::any_of(host.fusedRows, [&](int row) { return rows.contains(row); })) {
        rows.insert(host.row);
        rows.insert(host.fusedRows.begin(), host.fusedRows.end());
      }
  // A pass does not say what it took over, so a fill that is gone is taken to be in its layer.
  for (const Layer &member : before.layers)
    if (member.groupRow && rows.contains(*member.groupRow))
      for (const FunctionCost *side : later)
        if (llvm::none_of(side->layers, [&](const Layer &it) {
              return it.row == member.row || llvm::is_contained(it.fusedRows, member.row);
            }))
          rows.insert(member.row);
  return {rows.begin(), rows.end()};
}

std::optional<CycleChange> groupCycles(const FunctionCost &before, const FunctionCost &after, int row) {
  const std::vector<int> rows = withReplacedGroups({row}, before, {&after});
  const auto cyclesOf = [&](const FunctionCost &side) {
    FunctionCost own;
    llvm::copy_if(side.layers, std::back_inserter(own.layers),
                  [&](const Layer &it) { return llvm::is_contained(rows, it.row); });
    return RowCycles(own).of(rows);
  };
  const std::optional<int64_t> earlier = cyclesOf(before), later = cyclesOf(after);
  return earlier && later ? std::optional(CycleChange{*earlier, *later}) : std::nullopt;
}

std::optional<int> rowAt(llvm::ArrayRef<Layer> layers, int64_t offset) {
  const auto *layer = llvm::partition_point(layers, [&](const Layer &it) { return it.range.end <= offset; });
  return layer == layers.end() ? std::nullopt : std::optional(layer->row);
}

} // namespace loupe
