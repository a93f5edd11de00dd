// The values at which code tends to go wrong. The runs that use them follow the ordinary ones.
#pragma once

#include "analysis/check/inputs/InputPlan.h"
#include "analysis/check/inputs/Random.h"

#include <llvm/ADT/APFloat.h>

namespace loupe::analysis::check {

const llvm::fltSemantics &semanticsOf(Element element);
llvm::APFloat floatOf(Element element, double value);
/// Whether sums and products of such values stay far from overflow and underflow.
bool isModerate(double value);

class EdgeValues {
public:
  EdgeValues(const Traits &traits, Random &random, const PlannedRun &run, size_t argumentCount)
      : traits(traits), random(random), edge(run.values), number(run.turn), argumentCount(argumentCount) {}

  /// How many runs it takes to give an integer argument each value once.
  static int runsForIntegers(const Traits &traits);

  void fillFloats(unsigned argument, int64_t count, Array &values);
  void fillIntegers(unsigned argument, int64_t count, bool isSize, Array &values);
  /// For the long dimension. Nothing where the constants give none for this run.
  std::optional<int64_t> size(size_t unknowns) const;

private:
  void appendNearConstant(Array &values, bool moderate);
  double extreme(Element element);
  /// Whether the argument has its turn to go through the values in order.
  bool leads(unsigned argument) const { return (argument + number + 1) % argumentCount == 0; }

  const Traits &traits;
  Random &random;
  Values edge;
  int number;
  size_t argumentCount;
  /// For ties between arguments.
  std::optional<int64_t> lastInteger;
};

} // namespace loupe::analysis::check
