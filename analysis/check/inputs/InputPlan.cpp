#include "analysis/check/inputs/InputPlan.h"

#include "analysis/check/inputs/Edges.h"
#include "analysis/check/inputs/Inputs.h"

#include <mlir/IR/BuiltinTypes.h>

using llvm::APFloat;

namespace loupe::analysis::check {
namespace {

constexpr uint64_t allOnes = ~uint64_t{0};
/// Up to this many loop trips, a run takes about as long as starting it.
constexpr double slightWork = 1e5;
/// From this many on, a function gets fewer runs.
constexpr double largeWork = 2e6;

/// Arithmetic on sizes is taken not to overflow, so a size counts as narrow.
uint64_t signOf(const Parameter &integer) {
  return uint64_t{1} << (integer.isSize ? 15 : integer.element.bits - 1);
}

uint64_t bitsOf(const APFloat &value) { return value.bitcastToAPInt().getZExtValue(); }

InputClass classOf(const APFloat &value) {
  return value.isNaN()                         ? InputClass::WithNaNs
         : value.isInfinity()                  ? InputClass::WithInfinities
         : isModerate(value.convertToDouble()) ? InputClass::Finite
                                               : InputClass::Overflowing;
}

/// A `?` size counts as large.
bool hasAtLeast(const Parameter &parameter, int64_t elements) {
  return !mlir::ShapedType::isStaticShape(parameter.shape) || elementCount(parameter.shape) >= elements;
}

/// In a model, a few NaNs soon reach every result, and so hide a layer that drops one.
void addLoneNaNs(const Signature &signature, std::vector<PlannedRun> &runs) {
  const auto *large = llvm::find_if(llvm::ArrayRef(signature.arguments), [](const Parameter &it) {
    return it.element.isFloat() && mlir::ShapedType::isStaticShape(it.shape) && hasAtLeast(it, 256);
  });
  if (const unsigned argument = large - signature.arguments.data(); argument < signature.arguments.size())
    for (const InjectedValue::Place place : {InjectedValue::First, InjectedValue::Last})
      runs.push_back({InputClass::WithNaNs, {{argument, bitsOf(floatOf(large->element, NAN)), place}}});
}

/// A reduction that starts from the wrong value shows it only if no element outweighs that.
void addNeutralArrays(const Signature &signature, std::vector<PlannedRun> &runs) {
  constexpr std::array<double, 3> floats = {-0.0, -INFINITY, INFINITY};
  constexpr size_t turns = 5;
  for (size_t turn = 0; turn < turns; ++turn) {
    PlannedRun run;
    for (const auto &[argument, parameter] : llvm::enumerate(signature.arguments)) {
      const Element element = parameter.element;
      if (!hasAtLeast(parameter, 3) || (element.isFloat() && turn >= floats.size()))
        continue;
      uint64_t bits = 0;
      if (element.isFloat()) {
        const APFloat value = floatOf(element, floats[turn]);
        run.inputClass = classOf(value);
        bits = bitsOf(value);
      } else {
        bits = std::array<uint64_t, turns>{0, 1, allOnes, -signOf(parameter), signOf(parameter) - 1}[turn];
      }
      run.injected.push_back({static_cast<unsigned>(argument), bits});
    }
    if (!run.injected.empty())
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
void addSweeps(const Signature &signature, const Traits &traits, std::vector<PlannedRun> &runs) {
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
      runs.push_back({classOf(value), {{argument, bitsOf(value)}}});
  }
}

/// The first two arguments of one type meet in zeros and infinities of either sign, or in extremes.
void addPairs(const Signature &signature, std::vector<PlannedRun> &runs) {
  for (const auto &[first, parameter] : llvm::enumerate(signature.arguments)) {
    const llvm::ArrayRef<Parameter> rest = llvm::ArrayRef(signature.arguments).drop_front(first + 1);
    const auto *twin = llvm::find_if(rest, [&](const Parameter &it) { return it.type == parameter.type; });
    const Element element = parameter.element;
    if (twin == rest.end() || element.bits == 1 || parameter.isSize)
      continue;
    const auto second = static_cast<unsigned>(twin - signature.arguments.data());
    const auto meet = [&](InputClass inputClass, llvm::ArrayRef<uint64_t> values) {
      for (const uint64_t left : values)
        for (const uint64_t right : values)
          runs.push_back({inputClass, {{static_cast<unsigned>(first), left}, {second, right}}});
    };
    if (!element.isFloat())
      return meet(InputClass::Finite, {-signOf(parameter), signOf(parameter) - 1, allOnes, 0});
    for (const double size : {0.0, double{INFINITY}})
      meet(classOf(floatOf(element, size)),
           {bitsOf(floatOf(element, size)), bitsOf(floatOf(element, -size))});
    return;
  }
}

bool takesFloats(const Signature &signature, std::optional<Element::Format> format = std::nullopt) {
  return llvm::any_of(signature.arguments, [&](const Parameter &it) {
    return it.element.isFloat() && it.element.format == format.value_or(it.element.format);
  });
}

void addEdges(const Signature &signature, int first, int count, bool seeksCoverage,
              std::vector<PlannedRun> &runs) {
  for (int turn = first; turn < first + count; ++turn) {
    const auto values = static_cast<Values>(static_cast<int>(Values::OneLarge) + turn % edgeCount);
    InputClass inputClass = values == Values::NaNs         ? InputClass::WithNaNs
                            : values == Values::Infinities ? InputClass::WithInfinities
                                                           : InputClass::Finite;
    if (values == Values::Extreme || (values == Values::Large && takesFloats(signature, Element::F16)))
      inputClass = InputClass::Overflowing;
    runs.push_back(
        {takesFloats(signature) ? inputClass : InputClass::Finite, {}, values, turn, false, seeksCoverage});
  }
}

} // namespace

std::vector<PlannedRun> InputSource::plan() const {
  const bool hasUnknownSizes = !sizeSolver.unknowns().empty();
  const bool drawsNothing =
      llvm::all_of(llvm::seq<unsigned>(signature.arguments.size()),
                   [&](unsigned index) { return pinned.contains(index) && pinned.at(index).data; });
  constexpr int mostEdges = 64, coverageRuns = 48;
  const bool isLarge = traits.work > largeWork;
  int ordinary = isLarge           ? 3
                 : hasUnknownSizes ? 12
                                   : 5,
      edges = !isLarge && hasUnknownSizes ? 2 * edgeCount : edgeCount;
  // An array has room for many values in one run, and a scalar has not.
  for (const Parameter &argument : signature.arguments)
    if (!isLarge && !hasAtLeast(argument, 16)) {
      ordinary = argument.type.isIntOrIndex() ? 12 : ordinary;
      edges = std::clamp(argument.element.isFloat() ? 4 * edgeCount : EdgeValues::runsForIntegers(traits),
                         edges, mostEdges);
    }

  std::vector<PlannedRun> runs;
  runs.reserve(ordinary + edges);
  using enum Values;
  // The shift keeps these from always meeting the same sizes.
  constexpr std::array turns = {Mixed, Positive, Wide, Negative, Mixed, Wide};
  // Even a function without arguments runs once for each kind of junk.
  for (int turn = 0; turn < (drawsNothing ? 3 : ordinary); ++turn)
    runs.push_back({.values = turns[(turn + turn / turns.size()) % turns.size()], .turn = turn});
  if (drawsNothing)
    return runs;
  addEdges(signature, 0, edges, /*seeksCoverage=*/false, runs);
  // The second turn of infinities is dense, so that two of them meet in one window.
  if (!isLarge && edges == edgeCount && takesFloats(signature))
    addEdges(signature, edgeCount + static_cast<int>(Infinities) - static_cast<int>(OneLarge), 1,
             /*seeksCoverage=*/false, runs);
  addLoneNaNs(signature, runs);
  if (traits.work <= 10 * largeWork)
    addNeutralArrays(signature, runs);
  if (traits.work <= slightWork) {
    addSweeps(signature, traits, runs);
    addPairs(signature, runs);
  }
  addEdges(signature, edges, isLarge ? edgeCount : coverageRuns, /*seeksCoverage=*/true, runs);
  // Positive terms don't cancel, so they can keep all their bits and show a loss of precision.
  for (PlannedRun &run : runs)
    run.hasExactSums = isLarge && run.values != Positive;
  return runs;
}

} // namespace loupe::analysis::check
