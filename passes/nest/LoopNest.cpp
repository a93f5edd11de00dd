#include "passes/nest/LoopNest.h"

#include "passes/emit/Provenance.h"

using namespace mlir;

namespace loupe::passes {
namespace {

/// Whether the inner loop, made longer, walks the view as the two do. If so, it has been made to.
bool joinLoops(View &view, unsigned outer, unsigned inner, int64_t innerExtent) {
  const std::optional<unsigned> outerDim = view.dimOf(outer), innerDim = view.dimOf(inner);
  if (!outerDim || !innerDim)
    return !outerDim && !innerDim;
  const auto isUnit = [](int64_t size) { return size == 1; };
  if (*outerDim < *innerDim && canFlatten(view.array) &&
      llvm::all_of(ArrayRef(view.shape).slice(*outerDim + 1, *innerDim - *outerDim - 1), isUnit))
    for (unsigned dim = *innerDim; dim > *outerDim; --dim)
      view.collapse(dim);
  Subscript &terms = view.subscripts[*outerDim];
  auto *outerTerm = std::ranges::find(terms, outer, &Term::loop),
       *innerTerm = std::ranges::find(terms, inner, &Term::loop);
  if (innerTerm == terms.end() || outerTerm->factor != innerTerm->factor * innerExtent)
    return false;
  terms.erase(outerTerm);
  return true;
}

/// Sorts the loops from the one with the longest stride to the one with the shortest.
void sortByStride(SmallVector<unsigned> &loops, const View &view) {
  std::ranges::stable_sort(loops, {}, [&](unsigned loop) {
    const std::optional<unsigned> dim = view.dimOf(loop);
    return std::pair(dim, dim ? -std::ranges::find(view.subscripts[*dim], loop, &Term::loop)->factor : 0);
  });
}

} // namespace

void LoopNest::addTo(const View &array) {
  output = array;
  start = Expression(array);
  epilogue = Expression(Expression::Node{.type = array.element()});
}

void LoopNest::writeTo(Value array) {
  for (View *leaf : leaves())
    if (leaf->array == output.array && leaf->subscripts == output.subscripts)
      leaf->array = array;
  output.array = array;
}

SmallVector<View *> LoopNest::leaves() {
  SmallVector<View *> all;
  for (Expression::Node &node : llvm::concat<Expression::Node>(start.nodes, epilogue.nodes))
    if (node.view)
      all.push_back(&*node.view);
  return all;
}

SmallVector<View *> LoopNest::views() {
  SmallVector<View *> all = llvm::to_vector_of<View *>(llvm::make_pointer_range(inputs));
  all.push_back(&output);
  llvm::append_range(all, leaves());
  return all;
}

SmallVector<unsigned> LoopNest::parallelLoops() const {
  SmallVector<unsigned> loops = llvm::filter_to_vector(
      llvm::seq<unsigned>(extents.size()), [&](unsigned it) { return extents[it] > 1 && output.uses(it); });
  sortByStride(loops, output);
  return loops;
}

SmallVector<unsigned> LoopNest::reductionLoops(const View &order) const {
  SmallVector<unsigned> loops = llvm::filter_to_vector(
      llvm::seq<unsigned>(extents.size()), [&](unsigned it) { return extents[it] > 1 && !output.uses(it); });
  sortByStride(loops, order);
  return loops;
}

void LoopNest::simplify(bool onlyReductions) {
  for (View *view : views()) {
    for (Subscript &subscript : view->subscripts)
      llvm::erase_if(subscript, [&](Term term) { return extents[term.loop] == 1; });
    while (view->shape.size() > 1 && view->shape.back() == 1 && canFlatten(view->array))
      view->collapse(view->shape.size() - 1);
  }
  for (const SmallVector<unsigned> &loops :
       {inputs.empty() ? SmallVector<unsigned>() : reductionLoops(inputs.front()),
        onlyReductions ? SmallVector<unsigned>() : parallelLoops()})
    for (const auto &[outer, inner] : llvm::zip(loops, llvm::drop_begin(loops, !loops.empty()))) {
      LoopNest joined = *this;
      if (llvm::all_of(joined.views(),
                       [&](View *view) { return joinLoops(*view, outer, inner, extents[inner]); })) {
        joined.extents[inner] *= std::exchange(joined.extents[outer], 1);
        *this = std::move(joined);
      }
    }
}

void LoopNest::restrictTo(unsigned loop, const Piece &piece) {
  extents[loop] = piece.size;
  for (View *view : views())
    view->advance(loop, piece.start);
}

} // namespace loupe::passes
