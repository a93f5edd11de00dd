// The numbers that go into and come out of a run.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/MathExtras.h>

#include <cstdint>
#include <cstring>
#include <string>

namespace loupe::analysis::check {

using Sizes = llvm::SmallVector<int64_t>;

struct Element {
  enum Format { Integer, F16, BF16, F32, F64 };

  Format format = Integer;
  unsigned bits = 64;
  /// A complex number is two floats in a row, and an `Array` indexes each of them.
  int parts = 1;

  bool isFloat() const { return format != Integer; }
  /// In memory, as LLVM lays it out.
  int64_t bytes() const { return static_cast<int64_t>(llvm::PowerOf2Ceil((bits + 7) / 8)); }
  int64_t stride() const { return parts * bytes(); }
  bool operator==(const Element &) const = default;
};

/// A copy of a constant size is one instruction, and any other a call, so the commonest size has its own.
inline void copyElement(void *to, const void *from, int64_t bytes) {
  bytes == 4 ? std::memcpy(to, from, 4) : std::memcpy(to, from, bytes);
}

/// Row-major and without gaps. A scalar has an empty shape.
struct Array {
  Element element;
  Sizes shape;
  std::string bytes;

  int64_t size() const { return std::ssize(bytes) / element.bytes(); }
  uint64_t bitsAt(int64_t index) const;
  double floatAt(int64_t index) const;
  /// Floats have the fewest digits that tell them from their neighbours.
  std::string textAt(int64_t index) const;
  /// " at [1, 0, 2]", or nothing for a scalar. It names the part of a complex number too.
  std::string placeOf(int64_t index) const;

  /// As `numpy.save` would write it. NumPy has no bf16, so that becomes f32.
  std::string asNumpy() const;

  void setBits(int64_t index, uint64_t bits);
  void appendBits(uint64_t bits);
  void appendFloat(double value);
};

/// "2x3", or "a scalar".
std::string shapeText(llvm::ArrayRef<int64_t> shape);
/// Saturates, as shapes come from the user's file and from the confined code.
int64_t elementCount(llvm::ArrayRef<int64_t> shape);
uint16_t roundToBFloat(float value);

} // namespace loupe::analysis::check
