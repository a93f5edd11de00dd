#include "passes/pooling/WindowFold.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>

using namespace mlir;

namespace loupe::passes::pooling {

WindowFold::WindowFold(Emitter &emitter, const PoolingOp &pooling, const RowsPlan &plan, Value input,
                       Step step)
    : emitter(emitter), pooling(pooling), plan(plan), reduction(emitter, pooling), input(input),
      step(std::move(step)) {
  if (plan.access == Access::Strided || plan.access == Access::Planes)
    gatherOffsets = makeGatherOffsets();
}

Values WindowFold::run(function_ref<Partial(int64_t)> startOf) {
  const bool loops = llvm::any_of(llvm::zip(pooling.axes, plan.windowSteps),
                                  [](auto pair) { return std::get<0>(pair).window != std::get<1>(pair); });
  const bool alongWindow = plan.access == Access::AlongWindow;
  const bool startsFirst = !reduction.isNarrow() && !alongWindow && (loops || !isAssociative(pooling));
  partials.resize(step.vectors);
  for (auto [vector, partial] : llvm::enumerate(partials)) {
    if (startsFirst)
      partial = startOf(vector);
    else if (loops)
      partial = reduction.neutral(alongWindow ? plan.windowSteps.back() : step.lanes);
  }
  foldFrom(0);
  Values results;
  for (auto [vector, partial] : llvm::enumerate(partials)) {
    if (alongWindow)
      partial = reduction.acrossLanes(partial);
    results.push_back(reduction.finish(partial, startsFirst ? Partial() : startOf(vector)));
  }
  return results;
}

void WindowFold::foldFrom(unsigned dim) {
  if (dim == pooling.rank())
    return plan.access == Access::AlongWindow ? foldAlongWindow() : foldUnrolled();
  const auto foldPiece = [&](const Piece &piece) {
    window.push_back(piece);
    foldFrom(dim + 1);
    window.pop_back();
  };
  const Axis &axis = pooling.axes[dim];
  if (axis.window == plan.windowSteps[dim])
    return foldPiece({{}, axis.window});
  const Index size = emitter.sizeOf(pooling.window, axis.windowDim);
  const Tail tail = plan.access == Access::AlongWindow ? Tail::Masked : Tail::OneByOne;
  partials =
      reduction.unpack(emitter.forEachPiece(size, plan.windowSteps[dim], tail, reduction.pack(partials),
                                            [&](const Piece &piece, ValueRange carried) {
                                              partials = reduction.unpack(carried);
                                              foldPiece(piece);
                                              return reduction.pack(partials);
                                            }));
}

void WindowFold::foldAlongWindow() {
  const int64_t lanes = plan.windowSteps.back();
  const Piece &piece = window.back();
  Value mask;
  if (piece.active || piece.size < lanes)
    mask = emitter.mask(piece.active ? Index{piece.active} : Index{{}, piece.size}, lanes);
  for (auto [vector, partial] : llvm::enumerate(partials)) {
    Value elements =
        reduction.fromInput(emitter.read(input, positionOf(rowsOf(vector).front()), lanes, mask)).value;
    if (mask)
      elements = emitter.create<arith::SelectOp>(mask, elements, reduction.neutral(lanes).value);
    partial = reduction.combine(partial, {elements});
  }
}

void WindowFold::foldUnrolled() {
  loaded.clear();
  taps.clear();
  const unsigned vectorDim = pooling.rank() - 2;
  std::map<int64_t, Partial> lines;
  for (auto [vector, partial] : llvm::enumerate(partials)) {
    SmallVector<Offsets> rows = rowsOf(vector);
    if (plan.rowsFirst) {
      partial = reduction.combine(partial, foldRowsFirst(rows));
    } else if (!isAssociative(pooling) || step.vectors == 1) {
      partial = foldRows(partial, rows);
    } else {
      // Neighbouring windows overlap in whole lines, so each line is combined once.
      std::map<int64_t, SmallVector<Offsets>> rowsByLine;
      for (const Offsets &row : rows)
        rowsByLine[row[vectorDim]].push_back(row);
      for (const auto &[line, itsRows] : rowsByLine) {
        if (!lines.contains(line))
          lines[line] = foldRows({}, itsRows);
        partial = reduction.combine(partial, lines[line]);
      }
    }
  }
}

SmallVector<WindowFold::Offsets> WindowFold::rowsOf(int64_t vector) const {
  const unsigned vectorDim = pooling.rank() - 2;
  SmallVector<Offsets> rows = {Offsets(pooling.rank())};
  rows[0][vectorDim] = vector * pooling.axes[vectorDim].stride;
  for (unsigned dim = 0; dim <= vectorDim; ++dim) {
    SmallVector<Offsets> longer;
    for (const Offsets &row : rows)
      for (int64_t position = 0; position < window[dim].size; ++position)
        longer.emplace_back(row)[dim] += position * pooling.axes[dim].dilation;
    rows = std::move(longer);
  }
  return rows;
}

SmallVector<WindowFold::Load> WindowFold::loadsOfRow() const {
  const Axis &axis = pooling.axes.back();
  const bool picks = plan.access == Access::Deinterleaved;
  const int64_t shortest = picks ? axis.span(step.lanes, 1) : step.lanes;
  const bool shares = picks && (plan.segmentLoads || !llvm::isPowerOf2_64(step.lanes));
  const int64_t last = (window.back().size - 1) * axis.dilation;
  SmallVector<Load> loads;
  for (int64_t offset = 0; offset <= last; offset += axis.dilation) {
    // The last segment load starts early, so that it holds whole groups and yet ends with the window.
    if (!shares || loads.empty() || offset - loads.back().offset >= axis.stride)
      loads.push_back({plan.segmentLoads ? std::clamp<int64_t>(last + 1 - axis.stride, 0, offset) : offset});
    Load &load = loads.back();
    load.phases.push_back(offset - load.offset);
    load.length =
        shortest + (plan.segmentLoads ? std::min(axis.stride - 1, last - load.offset) : load.phases.back());
  }
  return loads;
}

Partial WindowFold::tap(const Offsets &row, const Load &which, int64_t phase) {
  Offsets position = row;
  position.back() = which.offset + phase;
  Partial &known = taps[position];
  if (!known.value)
    known =
        reduction.fromInput(pick({load(row, which)}, phase, step.lanes, pooling.axes.back().stride).value);
  return known;
}

Partial WindowFold::foldRows(Partial sofar, ArrayRef<Offsets> rows) {
  const SmallVector<Load> loads = loadsOfRow();
  for (const Offsets &row : rows)
    for (const Load &which : loads)
      for (const int64_t phase : which.phases)
        sofar = reduction.combine(sofar, tap(row, which, phase));
  return sofar;
}

Partial WindowFold::foldRowsFirst(ArrayRef<Offsets> rows) {
  const Axis &axis = pooling.axes.back();
  const int64_t positions = window.back().size;
  Partial columns;
  for (const Offsets &row : rows)
    columns =
        reduction.combine(columns, reduction.fromInput(load(row, {0, axis.span(step.lanes, positions)})));
  // Or else the probe would have to slide too.
  columns = {reduction.settle(columns)};
  Partial result;
  if (positions <= axis.stride) {
    for (int64_t position = 0; position < positions; ++position)
      result = reduction.combine(result, pick(columns, position, step.lanes, axis.stride));
    return result;
  }
  for (int64_t position = 0; position < positions; ++position)
    result = reduction.combine(result, pick(columns, position, axis.span(step.lanes, 1), 1));
  return pick(result, 0, step.lanes, axis.stride);
}

Indices WindowFold::positionOf(const Offsets &offsets) {
  Indices at;
  for (auto [dim, axis] : llvm::enumerate(pooling.axes))
    at.push_back(emitter.add(step.origin[dim], emitter.scale(window[dim].start, axis.dilation)) +
                 offsets[dim]);
  return at;
}

Value WindowFold::load(Offsets row, const Load &which) {
  row.back() = which.offset;
  Value &known = loaded[{row, which.length}];
  if (known)
    return known;
  const Indices at = positionOf(row);
  if (gatherOffsets)
    return known = gather(at);
  return known = emitter.read(input, at, which.length, maskFor(which.length, pooling.axes.back().stride));
}

Partial WindowFold::pick(const Partial &from, int64_t first, int64_t lanes, int64_t stride) {
  if (cast<VectorType>(from.value.getType()).getNumElements() == lanes)
    return from;
  SmallVector<int64_t> picked;
  for (int64_t lane = 0; lane < lanes; ++lane)
    picked.push_back(first + lane * stride);
  const auto pickFrom = [&](Value vector) -> Value {
    if (stride == 1)
      return emitter.create<vector::ExtractStridedSliceOp>(vector, ArrayRef(first), ArrayRef(lanes),
                                                           ArrayRef(stride));
    return emitter.create<vector::ShuffleOp>(vector, vector, picked);
  };
  return {pickFrom(from.value), from.probe ? pickFrom(from.probe) : Value()};
}

Value WindowFold::maskFor(int64_t length, int64_t stride) {
  if (!step.active)
    return {};
  return emitter.mask(emitter.scale(*step.active, stride) + (length - step.lanes * stride), length);
}

Value WindowFold::makeGatherOffsets() {
  const auto type = VectorType::get(step.lanes, emitter.rewriter.getIndexType());
  SmallVector<int64_t> offsets(step.lanes);
  if (plan.access == Access::Strided) {
    for (auto [lane, offset] : llvm::enumerate(offsets))
      offset = static_cast<int64_t>(lane) * pooling.axes.back().stride;
    return emitter.constant(DenseIntElementsAttr::get(type, offsets));
  }
  // A lane's number is a plane and a position in its output, digit by digit.
  SmallVector<int64_t> rest = llvm::to_vector(llvm::seq(step.lanes));
  Index elements{{}, 1};
  for (unsigned dim = pooling.rank() - 1; dim >= 2; --dim) {
    const Axis &axis = pooling.axes[dim];
    for (auto [number, offset] : llvm::zip(rest, offsets)) {
      offset += number % axis.size * axis.stride * elements.offset;
      number /= axis.size;
    }
    elements = emitter.multiply(elements, emitter.sizeOf(pooling.input, dim));
  }
  // The plan takes an input of unknown size only where a plane has one output.
  if (elements.base)
    return emitter.create<arith::MulIOp>(
        emitter.constant(DenseIntElementsAttr::get(type, rest)),
        emitter.create<vector::BroadcastOp>(type, emitter.valueOf(elements)));
  for (auto [plane, offset] : llvm::zip(rest, offsets))
    offset += plane * elements.offset;
  return emitter.constant(DenseIntElementsAttr::get(type, offsets));
}

Value WindowFold::gather(ArrayRef<Index> at) {
  // For `Planes`, the second position counts batch and channels together.
  const unsigned first = plan.access == Access::Planes;
  Index flat = at[first];
  if (plan.access == Access::Planes || plan.flattensInput) {
    for (unsigned dim = first + 1; dim < pooling.rank(); ++dim)
      flat = emitter.add(emitter.multiply(flat, emitter.sizeOf(pooling.input, dim)), at[dim]);
    at = flat;
  }
  const auto type = VectorType::get(step.lanes, pooling.inputElement());
  const Values indices = emitter.valuesOf(at);
  const Value mask = emitter.mask(step.active.value_or(Index{{}, step.lanes}), step.lanes);
  return emitter.create<vector::GatherOp>(type, input, indices, gatherOffsets, mask, emitter.poison(type));
}

} // namespace loupe::passes::pooling
