#pragma once

#include "analysis/cost/riscv/MachineCode.h"

#include <llvm/ADT/DenseSet.h>

namespace llvm {
class MCExpr;
class MCInstPrinter;
class MachineBasicBlock;
class MachineInstr;
} // namespace llvm

namespace loupe::analysis::cost {

/// LLVM installs no header with RISC-V's opcodes, so they are told apart by name.
class Decoder {
public:
  Decoder(const llvm::TargetMachine &target, int vectorBits, llvm::StringMap<uint64_t> &addresses);
  ~Decoder();

  /// `origin` is what `encoded` was emitted for.
  Instruction decode(const llvm::MCInst &encoded, const llvm::MachineInstr &origin);
  uint64_t addressOf(llvm::StringRef symbol);

private:
  std::optional<unsigned> integerRegister(const llvm::MCOperand &operand) const;
  Operand sourceAt(const llvm::MCInst &encoded, unsigned index) const;
  std::optional<Transfer> transferOf(const llvm::MCInst &encoded, llvm::StringRef opcode);
  void decodeControl(Instruction &decoded, llvm::StringRef opcode, const llvm::MachineInstr &origin) const;
  void decodeData(Instruction &decoded, llvm::StringRef opcode);
  void followNanMasks(const llvm::MCInst &encoded, llvm::StringRef opcode);
  bool isClear(const llvm::MCOperand &operand) const;

  const llvm::TargetMachine &target;
  int vectorBits;
  llvm::StringMap<uint64_t> &addresses;
  std::unique_ptr<llvm::MCInstPrinter> printer;
  /// By opcode, as matching its name is slow.
  llvm::DenseMap<unsigned, std::optional<Transfer>> transfers;
  const llvm::MachineBasicBlock *currentBlock = nullptr;
  /// These registers hold an is-NaN mask in the current block. Data is assumed to have no NaN.
  llvm::SmallDenseSet<unsigned> nanMasks;
};

} // namespace loupe::analysis::cost
