// The integer registers and stack slots of a RISC-V core, as far as they don't depend on data.
#pragma once

#include "analysis/cost/riscv/MachineCode.h"

#include <array>

namespace loupe::analysis::cost {

struct Word {
  uint64_t bits = 0;
  bool known = false;
  /// A bit for each of the function's arguments that it was computed from.
  uint32_t arguments = 0;
  /// A fingerprint of the operands of the non-affine ops (masks, divisions) that it was computed from. While
  /// that stays the same from trip to trip, those ops don't matter.
  uint64_t nonAffineInputs = 0;
  /// The fingerprint for the value's sign alone, if that depends on fewer ops.
  std::optional<uint64_t> signInputs;
};

constexpr uint64_t stackTop = uint64_t{1} << 43;

inline uint32_t argumentBit(unsigned index) { return uint32_t{1} << std::min(index, 31U); }

/// One comparison of known values, by a branch or by an op such as `min`.
struct Decision {
  uint64_t left = 0;
  uint64_t right = 0;
  bool isSigned = true;
  uint64_t nonAffineInputs = 0;
  bool isBranch = false;
};

/// How many trips, after three that made these decisions, will make them all as the third did. The largest
/// `int64_t` if all will; none if the three are not evenly spaced.
std::optional<int64_t> tripsDecidedAlike(llvm::ArrayRef<Decision> first, llvm::ArrayRef<Decision> second,
                                         llvm::ArrayRef<Decision> third);

class IntegerState {
public:
  IntegerState();

  Word read(Operand operand) const;
  /// Runs a `Compute`, or finds whether a `Branch` is taken.
  Word evaluate(const Instruction &instruction, std::vector<Decision> &decisions) const;
  /// Runs an instruction that does not transfer control.
  void execute(const Instruction &instruction, const MachineCode &code, std::vector<Decision> &decisions);
  void storeSlot(uint64_t address, unsigned bytes, Word value);
  void returnFromLibrary(Word result);

  /// Forgets what differs in `other`.
  void merge(const IntegerState &other);
  /// Moves on by `trips`, given the states two trips and one trip ago. Forgets what does not move evenly.
  void advance(const IntegerState &first, const IntegerState &second, int64_t trips);

  /// Moves on by `trips` what has moved evenly since `start`, which is `since` trips ago. The rest stays, so
  /// a counter that goes round keeps its phase.
  void advanceSteadyParts(const IntegerState &start, int64_t since, const IntegerState &previous,
                          int64_t trips);

  int vectorType() const { return currentVectorType; }
  int64_t vectorLength() const { return currentVectorLength; }

private:
  struct Slot {
    uint64_t address;
    unsigned bytes;
    Word value;
  };

  Word slotAt(uint64_t address, unsigned bytes) const;
  Word load(const Instruction &instruction, const MachineCode &code) const;

  std::array<Word, 32> registers;
  /// Sorted by address.
  std::vector<Slot> slots;
  int currentVectorType = -1;
  int64_t currentVectorLength = 1;
};

} // namespace loupe::analysis::cost
