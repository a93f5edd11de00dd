// The counts are of a lower bound, so whatever a compiler could save is left out: casts and selects, a
// multiply that fuses with its add, the trips of a loop that an op does not depend on, and the branches of an
// `if`. Bytes count once however often they are used, and a layer's own scratch buffers don't count.
#include "analysis/layers/LayerWork.h"

#include "analysis/codegen/Lifetimes.h"
#include "analysis/layers/Layers.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Affine/Analysis/LoopAnalysis.h>
#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/Traits.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/IR/Matchers.h>
#include <mlir/IR/TypeUtilities.h>

#include <cmath>

using namespace mlir;

namespace loupe::analysis {
namespace {

/// Calls are followed at each place, which can multiply without end.
constexpr int64_t mostCountedOps = 1'000'000;
constexpr double largestCount = 1e18;

bool isArray(Value value) { return isa<TensorType, BaseMemRefType>(value.getType()); }

/// NaN stands for a count that is not known, and spreads to the sums.
double elementsOf(Value value) {
  const auto shaped = dyn_cast<ShapedType>(value.getType());
  if (!shaped)
    return 1;
  if (!shaped.hasStaticShape())
    return NAN;
  double elements = 1;
  for (const int64_t extent : shaped.getShape())
    elements *= static_cast<double>(extent);
  return elements;
}

double elementBytes(Value value) {
  return static_cast<double>(cost::bytesOf(getElementTypeOrSelf(value)).value_or(1));
}

/// The bits of an element before it was extended, as an instruction may widen it on the way.
double narrowestBits(Value value) {
  while (isa_and_nonnull<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return 8 * elementBytes(value);
}

/// The array whose memory the value is a view or a later state of.
Value rootOf(Value value) {
  while (true) {
    OpOperand *tied = nullptr;
    Operation *op = value.getDefiningOp();
    if (auto argument = dyn_cast<BlockArgument>(value)) {
      if (auto loop = dyn_cast<LoopLikeOpInterface>(argument.getOwner()->getParentOp()))
        tied = loop.getTiedLoopInit(argument);
    } else if (auto destinations = dyn_cast<DestinationStyleOpInterface>(op)) {
      tied = destinations.getTiedOpOperand(cast<OpResult>(value));
    } else if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
      tied = loop.getTiedLoopInit(cast<OpResult>(value));
    } else if ((isSupport(op) || isa<tensor::ExtractSliceOp>(op)) && op->getNumOperands() > 0 &&
               isArray(op->getOperand(0))) {
      tied = &op->getOpOperand(0);
    }
    if (!tied)
      return value;
    value = tied->get();
  }
}

double tripsOf(LoopLikeOpInterface loop) {
  if (auto affineLoop = dyn_cast<affine::AffineForOp>(*loop)) {
    const std::optional<uint64_t> trips = affine::getConstantTripCount(affineLoop);
    return trips ? static_cast<double>(*trips) : NAN;
  }
  const auto lower = loop.getLoopLowerBounds(), upper = loop.getLoopUpperBounds(),
             steps = loop.getLoopSteps();
  if (!lower || !upper || !steps)
    return NAN;
  const auto valueOf = [](OpFoldResult bound) {
    const std::optional<int64_t> value = getConstantIntValue(bound);
    return value ? static_cast<double>(*value) : NAN;
  };
  double trips = 1;
  for (const auto &[from, to, step] : llvm::zip_equal(*lower, *upper, *steps))
    trips *= std::ceil(std::fdim(valueOf(to), valueOf(from)) / valueOf(step));
  return trips;
}

class WorkCounter {
public:
  explicit WorkCounter(ArrayRef<Operation *> ops) : tops(ops.begin(), ops.end()) {
    for (Operation *op : ops)
      count(op, 1);
    for (Operation *op : ops)
      for (const Value result : op->getResults())
        if (isArray(result) && !llvm::all_of(result.getUsers(), [&](Operation *it) { return isInside(it); }))
          given.insert(rootOf(result));
  }

  std::optional<Work> workOn(const Core &core) const {
    double read = 0, written = 0, distinct = 0;
    for (const auto &[root, use] : uses) {
      const bool isScratch =
          isa<TensorType>(root.getType())
              ? !given.contains(root)
              : isa_and_nonnull<memref::AllocOp, memref::AllocaOp>(root.getDefiningOp()) &&
                    llvm::all_of(root.getUsers(), [&](Operation *it) { return isInside(it); });
      const double size = elementsOf(root) * elementBytes(root);
      const auto atMostSize = [&](double bytes) {
        return std::isnan(bytes) ? bytes : std::fmin(bytes, size);
      };
      const double in = atMostSize(use.read), out = isScratch ? 0 : atMostSize(use.written);
      read += in;
      written += out;
      distinct += std::max(in, out);
    }
    if (!(operations + read + written < largestCount))
      return std::nullopt;
    double moving = 8 * (read + written) / core.transferBits;
    // What fits into a cache may still be there from the last call.
    for (const Cache &cache : core.memory.caches)
      if (const auto size = static_cast<double>(cache.bytes); distinct > size)
        moving = std::max(moving, (1 - size / distinct) * (read * cache.fetch + written * cache.writeBack) /
                                      static_cast<double>(core.memory.lineBytes));
    return Work{std::llround(operations), std::llround(read + written),
                std::llround(std::ceil(resultBits / core.arithmeticBits)),
                std::llround(std::ceil(std::min(moving, largestCount)))};
  }

private:
  struct Use {
    double read = 0;
    double written = 0;
  };

  bool isInside(Operation *op) const {
    while (op && !tops.contains(op))
      op = op->getParentOp();
    return op != nullptr;
  }

  /// A layer does not have to fetch what it wrote itself, or what a constant says.
  void read(Value array, double elements) {
    const Value root = rootOf(array);
    if (!isArray(array) || !callers.empty() || isSplat(root))
      return;
    if (Use &use = uses[root]; use.written == 0 && !array.getDefiningOp<tensor::EmptyOp>())
      use.read += elements * elementBytes(array);
  }

  void write(Value array, double elements) {
    if (isArray(array) && callers.empty())
      uses[rootOf(array)].written += elements * elementBytes(array);
  }

  void compute(double count, double instructions, double bits) {
    operations += count;
    resultBits += instructions * bits;
  }

  void countElementwise(Operation *op, double elements) {
    const StringRef dialect = op->getName().getDialectNamespace(), name = op->getName().stripDialect();
    if (!llvm::is_contained({"arith", "math", "tosa"}, dialect) || op->getNumResults() == 0 ||
        op->getNumOperands() == 0 || isa<CastOpInterface>(op) || name == "select" || name == "cast" ||
        getElementTypeOrSelf(op->getOperand(0)).isIndex())
      return;
    const bool fuses = name.starts_with("mul") && op->hasOneUse() && isInside(*op->user_begin()) &&
                       isa<arith::AddFOp, arith::AddIOp, arith::SubFOp, arith::SubIOp>(*op->user_begin());
    double bits = 64;
    for (const Value operand : op->getOperands())
      bits = std::min(bits, narrowestBits(operand));
    compute(name == "fma" ? 2 * elements : elements, fuses ? 0 : elements, bits);
  }

  void countStructured(linalg::LinalgOp op, double times) {
    if (!op.getShapesToLoopsMap() || op.hasDynamicShape()) {
      operations = NAN;
      return;
    }
    const SmallVector<int64_t> ranges = op.getStaticLoopRanges();
    const auto pointsOf = [&](const llvm::SmallBitVector &loops) {
      double points = times;
      for (const unsigned loop : loops.set_bits())
        points *= static_cast<double>(ranges[loop]);
      return points;
    };
    // The loops in which each value of the body changes.
    DenseMap<Value, llvm::SmallBitVector> varies;
    for (OpOperand *operand : op.getOpOperandsMatchingBBargs()) {
      llvm::SmallBitVector loops = ~getUnusedDimsBitVector({op.getMatchingIndexingMap(operand)});
      if (op.payloadUsesValueFromOperand(operand))
        read(operand->get(), std::min(pointsOf(loops), times * elementsOf(operand->get())));
      if (op.isDpsInit(operand))
        loops.set();
      if (!isSplat(operand->get()))
        varies[op.getMatchingBlockArgument(operand)] = loops;
    }
    for (const Value output : op.getDpsInits())
      write(output, times * elementsOf(output));
    for (Operation &inner : op.getBlock()->without_terminator()) {
      llvm::SmallBitVector loops(ranges.size());
      if (auto index = dyn_cast<linalg::IndexOp>(inner))
        loops.set(index.getDim());
      for (const Value operand : inner.getOperands())
        loops |= varies.lookup(operand);
      for (const Value result : inner.getResults())
        varies[result] = loops;
      if (loops.any() && !inner.use_empty())
        count(&inner, pointsOf(loops));
    }
  }

  static bool isSplat(Value value) {
    DenseElementsAttr constant;
    return matchPattern(value, m_Constant(&constant)) && constant.isSplat();
  }

  /// An op that takes whole arrays and gives new ones.
  void countOnArrays(Operation *op, double times) {
    const StringRef name = op->getName().getStringRef();
    const double outputs = op->getNumResults() > 0 ? times * elementsOf(op->getResult(0)) : 0;
    const auto multiplyAdd = [&](double terms) {
      compute(2 * outputs * terms, outputs * terms, narrowestBits(op->getOperand(0)));
    };
    const auto extent = [&](unsigned operand, int64_t dimension) -> double {
      const auto type = cast<ShapedType>(op->getOperand(operand).getType());
      return type.hasStaticShape() ? static_cast<double>(type.getDimSize(dimension)) : NAN;
    };
    // These two only rename an array, unless it has to be copied.
    if (name == "tosa.reshape" || name == "tosa.identity")
      return;
    const bool reduces =
        name.starts_with("tosa.reduce_") || name == "tosa.argmax" || name.ends_with("pool2d");
    if (name == "tosa.matmul")
      multiplyAdd(extent(0, 2));
    else if (name == "tosa.conv2d" || name == "tosa.conv3d")
      multiplyAdd(elementsOf(op->getOperand(1)) / extent(1, 0));
    else if (name == "tosa.depthwise_conv2d")
      multiplyAdd(extent(1, 0) * extent(1, 1));
    else if (name == "tosa.transpose_conv2d")
      operations = NAN;
    else if (const auto window = op->getAttrOfType<DenseI64ArrayAttr>("kernel"))
      countElementwise(op, outputs * static_cast<double>(llvm::product_of(window.asArrayRef())));
    // It takes a maximum, a difference, an `exp`, a sum and a quotient.
    else if (isa<linalg::SoftmaxOp>(op))
      compute(5 * outputs, 5 * outputs, narrowestBits(op->getOperand(0)));
    else if (reduces)
      countElementwise(op, times * elementsOf(op->getOperand(0)));
    else if (op->hasTrait<OpTrait::Elementwise>() || op->hasTrait<OpTrait::ResultsBroadcastableShape>() ||
             name == "tosa.clamp")
      countElementwise(op, outputs);
    // A slice, a gather or a strided window reads only some of its operand.
    for (const Value operand :
         isa<linalg::SoftmaxOp>(op) ? op->getOperands().take_front() : op->getOperands())
      read(operand, reduces || name == "tosa.matmul" ? times * elementsOf(operand)
                                                     : std::min(times * elementsOf(operand), outputs));
    for (const Value result : op->getResults())
      write(result, times * elementsOf(result));
  }

  void countCall(CallOpInterface call, double times) {
    auto callee = dyn_cast_or_null<FunctionOpInterface>(call.resolveCallableInTable(&symbols));
    if (!callee || callee.isExternal() || llvm::is_contained(callers, callee)) {
      operations = NAN;
      return;
    }
    callers.push_back(callee);
    tops.insert(callee);
    for (Operation &op : callee.front())
      count(&op, times);
    callers.pop_back();
  }

  void count(Operation *op, double times) {
    // Blocks may form a loop, and LLVM's ops have no arrays to count.
    if (++visited > mostCountedOps || !op->isRegistered() || !op->getParentRegion()->hasOneBlock() ||
        op->getName().getDialectNamespace() == "llvm")
      operations = NAN;
    if (std::isnan(operations) || isSupport(op))
      return;
    const auto load = [&](Value array) { read(array, times * elementsOf(op->getResult(0))); };
    const auto store = [&](Value value, Value array) { write(array, times * elementsOf(value)); };
    const auto multiplyAdd = [&](Value factor, double terms) {
      compute(2 * times * terms, times * terms, narrowestBits(factor));
    };
    llvm::TypeSwitch<Operation *>(op)
        .Case([&](linalg::LinalgOp it) { countStructured(it, times); })
        .Case([&](LoopLikeOpInterface it) {
          const double trips = times * tripsOf(it);
          operations += 0 * trips;
          for (mlir::Region *region : it.getLoopRegions())
            for (Operation &inner : region->front())
              count(&inner, trips);
        })
        .Case([&](CallOpInterface it) { countCall(it, times); })
        .Case<vector::TransferReadOp, vector::LoadOp, vector::MaskedLoadOp, vector::GatherOp, memref::LoadOp,
              tensor::ExtractOp, affine::AffineLoadOp, affine::AffineVectorLoadOp>(
            [&](Operation *) { load(op->getOperand(0)); })
        .Case<vector::TransferWriteOp, vector::StoreOp, memref::StoreOp, tensor::InsertOp,
              affine::AffineStoreOp, affine::AffineVectorStoreOp>(
            [&](Operation *) { store(op->getOperand(0), op->getOperand(1)); })
        .Case<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp, memref::CopyOp>([&](Operation *) {
          // A tile that was computed in its place is not copied.
          if (rootOf(op->getOperand(0)) == rootOf(op->getOperand(1)))
            return;
          read(op->getOperand(0), times * elementsOf(op->getOperand(0)));
          store(op->getOperand(0), op->getOperand(1));
        })
        .Case([&](vector::FMAOp it) { multiplyAdd(it.getLhs(), elementsOf(it.getLhs())); })
        .Case([&](vector::OuterProductOp it) { multiplyAdd(it.getLhs(), elementsOf(it.getResult())); })
        .Case([&](vector::ContractionOp it) {
          SmallVector<int64_t> bounds;
          it.getIterationBounds(bounds);
          multiplyAdd(it.getLhs(), static_cast<double>(llvm::product_of(bounds)));
        })
        .Case<vector::ReductionOp, vector::MultiDimReductionOp>([&](Operation *) {
          const double terms = times * elementsOf(op->getOperand(0));
          compute(terms, terms, narrowestBits(op->getOperand(0)));
        })
        .Case([&](vector::MaskOp it) {
          if (Operation *masked = it.getMaskableOp())
            count(masked, times);
        })
        .Case([&](scf::ExecuteRegionOp it) {
          for (Operation &inner : it.getRegion().getOps())
            count(&inner, times);
        })
        .Case([&](RegionBranchOpInterface) {
          // A branch around a few ops can be left out, but not one around whole loops.
          op->walk([&](Operation *inner) {
            if (isa<LoopLikeOpInterface, linalg::LinalgOp, CallOpInterface>(inner))
              operations = NAN;
          });
        })
        .Case([&](tensor::ExtractSliceOp) {})
        .Default([&](Operation *) {
          if (llvm::any_of(op->getResults(), isArray))
            countOnArrays(op, times);
          else if (op->getNumResults() > 0 && !op->use_empty())
            countElementwise(op, times * elementsOf(op->getResult(0)));
        });
  }

  llvm::SmallPtrSet<Operation *, 8> tops;
  llvm::MapVector<Value, Use> uses;
  /// The roots of the tensors that other layers take.
  DenseSet<Value> given;
  double operations = 0;
  double resultBits = 0;
  int64_t visited = 0;
  SmallVector<FunctionOpInterface> callers;
  SymbolTableCollection symbols;
};

} // namespace

std::optional<Work> workOf(ArrayRef<Operation *> ops, const Core &core) {
  return WorkCounter(ops).workOn(core);
}

Ceilings ceilingsOf(const Core &core) {
  const double cached = core.transferBits / 8.0;
  const double fetch = core.memory.caches.empty() ? 0 : core.memory.caches.back().fetch;
  return {2 * core.arithmeticBits / 32.0,
          fetch > 0 ? std::min(static_cast<double>(core.memory.lineBytes) / fetch, cached) : cached, cached};
}

} // namespace loupe::analysis
