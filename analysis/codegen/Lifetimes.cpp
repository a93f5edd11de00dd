#include "analysis/codegen/Lifetimes.h"

#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Interfaces/CallInterfaces.h>
#include <mlir/Interfaces/ControlFlowInterfaces.h>
#include <mlir/Interfaces/LoopLikeInterface.h>

using namespace mlir;

namespace loupe::analysis::cost {
namespace {

/// Far past any real memory, and far enough from overflow to be added up.
constexpr double largestBuffer = 1e15;
/// Calls are followed at each place, which can multiply without end.
constexpr int64_t mostOps = 1'000'000;

bool allocates(Operation &op) {
  auto call = dyn_cast<LLVM::CallOp>(op);
  return isa<memref::AllocOp, memref::AllocaOp>(op) ||
         (call && call.getResult() && (call.getCallee() == "malloc" || call.getCallee() == "aligned_alloc"));
}

/// A lowered allocation is aligned as an integer.
bool computesAddress(Operation &op) {
  return isa<LLVM::PtrToIntOp, LLVM::AddOp, LLVM::SubOp, LLVM::AndOp>(op);
}

/// Goes through the ops in their order, and keeps for each memref the buffers that it may be a view of.
class LifetimeFinder {
public:
  using Buffers = SmallVector<size_t, 2>;

  /// Gives what the region yields.
  SmallVector<Buffers> visit(Region &region) {
    SmallVector<Buffers> yielded;
    for (Operation &op : region.getOps()) {
      ++now;
      const SmallVector<Buffers> operands =
          llvm::map_to_vector(op.getOperands(), [&](Value it) { return buffersOf.lookup(it); });
      if (op.hasTrait<OpTrait::IsTerminator>())
        yielded = operands;
      if (allocates(op))
        allocate(op.getResult(0));
      else if (FunctionOpInterface callee = calleeOf(op))
        call(op, callee, operands);
      else
        visitOther(op, operands);
    }
    return yielded;
  }

  /// A buffer on the heap that nothing frees is held to the end.
  std::vector<Lifetime> finish() {
    for (const size_t buffer : unfreed)
      lifetimes[buffer].last = now;
    llvm::erase_if(lifetimes, [](const Lifetime &it) { return it.first == 0; });
    return std::move(lifetimes);
  }

private:
  static void unite(Buffers &into, ArrayRef<Buffers> others) {
    for (const Buffers &buffers : others)
      for (const size_t buffer : buffers)
        if (!llvm::is_contained(into, buffer))
          into.push_back(buffer);
  }

  void use(size_t buffer, int64_t first) {
    Lifetime &lifetime = lifetimes[buffer];
    lifetime.first = lifetime.first == 0 ? first : std::min(lifetime.first, first);
    lifetime.last = now;
  }

  void allocate(Value buffer) {
    const auto place = buffer.getLoc()->findInstanceOf<FileLineColLoc>();
    buffersOf[buffer] = {lifetimes.size()};
    lifetimes.push_back({bytesOf(buffer.getType()), place ? static_cast<int>(place.getLine()) : 0});
    auto onHeap = buffer.getDefiningOp<memref::AllocOp>();
    if (!onHeap)
      return;
    const Type element = onHeap.getType().getElementType();
    if (std::optional<int64_t> &bytes = lifetimes.back().bytes)
      *bytes += static_cast<int64_t>(onHeap.getAlignment().value_or(
          element.isSignlessIntOrIndexOrFloat() ? 0 : llvm::PowerOf2Ceil(bytesOf(element).value_or(0))));
    unfreed.insert(lifetimes.size() - 1);
    use(lifetimes.size() - 1, now);
  }

  FunctionOpInterface calleeOf(Operation &op) {
    auto call = dyn_cast<CallOpInterface>(op);
    auto callee =
        dyn_cast_or_null<FunctionOpInterface>(call ? call.resolveCallableInTable(&symbols) : nullptr);
    return callee && !callee.isExternal() && !llvm::is_contained(callers, callee) && now < mostOps ? callee
                                                                                                   : nullptr;
  }

  void call(Operation &op, FunctionOpInterface callee, ArrayRef<Buffers> operands) {
    for (const auto &[argument, buffers] : llvm::zip(callee.getArguments(), operands))
      buffersOf[argument] = buffers;
    callers.push_back(callee);
    const SmallVector<Buffers> returned = visit(callee.getFunctionBody());
    callers.pop_back();
    for (const auto &[result, buffers] : llvm::zip(op.getResults(), returned))
      buffersOf[result] = buffers;
  }

  void visitOther(Operation &op, ArrayRef<Buffers> operands) {
    const int64_t start = now;
    const size_t earlier = lifetimes.size();
    Buffers reached;
    unite(reached, operands);
    const auto passOn = [&](ValueRange values) {
      for (const Value value : values)
        if (isa<BaseMemRefType, LLVM::LLVMPointerType, LLVM::LLVMStructType>(value.getType()) ||
            computesAddress(op))
          unite(buffersOf[value], reached);
    };
    for (Block *successor : op.getSuccessors())
      passOn(successor->getArguments());
    for (Region &region : op.getRegions()) {
      if (!region.empty())
        passOn(region.getArguments());
      unite(reached, visit(region));
    }
    passOn(op.getResults());
    // A view, or a look at a size, needs no memory yet.
    if (op.hasTrait<OpTrait::IsTerminator>() || !isMemoryEffectFree(&op))
      for (const size_t buffer : reached)
        use(buffer, start);
    if (isa<memref::DeallocOp>(op))
      for (const size_t buffer : reached)
        unfreed.erase(buffer);
    if (!isa<LoopLikeOpInterface>(op))
      return;
    // What a loop uses from outside, it needs in all its trips.
    for (const size_t buffer : llvm::seq(earlier))
      if (lifetimes[buffer].last > start)
        use(buffer, start);
    for (const size_t buffer : reached)
      lifetimes[buffer].copies += buffer >= earlier;
  }

  std::vector<Lifetime> lifetimes;
  DenseSet<size_t> unfreed;
  int64_t now = 0;
  DenseMap<Value, Buffers> buffersOf;
  SmallVector<FunctionOpInterface> callers;
  SymbolTableCollection symbols;
};

} // namespace

std::optional<int64_t> bytesOf(Type type) {
  if (type.isIntOrIndexOrFloat())
    return type.isIndex() ? 8 : llvm::PowerOf2Ceil(llvm::divideCeil(type.getIntOrFloatBitWidth(), 8));
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * *bytesOf(complex.getElementType());
  const auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped || !shaped.hasStaticShape())
    return std::nullopt;
  auto bytes = static_cast<double>(bytesOf(shaped.getElementType()).value_or(8));
  for (const int64_t extent : shaped.getShape())
    bytes *= static_cast<double>(extent);
  return static_cast<int64_t>(std::min(bytes, largestBuffer));
}

std::vector<Lifetime> lifetimesIn(FunctionOpInterface function) {
  LifetimeFinder finder;
  finder.visit(function.getFunctionBody());
  return finder.finish();
}

int64_t peakBytes(ArrayRef<Lifetime> lifetimes, const std::map<int, int64_t> &bytesByLine) {
  std::map<int64_t, double> changes;
  for (const Lifetime &lifetime : lifetimes) {
    const auto allocated = bytesByLine.find(lifetime.line);
    const double bytes =
        lifetime.copies *
        static_cast<double>(lifetime.bytes.value_or(allocated == bytesByLine.end() ? 0 : allocated->second));
    changes[lifetime.first] += bytes;
    changes[lifetime.last + 1] -= bytes;
  }
  double held = 0, peak = 0;
  for (const auto &[time, change] : changes)
    peak = std::max(peak, held += change);
  return static_cast<int64_t>(std::min(peak, largestBuffer));
}

} // namespace loupe::analysis::cost
