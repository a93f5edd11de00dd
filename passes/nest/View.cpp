#include "passes/nest/View.h"

#include <mlir/Dialect/Utils/IndexingUtils.h>

using namespace mlir;

namespace loupe::passes {

View::View(Value array, Subscripts subscripts)
    : array(array), shape(shapeOf(array)), subscripts(std::move(subscripts)) {
  for (const int64_t dim : llvm::seq<int64_t>(shape.size()))
    groups.push_back({dim});
}

std::optional<unsigned> View::dimOf(unsigned loop) const {
  for (const auto &[dim, subscript] : llvm::enumerate(subscripts))
    if (llvm::any_of(subscript, [&](Term term) { return term.loop == loop; }))
      return dim;
  return std::nullopt;
}

std::optional<int64_t> View::stepAlong(unsigned loop) const {
  if (subscripts.empty() || dimOf(loop) != subscripts.size() - 1)
    return std::nullopt;
  return std::ranges::find(subscripts.back(), loop, &Term::loop)->factor;
}

bool View::slides(ArrayRef<int64_t> extents) const {
  for (const auto &[size, subscript] : llvm::zip_equal(shape, subscripts))
    if (llvm::product_of(llvm::map_range(subscript, [&](Term term) { return extents[term.loop]; })) > size)
      return true;
  return false;
}

SmallVector<int64_t> View::span(ArrayRef<int64_t> trips) const {
  return llvm::map_to_vector(subscripts, [&](const Subscript &terms) {
    return llvm::sum_of(llvm::map_range(terms, [&](Term it) { return it.factor * (trips[it.loop] - 1); }),
                        int64_t{1});
  });
}

int64_t View::bytes() const { return ShapedType::getNumElements(shape) * bitsOf(element()) / 8; }

Subscript View::linearized() const {
  Subscript terms;
  for (const auto &[stride, subscript] : llvm::zip_equal(computeStrides(shape), subscripts))
    for (const Term term : subscript)
      terms.push_back({term.loop, term.factor * stride});
  return terms;
}

void View::collapse(unsigned dim) {
  for (Term &term : subscripts[dim - 1])
    term = {term.loop, term.factor * shape[dim], term.startFactor * shape[dim]};
  for (Shift &shift : shifts) {
    shift.factor *= shift.dim == dim - 1 ? shape[dim] : 1;
    shift.dim -= shift.dim >= dim;
  }
  llvm::append_range(subscripts[dim - 1], subscripts[dim]);
  llvm::append_range(groups[dim - 1], groups[dim]);
  shape[dim - 1] *= shape[dim];
  subscripts.erase(&subscripts[dim]);
  groups.erase(&groups[dim]);
  shape.erase(&shape[dim]);
}

void View::advance(unsigned loop, Index start) {
  if (const std::optional<unsigned> dim = dimOf(loop); dim && (start.base || start.offset != 0))
    shifts.push_back({*dim, start, std::ranges::find(subscripts[*dim], loop, &Term::loop)->factor});
}

Subscripts identitySubscripts(size_t rank) {
  return llvm::map_to_vector(llvm::seq<unsigned>(rank), [](unsigned dim) { return Subscript{{dim}}; });
}

} // namespace loupe::passes
