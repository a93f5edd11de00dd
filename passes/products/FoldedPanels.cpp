#include "passes/products/FoldedPanels.h"

using namespace mlir;

namespace loupe::passes::products {

View foldPanels(Emitter &emitter, const WeightFolder &weights, const View &factor, ArrayRef<int64_t> extents,
                ArrayRef<unsigned> reductions, unsigned blockLoop, ArrayRef<int64_t> steps) {
  assert(factor.shifts.empty() && "a weight is not cut into tiles");
  const int64_t columns = steps[blockLoop];
  Subscript packed;
  int64_t size = columns;
  const auto add = [&](unsigned loop) {
    packed.push_back({loop, std::exchange(size, size * extents[loop])});
  };
  for (const unsigned loop : llvm::reverse(reductions))
    if (factor.uses(loop))
      add(loop);
  packed.insert(packed.begin(), {blockLoop, 1, /*startFactor=*/size / columns});
  size *= llvm::divideCeilSigned(extents[blockLoop], columns);
  const Subscript written = factor.linearized();
  for (const Term term : written)
    if (!llvm::is_contained(reductions, term.loop) && term.loop != blockLoop)
      add(term.loop);

  const int64_t elementBytes = bitsOf(factor.element()) / 8;
  const auto copyAll = [&](ArrayRef<char> from, MutableArrayRef<char> to) {
    const auto copy = [&](const auto &self, ArrayRef<Term> terms, int64_t source, int64_t target) -> void {
      if (terms.empty()) {
        std::memcpy(&to[target * elementBytes], &from[source * elementBytes], elementBytes);
        return;
      }
      const Term own = *std::ranges::find(packed, terms.front().loop, &Term::loop);
      for (const int64_t trip : llvm::seq(extents[own.loop])) {
        const int64_t offset = own.loop == blockLoop ? trip % columns : 0;
        self(self, terms.drop_front(), source + trip * terms.front().factor,
             target + (trip - offset) * own.startFactor + offset);
      }
    };
    copy(copy, written, 0, 0);
  };
  const TypedAttr panels =
      weights.fold(factor.array, RankedTensorType::get(size, factor.element()), "packed", copyAll);
  return {emitter.constant(panels), {llvm::to_vector<2>(llvm::reverse(packed))}};
}

} // namespace loupe::passes::products
