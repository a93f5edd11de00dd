// The lines that each cache must fetch and write back in one call, when calls repeat.
#pragma once

#include "analysis/cost/memory/Accesses.h"
#include "cores/Memory.h"

namespace loupe::analysis::cost {

/// Neighbouring accesses of one scope that move alike, as unrolling leaves them.
struct Stream {
  Access access;
  const Transfer *transfer = nullptr;
  /// The addresses of all streams of its scope that move as it does, its own too, in order.
  std::shared_ptr<const std::vector<uint64_t>> alike;
  /// These two have an entry for each cache level.
  std::vector<double> misses;
  std::vector<double> writeBacks;
};

/// `bytesBetweenCalls` is how much else is touched before the next call comes back to an address.
std::vector<Stream> trafficOf(const AccessPattern &pattern, const MachineCode &code, const Memory &memory,
                              llvm::function_ref<double(uint64_t address)> bytesBetweenCalls);

} // namespace loupe::analysis::cost
