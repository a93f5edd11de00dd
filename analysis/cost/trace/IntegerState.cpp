#include "analysis/cost/trace/IntegerState.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <bit>
#include <cstring>

namespace loupe::analysis::cost {
namespace {

constexpr unsigned stackPointer = 2;
constexpr unsigned resultRegister = 10;

constexpr uint64_t stackBottom = stackTop / 2;

/// A few bits, so that fingerprints can be joined by `|`, which a value carried round a loop withstands.
uint64_t fingerprint(const Word &first, const Word &second) {
  uint64_t hash = 0;
  for (uint64_t part : {first.bits, second.bits, first.nonAffineInputs, second.nonAffineInputs}) {
    hash = (hash + part + 1) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 29;
  }
  uint64_t bits = 0;
  for (int shift : {40, 46, 52, 58})
    bits |= uint64_t{1} << (hash >> shift & 63);
  return bits;
}

/// A fingerprint with most of its bits set would hide a change.
bool sameFingerprints(uint64_t first, uint64_t second, uint64_t third) {
  return first == third && second == third && std::popcount(third) <= 32;
}

constexpr __int128_t endless = std::numeric_limits<int64_t>::max();

/// The steps that `value` can take and keep its sign, zero being a sign of its own.
__int128_t stepsBeforeZero(__int128_t value, __int128_t step) {
  if (step == 0 || (value != 0 && (step < 0) == (value < 0)))
    return endless;
  return value == 0 ? 0 : (value - (step < 0 ? 1 : -1)) / -step;
}

/// LLVM tests ranges and remainders by letting integers of 32 or 64 bits wrap.
__int128_t stepsBeforeWrap(uint64_t bits, int64_t step) {
  constexpr __int128_t one = 1;
  __int128_t steps = endless;
  // Doubled, as each edge lies between two integers.
  for (__int128_t edge : {-(one << 63), -(one << 31), one - 1, one << 31, one << 32, one << 63})
    steps =
        std::min(steps, stepsBeforeZero(2 * (static_cast<int64_t>(bits) - edge) + 1, 2 * __int128_t{step}));
  return steps;
}

Word advanced(const Word &first, const Word &second, Word third, int64_t trips) {
  uint64_t step = third.bits - second.bits;
  if (!first.known || !second.known || second.bits - first.bits != step ||
      !sameFingerprints(first.nonAffineInputs, second.nonAffineInputs, third.nonAffineInputs))
    return {};
  third.bits += step * trips;
  return third;
}

void forgetIfDifferent(Word &word, const Word &other) {
  word.known &= other.known && word.bits == other.bits;
  word.arguments |= other.arguments;
  word.nonAffineInputs |= other.nonAffineInputs;
  word.signInputs.reset();
}

} // namespace

std::optional<int64_t> tripsDecidedAlike(llvm::ArrayRef<Decision> first, llvm::ArrayRef<Decision> second,
                                         llvm::ArrayRef<Decision> third) {
  if (first.size() != third.size() || second.size() != third.size())
    return std::nullopt;
  __int128_t trips = endless;
  for (auto [a, b, c] : llvm::zip(first, second, third)) {
    if (!sameFingerprints(a.nonAffineInputs, b.nonAffineInputs, c.nonAffineInputs)) {
      if (c.isBranch)
        return std::nullopt;
      // Its result carries the fingerprint on to any branch that it bears on.
      continue;
    }
    if (b.left - a.left != c.left - b.left || b.right - a.right != c.right - b.right)
      return std::nullopt;
    auto leftStep = static_cast<int64_t>(c.left - b.left),
         rightStep = static_cast<int64_t>(c.right - b.right);
    if (leftStep == 0 && rightStep == 0)
      continue;
    __int128_t difference = c.isSigned
                                ? __int128_t{static_cast<int64_t>(c.left)} - static_cast<int64_t>(c.right)
                                : __int128_t{c.left} - c.right;
    trips = std::min({trips, stepsBeforeZero(difference, __int128_t{leftStep} - rightStep),
                      stepsBeforeWrap(c.left, leftStep), stepsBeforeWrap(c.right, rightStep)});
  }
  return static_cast<int64_t>(trips);
}

IntegerState::IntegerState() {
  registers[0] = {0, true};
  registers[stackPointer] = {stackTop, true};
}

Word IntegerState::read(Operand operand) const {
  Word word = registers[operand.reg];
  word.bits += operand.constant;
  return word;
}

Word IntegerState::evaluate(const Instruction &instruction, std::vector<Decision> &decisions) const {
  Word a = read(instruction.first);
  Word b = read(instruction.second);
  if (!instruction.op)
    return {};
  const IntegerOp &op = *instruction.op;
  if (!a.known || !b.known) {
    // A known condition joined to one on data: `i < n && a[i] != 0` is false once `i < n` is.
    static const IntegerOp *const conjunction = findIntegerOp("AND");
    const Word &other = a.known ? a : b;
    return &op == conjunction && other.known && other.bits == 0 ? other : Word();
  }

  Word result = {op.apply(a.bits, b.bits), true, a.arguments | b.arguments,
                 a.nonAffineInputs | b.nonAffineInputs};
  auto decide = [&](uint64_t left, uint64_t right) {
    decisions.push_back({left, right, op.motion != Motion::UnsignedOrder, result.nonAffineInputs,
                         instruction.action == Action::Branch});
  };
  static const IntegerOp *const less = findIntegerOp("BLT"), *const notLess = findIntegerOp("BGE");
  switch (op.motion) {
  case Motion::Affine:
    break;
  case Motion::SignedOrder:
  case Motion::UnsignedOrder:
    if (a.signInputs && instruction.second.reg == 0 && b.bits == 0 && (&op == less || &op == notLess)) {
      result.nonAffineInputs = *a.signInputs;
      decide(a.bits >> 63, 0);
    } else {
      decide(a.bits, b.bits);
    }
    break;
  case Motion::SecondIsZero:
    decide(b.bits, 0);
    break;
  case Motion::Bitwise:
    result.signInputs = 0;
    for (const Word &operand : {a, b}) {
      *result.signInputs |= operand.signInputs.value_or(operand.nonAffineInputs);
      decisions.push_back({operand.signInputs ? 0 : operand.bits, 0, true, operand.nonAffineInputs});
    }
    [[fallthrough]];
  case Motion::NonAffine:
    if (!op.staysAffine || !op.staysAffine(a.bits, b.bits))
      result.nonAffineInputs = fingerprint(a, b);
    break;
  }
  return result;
}

Word IntegerState::slotAt(uint64_t address, unsigned bytes) const {
  auto slot = llvm::partition_point(slots, [&](const Slot &each) { return each.address < address; });
  return slot != slots.end() && slot->address == address && slot->bytes >= bytes ? slot->value : Word();
}

void IntegerState::storeSlot(uint64_t address, unsigned bytes, Word value) {
  auto slot = llvm::partition_point(slots, [&](const Slot &each) { return each.address < address; });
  if (slot != slots.end() && slot->address == address)
    *slot = {address, bytes, value};
  else if (value.known)
    slots.insert(slot, {address, bytes, value});
}

Word IntegerState::load(const Instruction &instruction, const MachineCode &code) const {
  Word address = read(instruction.first);
  if (!address.known)
    return {};
  Word word;
  if (address.bits > stackTop || instruction.isCompilerSlot)
    word = slotAt(address.bits, instruction.transfer->bytes);
  if (auto after = code.constants.upper_bound(address.bits); after != code.constants.begin()) {
    const auto &[start, bytes] = *std::prev(after);
    if (address.bits - start < bytes.size() &&
        address.bits - start + instruction.transfer->bytes <= bytes.size()) {
      word = {0, true, address.arguments, fingerprint(address, {})};
      std::memcpy(&word.bits, &bytes[address.bits - start], instruction.transfer->bytes);
    }
  }
  unsigned width = instruction.transfer->bytes * 8;
  word.signInputs.reset();
  word.bits =
      instruction.signExtends ? llvm::SignExtend64(word.bits, width) : word.bits & llvm::maxUIntN(width);
  return word;
}

void IntegerState::execute(const Instruction &instruction, const MachineCode &code,
                           std::vector<Decision> &decisions) {
  if (instruction.vectorType >= 0) {
    currentVectorType = instruction.vectorType;
    const Word asked = read(instruction.first);
    if (!instruction.keepsVectorLength)
      currentVectorLength =
          static_cast<int64_t>(std::min<uint64_t>(asked.known ? asked.bits : -1, instruction.mostLanes));
  }
  if (instruction.action == Action::Store) {
    // Buffers are not followed: skipped trips and vector stores would leave stale values in them.
    Word address = read(instruction.first);
    if (instruction.isCompilerSlot && address.known && address.bits > stackBottom && address.bits < stackTop)
      storeSlot(address.bits, instruction.transfer->bytes, read(instruction.second));
  } else if (instruction.destination) {
    registers[instruction.destination] = instruction.action == Action::Compute
                                             ? evaluate(instruction, decisions)
                                         : instruction.action == Action::Load ? load(instruction, code)
                                                                              : Word();
  }
}

void IntegerState::returnFromLibrary(Word result) {
  for (unsigned callerSaved : {1, 5, 6, 7, 11, 12, 13, 14, 15, 16, 17, 28, 29, 30, 31})
    registers[callerSaved] = {};
  registers[resultRegister] = result;
}

void IntegerState::merge(const IntegerState &other) {
  for (auto [word, otherWord] : llvm::zip(registers, other.registers))
    forgetIfDifferent(word, otherWord);
  for (Slot &slot : slots)
    forgetIfDifferent(slot.value, other.slotAt(slot.address, slot.bytes));
}

void IntegerState::advance(const IntegerState &first, const IntegerState &second, int64_t trips) {
  for (auto [a, b, word] : llvm::zip(first.registers, second.registers, registers))
    word = advanced(a, b, word, trips);
  for (Slot &slot : slots)
    slot.value = advanced(first.slotAt(slot.address, slot.bytes), second.slotAt(slot.address, slot.bytes),
                          slot.value, trips);
}

void IntegerState::advanceSteadyParts(const IntegerState &start, int64_t since, const IntegerState &previous,
                                      int64_t trips) {
  auto advanceIfSteady = [&](const Word &atStart, const Word &before, Word &word) {
    uint64_t step = word.bits - before.bits;
    if (atStart.known && before.known && word.bits - atStart.bits == step * since)
      word.bits += step * trips;
  };
  for (auto [a, b, word] : llvm::zip(start.registers, previous.registers, registers))
    advanceIfSteady(a, b, word);
  for (Slot &slot : slots)
    advanceIfSteady(start.slotAt(slot.address, slot.bytes), previous.slotAt(slot.address, slot.bytes),
                    slot.value);
}

} // namespace loupe::analysis::cost
