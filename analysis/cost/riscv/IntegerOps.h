// What RV64's integer instructions compute.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <cstdint>

namespace loupe::analysis::cost {

/// How a result changes when the operands change by constant steps. Only affine trips can be skipped.
enum class Motion {
  Affine,
  /// Affine for as long as the first operand stays on its side of the second, or of zero.
  SignedOrder,
  UnsignedOrder,
  SecondIsZero,
  /// Affine only where `IntegerOp::staysAffine` says so.
  NonAffine,
  /// The same, but the result's sign follows from the operands' signs. LLVM tests `a >= 0 && b >= 0` so.
  Bitwise,
};

struct IntegerOp {
  /// For a branch, whether it is taken. An operand that the instruction lacks is 0.
  uint64_t (*apply)(uint64_t, uint64_t) = nullptr;
  Motion motion = Motion::Affine;
  bool (*staysAffine)(uint64_t, uint64_t) = nullptr;
};

/// By LLVM's name for the opcode, without the `C_` of a compressed one. Null for any other instruction.
const IntegerOp *findIntegerOp(llvm::StringRef opcode);

} // namespace loupe::analysis::cost
