// Compares what the two sides did on one input.
#pragma once

#include "analysis/check/execute/Run.h"

#include <llvm/ADT/BitVector.h>

#include <optional>

namespace loupe::analysis::check {

/// For each array of an outcome, the elements that the original leaves undefined. Empty where there are none.
using Undefined = std::vector<llvm::BitVector>;

/// Marks the elements in which two runs of the original, with different junk, disagree. False if even their
/// shapes do.
bool markUndefined(const Outcome &first, const Outcome &second, Undefined &undefined);

bool identicalAt(const Array &left, const Array &right, int64_t index);
/// Of two elements that are not identical. Infinite unless both are finite floats.
double distanceAt(const Array &left, const Array &right, int64_t index);

/// How one array differs between the sides.
struct Difference {
  /// A difference that no tolerance excuses: in an integer, a shape, the printed text, a NaN or an infinity.
  bool isExact = false;
  /// Among the finite floats: the original's largest magnitude, and the largest distance between the sides.
  double largest = 0;
  double distance = 0;
  /// The undefined elements in which the sides disagree, and whether no other element is left.
  int64_t leftOut = 0;
  bool isBlind = false;
};

class Comparison {
public:
  Comparison(llvm::ArrayRef<Output> outputs, const Outcome &before, const Outcome &after,
             const Undefined &undefined)
      : outputs(outputs), before(before.arrays), after(after.arrays), undefined(undefined) {}

  /// One for each array. With `exactFloats`, even the sign of zero counts; which NaN it is never does.
  std::vector<Difference> measure(bool exactFloats) const;
  /// Names the first element of an array that differs by more than `allowed`, with both values.
  std::string describe(size_t array, std::optional<double> allowed) const;
  std::string describeAt(size_t array, int64_t index) const;
  std::string nameOf(size_t array) const;
  bool isUndefined(size_t array, int64_t index) const;

private:
  /// "call 2, to @observe", if that is what the printed text holds before the offset. Else empty.
  std::string callBefore(size_t offset) const;
  std::string describePrinted() const;

  llvm::ArrayRef<Output> outputs;
  llvm::ArrayRef<Array> before;
  llvm::ArrayRef<Array> after;
  const Undefined &undefined;
};

} // namespace loupe::analysis::check
