#include "analysis/layers/RegisterDemand.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <mlir/IR/BuiltinTypes.h>

using namespace mlir;

namespace loupe::analysis {
namespace {

constexpr int64_t vectorRegisters = 32;

/// Each row is a register group of its own. LLVM counts scalable vectors in units of 64 bits.
int64_t registersFor(VectorType type, int vectorBits) {
  if (type.getRank() == 0 || type.getShape().back() == 1)
    return 0;
  const int64_t lanes = type.getShape().back();
  const int64_t bits = lanes * (type.getElementType().isIntOrFloat() ? type.getElementTypeBitWidth() : 64);
  return type.getNumElements() / lanes *
         static_cast<int64_t>(
             llvm::PowerOf2Ceil(llvm::divideCeil(bits, type.isScalable() ? 64 : vectorBits)));
}

/// The vectors that are live between two neighbouring ops, where they take the most registers.
struct LiveVectors {
  llvm::MapVector<VectorType, int64_t> counts;
  int64_t registers = 0;
};

LiveVectors mostLiveIn(ArrayRef<Operation *> ops, int vectorBits) {
  LiveVectors now, most;
  DenseSet<Value> live;
  const auto count = [&](Value value, int64_t change) {
    now.counts[cast<VectorType>(value.getType())] += change;
    now.registers += change * registersFor(cast<VectorType>(value.getType()), vectorBits);
  };
  for (Operation *op : llvm::reverse(ops)) {
    for (const Value result : op->getResults())
      if (live.erase(result))
        count(result, -1);
    for (const Value operand : op->getOperands())
      if (isa<VectorType>(operand.getType()) && live.insert(operand).second)
        count(operand, 1);
    if (now.registers > most.registers)
      most = now;
  }
  return most;
}

} // namespace

std::optional<RegisterDemand> excessRegisterDemand(ArrayRef<Operation *> ops, int vectorBits) {
  LiveVectors most = mostLiveIn(ops, vectorBits);
  for (Operation *top : ops)
    top->walk([&](Block *block) {
      LiveVectors live = mostLiveIn(llvm::to_vector(llvm::make_pointer_range(*block)), vectorBits);
      if (live.registers > most.registers)
        most = std::move(live);
    });
  RegisterDemand demand;
  for (const auto &[type, count] : most.counts)
    if (const int64_t registers = count * registersFor(type, vectorBits); registers > demand.registers)
      demand = {llvm::join(llvm::map_range(type.getShape(), llvm::itostr), "×"), count, registers};
  return demand.registers > vectorRegisters ? std::optional(demand) : std::nullopt;
}

} // namespace loupe::analysis
