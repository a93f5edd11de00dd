#include "analysis/check/inputs/InjectedValues.h"

#include <mlir/IR/BuiltinTypes.h>
#include <mlir/IR/TypeUtilities.h>

#include <cmath>

using llvm::APFloat;

namespace loupe::analysis::check {
namespace {

constexpr uint64_t allOnes = ~uint64_t{0};
/// Up to this many loop trips, a run takes about as long as starting it.
constexpr double slightWork = 1e5;

bool isIndex(const Parameter &parameter) { return mlir::getElementTypeOrSelf(parameter.type).isIndex(); }

/// Index arithmetic is taken not to overflow, so an index counts as narrow.
uint64_t signOf(const Parameter &integer) {
  return uint64_t{1} << (isIndex(integer) ? 15 : integer.element.bits - 1);
}

APFloat floatOf(Element element, double value) {
  APFloat result(value);
  bool inexact = false;
  result.convert(semanticsOf(element), APFloat::rmNearestTiesToEven, &inexact);
  return result;
}

uint64_t bitsOf(const APFloat &value) { return value.bitcastToAPInt().getZExtValue(); }

Edge edgeWith(const APFloat &value) {
  return !value.isFinite()                     ? Edge::NotFinite
         : isModerate(value.convertToDouble()) ? Edge::Ties
                                               : Edge::Extreme;
}

/// A `?` size counts as large.
bool hasAtLeast(const Parameter &parameter, int64_t elements) {
  return !mlir::ShapedType::isStaticShape(parameter.shape) || elementCount(parameter.shape) >= elements;
}

/// In a model, a few NaNs soon reach every result, and so hide a layer that drops one.
void addLoneNaNs(const Signature &signature, std::vector<InjectedRun> &runs) {
  const auto *large = llvm::find_if(llvm::ArrayRef(signature.arguments), [](const Parameter &it) {
    return it.element.isFloat() && mlir::ShapedType::isStaticShape(it.shape) && hasAtLeast(it, 256);
  });
  if (const unsigned argument = large - signature.arguments.data(); argument < signature.arguments.size())
    for (const InjectedValue::Place place : {InjectedValue::First, InjectedValue::Last})
      runs.push_back({Edge::NotFinite, {{argument, bitsOf(floatOf(large->element, NAN)), place}}});
}

/// A reduction that starts from the wrong value shows it only if no element outweighs that.
void addNeutralArrays(const Signature &signature, std::vector<InjectedRun> &runs) {
  constexpr std::array<double, 3> floats = {-0.0, -INFINITY, INFINITY};
  constexpr size_t turns = 5;
  for (size_t turn = 0; turn < turns; ++turn) {
    InjectedRun run;
    for (const auto &[argument, parameter] : llvm::enumerate(signature.arguments)) {
      const Element element = parameter.element;
      if (!hasAtLeast(parameter, 3) || (element.isFloat() && turn >= floats.size()))
        continue;
      uint64_t bits = 0;
      if (element.isFloat()) {
        const APFloat value = floatOf(element, floats[turn]);
        run.edge = edgeWith(value);
        bits = bitsOf(value);
      } else {
        bits = std::array<uint64_t, turns>{0, 1, allOnes, -signOf(parameter), signOf(parameter) - 1}[turn];
      }
      run.values.push_back({static_cast<unsigned>(argument), bits});
    }
    if (!run.values.empty())
      runs.push_back(std::move(run));
  }
}

/// The likeliest to matter come first.
std::vector<APFloat> specialFloats(Element element, const Traits &traits) {
  const llvm::fltSemantics &semantics = semanticsOf(element);
  std::vector<APFloat> values;
  const auto add = [&](const APFloat &value) {
    for (const APFloat &each : {value, -value})
      if (llvm::none_of(values, [&](const APFloat &it) { return it.bitwiseIsEqual(each); }))
        values.push_back(each);
  };
  const auto addWithNeighbours = [&](double middle) {
    add(floatOf(element, middle));
    for (const bool down : {true, false}) {
      APFloat neighbour = floatOf(element, middle);
      neighbour.next(down);
      add(neighbour);
    }
  };
  values.push_back(floatOf(element, NAN));
  for (const double value : {0.0, double{INFINITY}})
    add(floatOf(element, value));
  llvm::for_each(llvm::ArrayRef(traits.floats).take_front(3), addWithNeighbours);
  for (const APFloat &value : {APFloat::getLargest(semantics), APFloat::getSmallest(semantics)})
    add(value);
  // Where rounding to a whole number ties, and where all numbers are whole.
  addWithNeighbours(0.5);
  for (const double value :
       {1.0, 1.5, 2.5, std::ldexp(1.0, static_cast<int>(APFloat::semanticsPrecision(semantics)) - 1) + 1,
        0x1p31})
    add(floatOf(element, value));
  return values;
}

/// Where all floats are few, each argument goes through the special values.
void addSweeps(const Signature &signature, const Traits &traits, std::vector<InjectedRun> &runs) {
  constexpr size_t mostRuns = 48;
  llvm::SmallVector<unsigned> swept;
  for (const auto &[argument, parameter] : llvm::enumerate(signature.arguments))
    if (parameter.element.isFloat())
      swept.push_back(argument);
  if (llvm::any_of(swept, [&](unsigned argument) { return hasAtLeast(signature.arguments[argument], 16); }))
    return;
  for (const unsigned argument : swept) {
    const std::vector<APFloat> values = specialFloats(signature.arguments[argument].element, traits);
    for (const APFloat &value : llvm::ArrayRef(values).take_front(mostRuns / swept.size()))
      runs.push_back({edgeWith(value), {{argument, bitsOf(value)}}});
  }
}

/// The first two arguments of one type meet in zeros and infinities of either sign, or in extremes.
void addPairs(const Signature &signature, std::vector<InjectedRun> &runs) {
  for (const auto &[first, parameter] : llvm::enumerate(signature.arguments)) {
    const llvm::ArrayRef<Parameter> rest = llvm::ArrayRef(signature.arguments).drop_front(first + 1);
    const auto *twin = llvm::find_if(rest, [&](const Parameter &it) { return it.type == parameter.type; });
    const Element element = parameter.element;
    if (twin == rest.end() || element.bits == 1 || isIndex(parameter))
      continue;
    const auto second = static_cast<unsigned>(twin - signature.arguments.data());
    const auto meet = [&](Edge edge, llvm::ArrayRef<uint64_t> values) {
      for (const uint64_t left : values)
        for (const uint64_t right : values)
          runs.push_back({edge, {{static_cast<unsigned>(first), left}, {second, right}}});
    };
    if (!element.isFloat())
      return meet(Edge::Ties, {-signOf(parameter), signOf(parameter) - 1, allOnes, 0});
    for (const double size : {0.0, double{INFINITY}})
      meet(edgeWith(floatOf(element, size)),
           {bitsOf(floatOf(element, size)), bitsOf(floatOf(element, -size))});
    return;
  }
}

} // namespace

std::vector<InjectedRun> injectedRuns(const Signature &signature, const Traits &traits, double work) {
  std::vector<InjectedRun> runs;
  if (work <= hugeWork)
    addLoneNaNs(signature, runs);
  if (work <= largeWork)
    addNeutralArrays(signature, runs);
  if (work <= slightWork) {
    addSweeps(signature, traits, runs);
    addPairs(signature, runs);
  }
  return runs;
}

} // namespace loupe::analysis::check
