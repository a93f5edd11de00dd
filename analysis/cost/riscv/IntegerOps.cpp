#include "analysis/cost/riscv/IntegerOps.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

#include <algorithm>
#include <bit>

namespace loupe::analysis::cost {
namespace {

using U = uint64_t;
using S = int64_t;

U signWord(U value) { return static_cast<int32_t>(value); }
U zeroWord(U value) { return static_cast<uint32_t>(value); }
U bitAt(U position) { return U{1} << (position & 63); }

// RISC-V defines division by zero and the one division that overflows.
U divideUnsigned(U a, U b) { return b ? a / b : ~U{0}; }
U divideSigned(U a, U b) { return b == 0 ? ~U{0} : S(b) == -1 ? -a : U(S(a) / S(b)); }
U remainderUnsigned(U a, U b) { return a - divideUnsigned(a, b) * b; }
U remainderSigned(U a, U b) { return a - divideSigned(a, b) * b; }

bool shiftsOutZeros(U a, U b) { return (a & (bitAt(b) - 1)) == 0; }
bool fillsLowZeros(U a, U b) { return b <= (a & -a) - 1; }
bool invertsAll(U, U b) { return S(b) == -1; }

llvm::StringMap<IntegerOp> integerOps() {
  using enum Motion;
  const std::pair<llvm::StringRef, IntegerOp> rows[] = {
      {"ADD ADDI ADDI16SP ADDI4SPN LI MV", {[](U a, U b) { return a + b; }}},
      {"ADDW ADDIW", {[](U a, U b) { return signWord(a + b); }}},
      {"ADD_UW ZEXT_W", {[](U a, U b) { return zeroWord(a) + b; }}},
      {"SUB", {[](U a, U b) { return a - b; }}},
      {"SUBW", {[](U a, U b) { return signWord(a - b); }}},
      {"LUI", {[](U a, U) { return signWord(a << 12); }}},
      {"NOT", {[](U a, U) { return ~a; }}},
      {"MUL", {[](U a, U b) { return a * b; }}},
      {"MULW", {[](U a, U b) { return signWord(a * b); }}},
      {"SLL SLLI", {[](U a, U b) { return a << (b & 63); }}},
      {"SLLW SLLIW", {[](U a, U b) { return signWord(a << (b & 31)); }}},
      {"SLLI_UW", {[](U a, U b) { return zeroWord(a) << (b & 63); }}},
      {"SH1ADD", {[](U a, U b) { return a * 2 + b; }}},
      {"SH2ADD", {[](U a, U b) { return a * 4 + b; }}},
      {"SH3ADD", {[](U a, U b) { return a * 8 + b; }}},
      {"SH1ADD_UW", {[](U a, U b) { return zeroWord(a) * 2 + b; }}},
      {"SH2ADD_UW", {[](U a, U b) { return zeroWord(a) * 4 + b; }}},
      {"SH3ADD_UW", {[](U a, U b) { return zeroWord(a) * 8 + b; }}},

      {"BEQ BEQZ", {[](U a, U b) -> U { return a == b; }, SignedOrder}},
      {"BNE BNEZ", {[](U a, U b) -> U { return a != b; }, SignedOrder}},
      {"BLT SLT SLTI", {[](U a, U b) -> U { return S(a) < S(b); }, SignedOrder}},
      {"BGE", {[](U a, U b) -> U { return S(a) >= S(b); }, SignedOrder}},
      {"BLTU SLTU SLTIU", {[](U a, U b) -> U { return a < b; }, UnsignedOrder}},
      {"BGEU", {[](U a, U b) -> U { return a >= b; }, UnsignedOrder}},
      {"MIN", {[](U a, U b) -> U { return std::min(S(a), S(b)); }, SignedOrder}},
      {"MAX", {[](U a, U b) -> U { return std::max(S(a), S(b)); }, SignedOrder}},
      {"MINU", {[](U a, U b) -> U { return std::min(a, b); }, UnsignedOrder}},
      {"MAXU", {[](U a, U b) -> U { return std::max(a, b); }, UnsignedOrder}},
      {"CZERO_EQZ", {[](U a, U b) { return b ? a : 0; }, SecondIsZero}},
      {"CZERO_NEZ", {[](U a, U b) { return b ? 0 : a; }, SecondIsZero}},

      {"AND ANDI", {[](U a, U b) { return a & b; }, Bitwise, [](U, U b) { return b == 0 || S(b) == -1; }}},
      {"OR", {[](U a, U b) { return a | b; }, Bitwise}},
      {"ORI", {[](U a, U b) { return a | b; }, Bitwise, fillsLowZeros}},
      {"XOR XORI", {[](U a, U b) { return a ^ b; }, NonAffine, invertsAll}},
      {"ANDN", {[](U a, U b) { return a & ~b; }, NonAffine}},
      {"ORN", {[](U a, U b) { return a | ~b; }, NonAffine}},
      {"XNOR", {[](U a, U b) { return ~(a ^ b); }, NonAffine}},
      {"SRL SRLI", {[](U a, U b) { return a >> (b & 63); }, NonAffine, shiftsOutZeros}},
      {"SRA SRAI", {[](U a, U b) -> U { return S(a) >> (b & 63); }, NonAffine, shiftsOutZeros}},
      {"SRLW SRLIW", {[](U a, U b) { return signWord(zeroWord(a) >> (b & 31)); }, NonAffine}},
      {"SRAW SRAIW", {[](U a, U b) -> U { return S(signWord(a)) >> (b & 31); }, NonAffine}},
      {"ROL", {[](U a, U b) { return std::rotl(a, int(b & 63)); }, NonAffine}},
      {"ROR RORI", {[](U a, U b) { return std::rotr(a, int(b & 63)); }, NonAffine}},
      {"ROLW", {[](U a, U b) { return signWord(std::rotl(uint32_t(a), int(b & 31))); }, NonAffine}},
      {"RORW RORIW", {[](U a, U b) { return signWord(std::rotr(uint32_t(a), int(b & 31))); }, NonAffine}},
      {"MULHSU", {[](U a, U b) -> U { return (__int128_t(S(a)) * __int128_t(b)) >> 64; }, NonAffine}},
      {"PACKH", {[](U a, U b) { return (a & 0xff) | (b & 0xff) << 8; }, NonAffine}},
      {"MULH", {[](U a, U b) -> U { return (__int128_t(S(a)) * S(b)) >> 64; }, NonAffine}},
      {"MULHU", {[](U a, U b) -> U { return (__uint128_t(a) * b) >> 64; }, NonAffine}},
      {"DIV", {divideSigned, NonAffine}},
      {"DIVU", {divideUnsigned, NonAffine}},
      {"REM", {remainderSigned, NonAffine}},
      {"REMU", {remainderUnsigned, NonAffine}},
      {"DIVW", {[](U a, U b) { return signWord(divideSigned(signWord(a), signWord(b))); }, NonAffine}},
      {"DIVUW", {[](U a, U b) { return signWord(divideUnsigned(zeroWord(a), zeroWord(b))); }, NonAffine}},
      {"REMW", {[](U a, U b) { return signWord(remainderSigned(signWord(a), signWord(b))); }, NonAffine}},
      {"REMUW", {[](U a, U b) { return signWord(remainderUnsigned(zeroWord(a), zeroWord(b))); }, NonAffine}},
      {"SEXT_B", {[](U a, U) { return U(llvm::SignExtend64<8>(a)); }, NonAffine}},
      {"SEXT_H", {[](U a, U) { return U(llvm::SignExtend64<16>(a)); }, NonAffine}},
      {"ZEXT_B", {[](U a, U) { return a & 0xff; }, NonAffine}},
      {"ZEXT_H ZEXT_H_RV64", {[](U a, U) { return a & 0xffff; }, NonAffine}},
      {"PACK", {[](U a, U b) { return zeroWord(a) | b << 32; }, NonAffine}},
      {"PACKW", {[](U a, U b) { return signWord((a & 0xffff) | b << 16); }, NonAffine}},
      {"BSET BSETI", {[](U a, U b) { return a | bitAt(b); }, NonAffine}},
      {"BCLR BCLRI", {[](U a, U b) { return a & ~bitAt(b); }, NonAffine}},
      {"BINV BINVI", {[](U a, U b) { return a ^ bitAt(b); }, NonAffine}},
      {"BEXT BEXTI", {[](U a, U b) -> U { return (a & bitAt(b)) != 0; }, NonAffine}},
      {"CLZ", {[](U a, U) -> U { return std::countl_zero(a); }, NonAffine}},
      {"CLZW", {[](U a, U) -> U { return std::countl_zero(uint32_t(a)); }, NonAffine}},
      {"CTZ", {[](U a, U) -> U { return std::countr_zero(a); }, NonAffine}},
      {"CTZW", {[](U a, U) -> U { return std::countr_zero(uint32_t(a)); }, NonAffine}},
      {"CPOP", {[](U a, U) -> U { return std::popcount(a); }, NonAffine}},
      {"CPOPW", {[](U a, U) -> U { return std::popcount(uint32_t(a)); }, NonAffine}},
  };
  llvm::StringMap<IntegerOp> ops;
  for (const auto &[names, op] : rows)
    for (llvm::StringRef name : llvm::split(names, ' '))
      ops[name] = op;
  return ops;
}

} // namespace

const IntegerOp *findIntegerOp(llvm::StringRef opcode) {
  static const llvm::StringMap<IntegerOp> ops = integerOps();
  auto found = ops.find(opcode);
  return found == ops.end() ? nullptr : &found->second;
}

} // namespace loupe::analysis::cost
