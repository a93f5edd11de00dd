// The blocks and loops of a function's machine code.
#pragma once

#include "analysis/cost/riscv/MachineCode.h"

#include <llvm/ADT/BitVector.h>

namespace loupe::analysis::cost {

inline constexpr int noBlock = -1;

/// Only its last instruction may branch, call or return.
struct CodeBlock {
  int begin = 0;
  int end = 0;
  /// Successors from which the function can't return, such as a failed assertion, are left out.
  int taken = noBlock;
  int next = noBlock;
  /// If this block is a loop's header, the blocks of that loop; else empty.
  llvm::BitVector loop;
};

/// In reverse post-order, so the entry is first. Empty if the function can't return.
std::vector<CodeBlock> findBlocks(const MachineCode &code, const MachineFunction &function);

} // namespace loupe::analysis::cost
