// The RISC-V code that LLVM generates, decoded as far as counting needs.
#pragma once

#include "analysis/cost/riscv/IntegerOps.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/MC/MCInst.h>
#include <llvm/Support/Error.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace loupe::analysis::cost {

/// `Branch` and all later actions end a block.
enum class Action {
  /// Leaves an unknown value in `destination`, if it has one.
  Other,
  Compute,
  Load,
  Store,
  Branch,
  Jump,
  Call,
  TailCall,
  Return,
  Trap,
};

enum class Share { Permute, Memory, Arithmetic, Scalar };

/// An integer register's value plus a constant.
struct Operand {
  unsigned reg = 0;
  int64_t constant = 0;
};

/// What a load or a store of any unit moves.
struct Transfer {
  enum class Kind {
    Scalar,
    /// Whole vector registers, whatever the vector length.
    Registers,
    Contiguous,
    /// Contiguous, but it may end early.
    FirstFault,
    /// Contiguous, but split into fields.
    Segments,
    Strided,
    Indexed,
  };

  Kind kind = Kind::Scalar;
  bool isStore = false;
  Operand address;
  Operand stride;
  /// The whole size for the first two kinds, and else the size of one element (in SEW units if indexed).
  unsigned bytes = 0;
};

struct Instruction {
  llvm::MCInst encoded;
  std::string text;
  std::vector<std::string> labels;
  int line = 0;
  Share share = Share::Scalar;

  Action action = Action::Other;
  const IntegerOp *op = nullptr;
  /// An integer register; 0 for none.
  unsigned destination = 0;
  /// `first` is the address of a load or a store, and `second` the value stored.
  Operand first, second;
  bool signExtends = false;
  /// The memory is the compiler's own (a spill, a stack parameter), not a buffer of the program.
  bool isCompilerSlot = false;
  /// It stores or reloads a register that the allocator had no room for.
  bool isSpill = false;
  std::optional<Transfer> transfer;
  /// The label of a branch or jump, or the callee; empty for an indirect call.
  std::string target;
  /// What a `vsetvli` sets; -1 for other instructions.
  int vectorType = -1;
  int64_t mostLanes = 0;
  bool keepsVectorLength = false;
  /// For a branch on LLVM's run-time alias check, or one that retries an atomic: whether it is taken when
  /// nothing overlaps and no other core writes.
  std::optional<bool> takenAsAssumed;
};

struct MachineFunction {
  std::string name;
  int begin = 0;
  int end = 0;
};

struct MachineCode {
  std::vector<Instruction> instructions;
  std::vector<MachineFunction> functions;
  /// Symbols get made-up addresses that lie far apart.
  llvm::StringMap<uint64_t> addresses;
  /// The bytes of read-only symbols, by address.
  std::map<uint64_t, std::string> constants;
};

/// Changes `module`, as code generation does.
llvm::Expected<MachineCode> generateCode(llvm::Module &module, llvm::TargetMachine &target, int vectorBits);

} // namespace loupe::analysis::cost
