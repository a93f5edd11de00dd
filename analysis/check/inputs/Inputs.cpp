#include "analysis/check/inputs/Inputs.h"

#include "analysis/check/inputs/Edges.h"
#include "support/Limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace loupe::analysis::check {
namespace {

/// In bytes. A size from a constant may tie several dimensions to it.
constexpr int64_t largestEdgeInput = 4 << 20;

std::optional<Sizes> pinnedShape(const PinnedArguments &pinned, unsigned index, const Parameter &parameter) {
  const auto found = pinned.find(index);
  if (found == pinned.end() || !found->second.shape ||
      failed(verifyCompatibleShape(*found->second.shape, parameter.shape)))
    return std::nullopt;
  return Sizes(found->second.shape->begin(), found->second.shape->end());
}

/// Floats of any width fit a float argument. Integers fit one that can hold each of them.
llvm::Error takeArray(unsigned index, const Parameter &parameter, const ArgumentPin &pin, Array &values) {
  const NumpyData &data = *pin.data;
  const int parts = data.kind == 'c' ? 2 : 1, bits = 8 * data.width / parts;
  const bool isFloat = data.kind == 'f' || data.kind == 'c';
  const auto refuse = [&](const std::string &held) {
    return llvm::createStringError(llvm::formatv("{0} holds {1}, and argument {2} is {3}",
                                                 StringRef(pin.text).drop_front(), held, index,
                                                 parameter.type));
  };
  if (!llvm::equal(*pin.shape, values.shape) || isFloat != parameter.element.isFloat() ||
      parts != parameter.element.parts)
    return refuse(shapeText(*pin.shape) + (parts == 2 ? " complex numbers"
                                           : isFloat  ? " floats"
                                                      : " integers"));
  const Element::Format format = !isFloat     ? Element::Integer
                                 : bits == 16 ? Element::F16
                                 : bits == 32 ? Element::F32
                                              : Element::F64;
  const Array given = {{format, static_cast<unsigned>(bits)}, {}, data.bytes};
  values.bytes.clear();
  for (int64_t element = 0; element < given.size(); ++element) {
    const uint64_t integer =
        data.kind == 'i' ? llvm::SignExtend64(given.bitsAt(element), bits) : given.bitsAt(element);
    if (isFloat)
      values.appendFloat(given.floatAt(element));
    else if (llvm::isUIntN(values.element.bits, integer) ||
             llvm::isIntN(values.element.bits, static_cast<int64_t>(integer)))
      values.appendBits(integer);
    else
      return refuse("an integer of more than " + std::to_string(values.element.bits) + " bits");
  }
  return llvm::Error::success();
}

/// One attempt at the inputs of one run.
class Draw : Random {
public:
  Draw(const InputSource &source, const PlannedRun &planned, int number, int attempt)
      : Random(number * InputSource::attempts + attempt), source(source), planned(planned), run(number),
        attempt(attempt) {
    if (planned.isEdge())
      edges.emplace(source.traits, *static_cast<Random *>(this), planned, source.signature.arguments.size());
    // The second attempt is only for trying the safe values.
    if (attempt == 1 && source.guards.safeValues.empty() && !edges)
      this->attempt = 2;
  }

  llvm::Expected<std::vector<Input>> inputs() {
    constexpr int emptyRun = 5;
    const Sizes sizes = drawSizes(/*oneEmpty=*/run == emptyRun && attempt == 0);
    std::vector<Input> inputs;
    inputs.reserve(source.signature.arguments.size());
    for (const Parameter &parameter : source.signature.arguments)
      inputs.push_back({{parameter.element, parameter.shape}});
    for (auto [unknown, size] : llvm::zip(source.sizeSolver.unknowns(), sizes))
      if (unknown.dimension)
        inputs[unknown.argument].values.shape[*unknown.dimension] = size;
      else
        inputs[unknown.argument].values.appendBits(size);

    int64_t bytes = 0;
    for (auto [index, parameter, input] : llvm::enumerate(source.signature.arguments, inputs)) {
      bytes += elementCount(input.values.shape) * parameter.element.stride();
      if (bytes >
          (edges && !sizes.empty() && source.pinned.empty() ? largestEdgeInput : limits::checkedBytes))
        return argumentsTooLarge();
      layOut(parameter, input);
      if (const auto pin = source.pinned.find(index); pin != source.pinned.end() && pin->second.data) {
        if (llvm::Error error = takeArray(index, parameter, pin->second, input.values))
          return error;
      } else if (input.values.bytes.empty() && !takePinned(index, parameter, input.values)) {
        fill(index, parameter, input.values);
        inject(index, input.values);
      }
    }
    return inputs;
  }

private:
  Sizes drawSizes(bool oneEmpty) {
    const ArrayRef<SizeSolver::Unknown> unknowns = source.sizeSolver.unknowns();
    if (unknowns.empty())
      return {};
    Sizes sizes(unknowns.size());
    SmallVector<bool> fixed(unknowns.size());
    // Equal sizes suit most code whose rules can't be read.
    const int64_t common = attempt == 2 ? between(4, 12) : between(2, 5) * 4;
    for (int64_t &size : sizes)
      size = attempt >= 2 ? common : run == 2 ? 1 : between(1, 5);
    // One long dimension gives vector loops their whole pieces and a tail; each has its turn, last first.
    if (attempt < 2 && run != 2)
      sizes[sizes.size() - 1 - (run < 2 ? run : run - 1) % sizes.size()] =
          run % 4 == 1 ? oneOf({16, 32, 64}) : between(17, unknowns.size() > 4 ? 75 : 150);
    if (const std::optional<int64_t> size =
            edges && attempt == 0 ? edges->size(sizes.size()) : std::nullopt) {
      for (int64_t &other : sizes)
        other = between(1, 3);
      const size_t longest = sizes.size() - 1 - planned.turn % sizes.size();
      sizes[longest] = *size;
      fixed[longest] = true;
    }
    if (oneEmpty) {
      const size_t empty = bits() % sizes.size();
      sizes[empty] = 0;
      fixed[empty] = true;
    }
    for (auto [index, unknown] : llvm::enumerate(unknowns)) {
      const Parameter &parameter = source.signature.arguments[unknown.argument];
      Array scalar;
      if (!unknown.dimension && takePinned(unknown.argument, parameter, scalar))
        sizes[index] = static_cast<int64_t>(scalar.bitsAt(0));
      else if (auto shape = pinnedShape(source.pinned, unknown.argument, parameter))
        sizes[index] = (*shape)[*unknown.dimension];
      else
        continue;
      fixed[index] = true;
    }
    // The other sizes grow until the ops are valid, and shrink only where they must.
    SizeSolver solver = source.sizeSolver;
    for (const bool isFixed : {true, false})
      for (auto [index, unknown] : llvm::enumerate(unknowns))
        if (fixed[index] == isFixed)
          isFixed ? solver.prefer(solver.sizeOf(unknown), sizes[index])
                  : solver.preferAtLeast(solver.sizeOf(unknown), sizes[index]);
    Sizes solved = solver.solve();
    for (auto [index, unknown] : llvm::enumerate(unknowns))
      if (fixed[index] && source.pinned.contains(unknown.argument))
        solved[index] = sizes[index];
    return solved;
  }

  /// A `?` stride steps over all that the static and the inner strides span, and often a little more.
  void layOut(const Parameter &parameter, Input &input) {
    const Sizes &shape = input.values.shape;
    const bool rowMajor = parameter.strides.empty();
    input.strides = rowMajor ? Sizes(shape.size(), ShapedType::kDynamic) : parameter.strides;
    input.offset = ShapedType::isDynamic(parameter.offset) ? between(0, 9) : parameter.offset;
    int64_t span = 1;
    for (auto [size, stride] : llvm::zip(shape, input.strides))
      if (!ShapedType::isDynamic(stride))
        span += std::max<int64_t>(size - 1, 0) * std::abs(stride);
    for (auto [size, stride] : llvm::zip_equal(llvm::reverse(shape), llvm::reverse(input.strides)))
      if (ShapedType::isDynamic(stride)) {
        stride = span + (rowMajor || attempt >= 2 ? 0 : between(0, 2));
        span = size * stride;
      }
  }

  bool takePinned(unsigned index, const Parameter &parameter, Array &values) const {
    const auto found = source.pinned.find(index);
    if (found == source.pinned.end() || isa<ShapedType>(parameter.type) || parameter.element.parts > 1)
      return false;
    const ArgumentPin &pin = found->second;
    if (parameter.element.isFloat() && pin.real)
      values.appendFloat(*pin.real);
    else if (!parameter.element.isFloat() && pin.integerOfWidth(parameter.element.bits))
      values.appendBits(*pin.integer);
    return !values.bytes.empty();
  }

  void fill(unsigned index, const Parameter &parameter, Array &values) {
    const int64_t count = elementCount(values.shape) * parameter.element.parts;
    sizeSteps =
        planned.hasExactSums && parameter.element.isFloat() ? stepsForExactSums(parameter.element) : 0;
    values.bytes.reserve(count * parameter.element.bytes());
    if (edges && parameter.element.isFloat())
      return edges->fillFloats(index, count, values);
    if (parameter.element.isFloat())
      return Random::fill(values, count, [&] { values.appendFloat(drawFloat(parameter.element)); });
    std::optional<Interval> range;
    if (const auto safe = source.guards.safeValues.find(index);
        attempt > 0 && safe != source.guards.safeValues.end())
      range = safe->second;
    else if (attempt >= 2 && parameter.element.bits > 1)
      range = attempt == 2 ? Interval{1, 4} : Interval{count == 1, 1};
    const bool isSize = parameter.isSize;
    if (edges && !range)
      return edges->fillIntegers(index, count, isSize, values);
    for (int64_t element = 0; element < count; ++element)
      values.appendBits(range        ? between(range->low, std::max(range->low, range->high))
                        : count == 1 ? drawLoneInteger(parameter.element, isSize)
                                     : drawInteger(parameter.element, isSize));
  }

  void inject(unsigned index, Array &values) const {
    for (const auto &[argument, bits, place] : planned.injected)
      if (argument == index && place == InjectedValue::Everywhere)
        llvm::for_each(llvm::seq(values.size()), [&](int64_t element) { values.setBits(element, bits); });
      else if (argument == index && values.size() > 0)
        values.setBits(place == InjectedValue::First ? 0 : values.size() - 1, bits);
  }

  /// A product has the bits of two factors, and a sum of mixed signs grows with the root of its length.
  double stepsForExactSums(Element element) const {
    const double spare = llvm::APFloat::semanticsPrecision(semanticsOf(element)) - 3 -
                         std::log2(source.traits.longestSum[element.format]) / 2;
    return std::exp2(std::clamp(std::floor(spare / 2), 1.0, 4.0));
  }

  double drawFloat(Element element) {
    // Another order of a sum may overflow 16 bits where the original's does not.
    const double size = Random::size() * (planned.values == Values::Wide && element.bits > 16 ? 8 : 1);
    return planned.values == Values::Negative || (planned.values != Values::Positive && oneIn(2)) ? -size
                                                                                                  : size;
  }

  int64_t drawWideInteger(Element element, bool isSize) {
    if (isSize)
      return between(-(1 << 20), 1 << 20);
    if (source.traits.assumesNoOverflow)
      return between(-100, 100);
    if (oneIn(8))
      return oneOf<int64_t>({llvm::minIntN(element.bits), llvm::maxIntN(element.bits), 0, -1});
    return static_cast<int64_t>(bits());
  }

  int64_t drawInteger(Element element, bool isSize) {
    if (planned.values == Values::Wide)
      return drawWideInteger(element, isSize);
    if (planned.turn % 4 == 0 && planned.turn > 0)
      return between(-9, 9);
    return between(planned.values == Values::Positive ? 1 : -100,
                   planned.values == Values::Negative ? -1 : 100);
  }

  /// It may be a trip count: many, none, one and a negative one come first.
  int64_t drawLoneInteger(Element element, bool isSize) {
    if (run < 4)
      return run == 0 ? between(5, 13) : run == 1 ? 0 : run == 2 ? 1 : between(-20, -1);
    if (!source.traits.integers.empty() && oneIn(3))
      if (const int64_t constant = oneOf(source.traits.integers); llvm::isInt<12>(constant))
        return constant + oneOf({-1, 0, 0, 1});
    if (planned.values == Values::Wide && !source.traits.hasLoopsOrAllocations)
      return drawWideInteger(element, isSize);
    const Interval range = oneOf<Interval>({{-2, 3}, {0, 12}, {-40, 40}, {-100, -1}, {1, 100}});
    return between(range.low, range.high);
  }

  const InputSource &source;
  const PlannedRun &planned;
  int run;
  int attempt;
  std::optional<EdgeValues> edges;
};

} // namespace

llvm::Error argumentsTooLarge() {
  return llvm::createStringError(
      llvm::formatv("its arguments are larger than the limit of {0} MiB", limits::checkedBytes >> 20));
}

llvm::Expected<std::vector<Input>> InputSource::draw(const PlannedRun &run, int number, int attempt) const {
  return Draw(*this, run, number, attempt).inputs();
}

std::string InputSource::describe(ArrayRef<Input> inputs) const {
  constexpr int64_t shownElements = 16;
  std::vector<std::string> parts;
  for (auto [index, parameter, input] : llvm::enumerate(signature.arguments, inputs)) {
    const Array &values = input.values;
    std::vector<std::string> shown;
    for (int64_t element = 0; element < std::min(values.size(), shownElements); ++element)
      shown.push_back(values.textAt(element));
    if (values.size() > shownElements)
      shown.emplace_back("…");
    std::string text = llvm::join(shown, ", ");
    // The user's own array is data, which stays out of reports.
    if (const auto pin = pinned.find(index); pin != pinned.end() && pin->second.data)
      text = pin->second.text;
    else if (!values.shape.empty())
      text =
          llvm::formatv("{0}x{1} [{2}]", shapeText(values.shape), getElementTypeOrSelf(parameter.type), text);
    parts.push_back(llvm::formatv("%arg{0} = {1}", index, text));
  }
  return parts.empty() ? "no arguments" : llvm::join(parts, ", ");
}

} // namespace loupe::analysis::check
