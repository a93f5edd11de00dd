#include "analysis/cost/riscv/Decoder.h"

#include <llvm/CodeGen/MachineBasicBlock.h>
#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/CodeGen/MachineInstr.h>
#include <llvm/CodeGen/PseudoSourceValue.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetSubtargetInfo.h>
#include <llvm/IR/BasicBlock.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/MC/MCExpr.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSymbol.h>
#include <llvm/MC/MCValue.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/RISCVTargetParser.h>

using namespace llvm;

namespace loupe::analysis::cost {
namespace {

constexpr int64_t vlenbRegister = 0xC22;

/// The symbol and offset of an operand such as `%lo(table+8)`.
std::pair<StringRef, int64_t> symbolIn(const MCOperand &operand) {
  if (!operand.isExpr())
    return {};
  const MCExpr *expression = operand.getExpr();
  if (const auto *specified = dyn_cast<MCSpecifierExpr>(expression))
    expression = specified->getSubExpr();
  MCValue value;
  if (!expression->evaluateAsRelocatable(value, nullptr) || !value.getAddSym())
    return {};
  return {value.getAddSym()->getName(), value.getConstant()};
}

Share shareOf(StringRef opcode, const MCInstrDesc &description) {
  for (StringRef permute : {"VRGATHER", "VSLIDE", "VFSLIDE", "VCOMPRESS"})
    if (opcode.starts_with(permute))
      return Share::Permute;
  if (opcode.starts_with("VSET"))
    return Share::Scalar;
  if (description.mayLoad() || description.mayStore())
    return Share::Memory;
  return opcode.starts_with("V") || opcode.starts_with("F") ? Share::Arithmetic : Share::Scalar;
}

/// The loop vectorizer names its blocks; on overlap, its checks go to the scalar loop.
std::optional<bool> takenWithoutOverlap(const MachineInstr &branch) {
  auto nameOf = [](const MachineBasicBlock *block) {
    return block->getBasicBlock() ? block->getBasicBlock()->getName() : "";
  };
  if (!nameOf(branch.getParent()).starts_with("vector.memcheck"))
    return std::nullopt;
  for (const MachineOperand &operand : branch.operands())
    if (operand.isMBB())
      return nameOf(operand.getMBB()).starts_with("vector.");
  return std::nullopt;
}

/// Whether the block ends by asking if a conditional store or a compare-and-swap succeeded.
bool testsAtomic(const MachineBasicBlock &block) {
  const TargetInstrInfo &opcodes = *block.getParent()->getSubtarget().getInstrInfo();
  const auto swaps = [](const llvm::Instruction &it) {
    const auto *call = dyn_cast<IntrinsicInst>(&it);
    return isa<AtomicCmpXchgInst>(it) || (call && call->getCalledFunction()->getName().contains("cmpxchg"));
  };
  return any_of(block,
                [&](const MachineInstr &it) { return opcodes.getName(it.getOpcode()).starts_with("SC_"); }) ||
         (block.getBasicBlock() && any_of(*block.getBasicBlock(), swaps));
}

std::optional<bool> takenAsAssumed(const MachineInstr &branch, StringRef opcode) {
  // An atomic that succeeds finds the value that it expected, and a store gives zero.
  if ((opcode.starts_with("BEQ") || opcode.starts_with("BNE")) && testsAtomic(*branch.getParent()))
    return opcode.starts_with("BEQ");
  return takenWithoutOverlap(branch);
}

bool accessesSpillSlot(const MachineInstr &instruction) {
  return any_of(instruction.memoperands(), [&](const MachineMemOperand *memory) {
    const auto *slot = dyn_cast_if_present<FixedStackPseudoSourceValue>(memory->getPseudoValue());
    return slot && instruction.getMF()->getFrameInfo().isSpillSlotObjectIndex(slot->getFrameIndex());
  });
}

/// The kind and the size of a load or a store.
std::optional<Transfer> transferNamed(StringRef opcode, int vectorBits) {
  static const Regex scalar("^F?[LS]([BHWD])(U|SP)?$"), registers("^V[LS]([1248]R(E[0-9]+)?|M)_V$"),
      vector("^V[LS](S|[UO]X)?(SEG([2-8]))?EI?([0-9]+)(FF)?_V$");
  Transfer transfer;
  SmallVector<StringRef> parts;
  if (scalar.match(opcode, &parts)) {
    transfer.bytes = 1U << StringRef("BHWD").find(parts[1]);
  } else if (registers.match(opcode, &parts)) {
    transfer.kind = Transfer::Kind::Registers;
    transfer.bytes = parts[1] == "M" ? 1 : (parts[1].front() - '0') * vectorBits / 8;
  } else if (vector.match(opcode, &parts)) {
    const unsigned fields = parts[3].empty() ? 1 : parts[3].front() - '0';
    transfer.kind = parts[1] == "S"     ? Transfer::Kind::Strided
                    : !parts[1].empty() ? Transfer::Kind::Indexed
                    : !parts[5].empty() ? Transfer::Kind::FirstFault
                    : fields > 1        ? Transfer::Kind::Segments
                                        : Transfer::Kind::Contiguous;
    transfer.bytes = fields * (transfer.kind == Transfer::Kind::Indexed ? 1 : std::stoi(parts[4].str()) / 8);
  } else {
    return std::nullopt;
  }
  return transfer;
}

bool comparesWithItself(const MCInst &encoded) {
  return encoded.getOperand(1).getReg() == encoded.getOperand(2).getReg();
}

} // namespace

Decoder::Decoder(const TargetMachine &target, int vectorBits, StringMap<uint64_t> &addresses)
    : target(target), vectorBits(vectorBits), addresses(addresses),
      printer(target.getTarget().createMCInstPrinter(target.getTargetTriple(), 0, *target.getMCAsmInfo(),
                                                     *target.getMCInstrInfo(), *target.getMCRegisterInfo())) {
}

Decoder::~Decoder() = default;

uint64_t Decoder::addressOf(StringRef symbol) {
  return addresses.try_emplace(symbol, uint64_t{addresses.size() + 4096} << 32).first->second;
}

std::optional<unsigned> Decoder::integerRegister(const MCOperand &operand) const {
  StringRef name = operand.isReg() ? target.getMCRegisterInfo()->getName(operand.getReg()) : "";
  unsigned number = 0;
  if (!name.consume_front("X") || name.getAsInteger(10, number))
    return std::nullopt;
  return number;
}

Operand Decoder::sourceAt(const MCInst &encoded, unsigned index) const {
  if (index >= encoded.getNumOperands())
    return {};
  const MCOperand &operand = encoded.getOperand(index);
  if (std::optional<unsigned> reg = integerRegister(operand))
    return {*reg, 0};
  // `%hi` is taken for the symbol's whole address, which leaves only the offset to `%lo`.
  return {0, operand.isImm() ? operand.getImm() : symbolIn(operand).second};
}

void Decoder::decodeControl(Instruction &decoded, StringRef opcode, const MachineInstr &origin) const {
  const MCInst &encoded = decoded.encoded;
  for (const MCOperand &operand : encoded)
    if (operand.isExpr())
      decoded.target = symbolIn(operand).first;

  const MachineBasicBlock &block = *origin.getParent();
  if (origin.isCall()) {
    bool neverReturns = block.succ_empty() && !block.isReturnBlock();
    decoded.action = neverReturns ? Action::Trap : origin.isReturn() ? Action::TailCall : Action::Call;
  } else if (origin.isReturn()) {
    decoded.action = Action::Return;
  } else if (origin.isConditionalBranch()) {
    decoded.action = Action::Branch;
    decoded.op = findIntegerOp(opcode);
    decoded.first = sourceAt(encoded, 0);
    decoded.second = sourceAt(encoded, 1);
    decoded.takenAsAssumed = takenAsAssumed(origin, opcode);
  } else {
    decoded.action = Action::Jump;
  }
}

std::optional<Transfer> Decoder::transferOf(const MCInst &encoded, StringRef opcode) {
  const MCInstrDesc &description = target.getMCInstrInfo()->get(encoded.getOpcode());
  if (!description.mayLoad() && !description.mayStore())
    return std::nullopt;
  const auto [known, isNew] = transfers.try_emplace(encoded.getOpcode());
  if (isNew)
    known->second = transferNamed(opcode, vectorBits);
  std::optional<Transfer> transfer = known->second;
  if (!transfer)
    return std::nullopt;
  transfer->isStore = description.mayStore();
  transfer->address = sourceAt(encoded, 1);
  if (transfer->kind == Transfer::Kind::Scalar)
    transfer->address.constant = sourceAt(encoded, 2).constant;
  else if (transfer->kind != Transfer::Kind::Registers)
    transfer->stride = sourceAt(encoded, 2);
  return transfer;
}

void Decoder::decodeData(Instruction &decoded, StringRef opcode) {
  const MCInst &encoded = decoded.encoded;
  const MCInstrDesc &description = target.getMCInstrInfo()->get(encoded.getOpcode());
  if (description.getNumDefs() > 0)
    decoded.destination = integerRegister(encoded.getOperand(0)).value_or(0);
  decoded.first = sourceAt(encoded, 1);
  decoded.second = sourceAt(encoded, 2);
  decoded.op = findIntegerOp(opcode);
  auto setTo = [&](int64_t value) {
    decoded.op = findIntegerOp("LI");
    decoded.first = {0, value};
    decoded.second = {};
  };

  decoded.transfer = transferOf(encoded, opcode);
  if (decoded.transfer && decoded.transfer->kind == Transfer::Kind::Scalar && !opcode.starts_with("F")) {
    decoded.action = description.mayLoad() ? Action::Load : Action::Store;
    decoded.signExtends = !opcode.ends_with("U");
    decoded.first = decoded.transfer->address;
    decoded.second = sourceAt(encoded, 0);
  } else if (opcode == "VSETVLI" || opcode == "VSETIVLI") {
    decoded.vectorType = static_cast<int>(decoded.second.constant);
    auto [factor, isFraction] = RISCVVType::decodeVLMUL(RISCVVType::getVLMUL(decoded.vectorType));
    int64_t lanes = vectorBits / RISCVVType::getSEW(decoded.vectorType);
    decoded.op = findIntegerOp("MINU");
    decoded.second = {0, isFraction ? lanes / factor : lanes * factor};
    decoded.keepsVectorLength = opcode == "VSETVLI" && decoded.first.reg == 0 && decoded.destination == 0;
    decoded.mostLanes = decoded.second.constant;
    if (opcode == "VSETVLI" && decoded.first.reg == 0)
      setTo(decoded.mostLanes);
  } else if (opcode == "LUI" && encoded.getOperand(1).isExpr()) {
    setTo(static_cast<int64_t>(addressOf(symbolIn(encoded.getOperand(1)).first)));
  } else if (opcode == "CSRRS" && decoded.first.constant == vlenbRegister) {
    setTo(vectorBits / 8);
  } else if (opcode.starts_with("FEQ_") && comparesWithItself(encoded)) {
    // A test for NaN, which data is taken not to hold.
    setTo(1);
  } else if (is_contained({"VMV_X_S", "VCPOP_M", "VFIRST_M"}, opcode) && isClear(encoded.getOperand(1))) {
    setTo(opcode == "VFIRST_M" ? -1 : 0);
  } else if (opcode == "UNIMP" || opcode == "EBREAK") {
    decoded.action = Action::Trap;
  }
  if (decoded.op && decoded.destination)
    decoded.action = Action::Compute;
  if (description.getNumDefs() > 0)
    followNanMasks(encoded, opcode);
}

bool Decoder::isClear(const MCOperand &operand) const {
  return operand.isReg() && nanMasks.contains(operand.getReg());
}

/// The vectorizer guards a `maxnumf` reduction with such a test, and leaves its loop at the first NaN.
void Decoder::followNanMasks(const MCInst &encoded, StringRef opcode) {
  const bool testsForNan = opcode == "VMFNE_VV" && comparesWithItself(encoded);
  if (testsForNan ||
      (opcode == "VMOR_MM" && isClear(encoded.getOperand(1)) && isClear(encoded.getOperand(2))))
    nanMasks.insert(encoded.getOperand(0).getReg());
  else
    nanMasks.erase(encoded.getOperand(0).getReg());
}

Instruction Decoder::decode(const MCInst &encoded, const MachineInstr &origin) {
  Instruction decoded;
  decoded.encoded = encoded;
  decoded.line = origin.getDebugLoc() ? static_cast<int>(origin.getDebugLoc().getLine()) : 0;

  std::string printed;
  raw_string_ostream stream(printed);
  printer->printInst(&encoded, 0, "", *target.getMCSubtargetInfo(), stream);
  auto [mnemonic, operands] = StringRef(printed).trim().split('\t');
  decoded.text = StringRef(formatv("  {0,-11} {1}", mnemonic, operands).str()).rtrim();

  StringRef opcode = target.getMCInstrInfo()->getName(encoded.getOpcode());
  opcode.consume_front("C_");
  decoded.share = shareOf(opcode, target.getMCInstrInfo()->get(encoded.getOpcode()));
  decoded.isCompilerSlot =
      none_of(origin.memoperands(), [](const MachineMemOperand *memory) { return memory->getValue(); });
  decoded.isSpill = accessesSpillSlot(origin);
  if (std::exchange(currentBlock, origin.getParent()) != origin.getParent())
    nanMasks.clear();
  if (origin.isCall() || origin.isReturn() || origin.isBranch())
    decodeControl(decoded, opcode, origin);
  else
    decodeData(decoded, opcode);

  // Expressions die with code generation.
  for (MCOperand &operand : decoded.encoded)
    if (operand.isExpr())
      operand = MCOperand::createImm(0);
  return decoded;
}

} // namespace loupe::analysis::cost
