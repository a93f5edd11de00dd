// `rows` for a group. Each tile is a small pooling of its own, whose results are still in the first cache
// when the epilogue takes them.
#include "passes/emit/Provenance.h"
#include "passes/groups/Group.h"
#include "passes/nest/Cursor.h"
#include "passes/nest/Map.h"
#include "passes/nest/PaddedTiles.h"
#include "passes/pooling/Strategies.h"

#include <mlir/Dialect/Tensor/IR/Tensor.h>

using namespace mlir;

namespace loupe::passes::pooling {
namespace {

Value sliceOf(Emitter &emitter, const View &input, ArrayRef<int64_t> extents) {
  if (input.shifts.empty())
    return input.array;
  const auto valuesOf = [&](ArrayRef<int64_t> numbers) {
    return getAsIndexOpFoldResult(input.array.getContext(), numbers);
  };
  return emitter.create<tensor::ExtractSliceOp>(
      input.array,
      llvm::map_to_vector(Cursor(emitter, extents.size()).positionIn(input, Offsets(extents.size())),
                          [&](Index it) { return emitter.foldedValueOf(it); }),
      valuesOf(input.span(extents)), valuesOf(SmallVector<int64_t>(input.shape.size(), 1)));
}

Value initialSums(Emitter &emitter, const LoopNest &tile, const Subscripts &subscripts, const Core &core) {
  const auto sizes = llvm::map_to_vector(subscripts, [&](const Subscript &it) {
    return emitter.foldedValueOf({{}, tile.extents[it.front().loop]});
  });
  const Value sums = emitter.allocate(tile.output.array, sizes, tile.sumType());
  const Expression::Node &start = tile.start.result();
  if (start.view)
    return emitMap(emitter, tile.extents, {sums, subscripts}, tile.start, core);
  return emitter.create<linalg::FillOp>(start.scalar ? start.scalar : emitter.constant(start.constant), sums)
      .getResult(0);
}

} // namespace

std::optional<std::string> applyFusedRows(RewriterBase &rewriter, const PoolingOp &pooling,
                                          const Settings &settings) {
  if (!pooling.onTensors() || !pooling.isStatic())
    return std::nullopt;
  const Core &core = *settings.core;
  auto op = cast<linalg::LinalgOp>(pooling.op);
  const SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  const Subscripts written = *subscriptsOf(maps.back());
  LoopNest nest{.extents = op.getStaticLoopRanges(),
                .inputs = {Input(pooling.input, *subscriptsOf(maps.front()))}};
  nest.addTo({pooling.output, written});
  Group group(op, nest, {.splitsLoops = false});
  if (!isReshape(pooling.input.getDefiningOp()))
    group.foldPadding();
  group.foldUsers();
  if (!group.hasUsers() && !group.nest.inputs.front().padding)
    return std::nullopt;
  group.foldStart();

  Emitter emitter = group.begin(rewriter, op);
  group.chooseDestination(emitter);
  hoistInvariants(emitter, group.nest, core);
  // A tile is not worth its loops unless the pad or the results would leave the first cache.
  const int64_t cacheBytes = core.memory.caches.empty() ? 0 : core.memory.caches.front().bytes;
  const bool isTiled =
      cacheBytes > 0 && (group.nest.inputs.front().padding || nest.output.bytes() > cacheBytes / 2);
  SmallVector<Operation *> tiles;
  const Value output =
      forEachTile(emitter, group.nest, isTiled ? cacheBytes / 2 : std::numeric_limits<int64_t>::max(), core,
                  [&](const LoopNest &tile) {
                    const Value input = sliceOf(emitter, tile.inputs.front(), tile.extents);
                    const Value sums = initialSums(emitter, tile, written, core);
                    Operation *own = tiles.emplace_back(
                        mlir::clone(rewriter, op, sums.getType(), {input, pooling.window, sums}));
                    return emitMap(emitter, tile.extents, tile.output,
                                   tile.epilogue.withSum(Expression(View(own->getResult(0), written))), core);
                  });
  const std::string end = group.finish(emitter, output);
  std::string summary;
  for (Operation *tile : llvm::reverse(tiles))
    summary = applyRows(rewriter, llvm::cantFail(PoolingOp::read(tile)), settings);
  return summary.substr(0, summary.find_first_of(";.")) + end;
}

} // namespace loupe::passes::pooling
