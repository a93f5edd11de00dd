// The list of a check's runs. Each entry describes its inputs, and `InputSource` draws them.
#pragma once

#include "analysis/check/inputs/Signature.h"
#include "analysis/check/inputs/Traits.h"

namespace loupe::analysis::check {

/// What the numbers of a run are like.
enum class Values {
  // Ordinary runs have floats from 0.125 to 1 in size, and integers within 100.
  Mixed,
  Negative,
  Positive,
  /// Floats are eight times larger, and integers span their type.
  Wide,

  // The rest are edges.
  /// All arguments but one are tiny, so that a small term such as a bias stands out.
  OneLarge,
  /// The sides' constants and their neighbours, where those are of moderate size.
  Constants,
  /// Some are infinite, or NaN.
  Infinities,
  /// Large enough for an `exp` to overflow.
  Large,
  /// A few round values, and zeros of both signs.
  Ties,
  /// Any magnitude that the type has.
  Extreme,
  Tiny,
  NaNs,
};
inline constexpr int edgeCount = static_cast<int>(Values::NaNs) - static_cast<int>(Values::Wide);

/// The classes of input that contracts tell apart. Each later one takes in those before it.
enum class InputClass { Finite, WithNaNs, WithInfinities, Overflowing };

/// One special value in a chosen place, where chance would seldom put it.
struct InjectedValue {
  enum Place : uint8_t { Everywhere, First, Last };

  unsigned argument = 0;
  uint64_t bits = 0;
  Place place = Everywhere;
};

struct PlannedRun {
  InputClass inputClass = InputClass::Finite;
  llvm::SmallVector<InjectedValue, 2> injected;
  Values values = Values::Mixed;
  /// Its place among the ordinary runs, or among the edges. Arguments and sizes take turns by it.
  int turn = 0;
  /// Floats have so few bits that their sums are exact in any order. Nothing then has to be explained as
  /// rounding, which takes several more runs.
  bool hasExactSums = false;
  /// It is made only while a changed block is unreached.
  bool seeksCoverage = false;

  bool isEdge() const { return values > Values::Wide; }
  /// An ordinary run that the original rejects is told of, and is tried again with tamer values.
  bool isOrdinary() const { return !isEdge() && injected.empty(); }
};

} // namespace loupe::analysis::check
