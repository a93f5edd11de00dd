// The numbers that go into and come out of a run.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/MathExtras.h>

#include <cstdint>
#include <string>

namespace loupe::analysis::check {

using Sizes = llvm::SmallVector<int64_t>;

struct Element {
  enum Format { Integer, F16, BF16, F32, F64 };

  Format format = Integer;
  unsigned bits = 64;

  bool isFloat() const { return format != Integer; }
  /// In memory, as LLVM lays it out.
  int64_t bytes() const { return static_cast<int64_t>(llvm::PowerOf2Ceil((bits + 7) / 8)); }
  bool operator==(const Element &) const = default;
};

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
  /// "[1, 0, 2]".
  std::string placeOf(int64_t index) const;

  void appendBits(uint64_t bits);
  void appendFloat(double value);
};

/// "2x3", or "a scalar".
std::string shapeText(llvm::ArrayRef<int64_t> shape);
/// Saturates, as shapes come from the user's file and from the confined code.
int64_t elementCount(llvm::ArrayRef<int64_t> shape);
uint16_t roundToBFloat(float value);

} // namespace loupe::analysis::check
