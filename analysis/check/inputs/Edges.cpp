#include "analysis/check/inputs/Edges.h"

#include <llvm/ADT/STLExtras.h>

namespace loupe::analysis::check {
namespace {

constexpr size_t mostConstants = 12;
/// Arithmetic on sizes is taken not to overflow, so they pass 32 bits and no more.
constexpr int64_t widestSize = int64_t{1} << 33;
constexpr int64_t longestSize = 1 << 17;

/// The likeliest to matter come first.
std::vector<int64_t> integerEdges(const Traits &traits, unsigned bits, bool isSize) {
  std::vector<int64_t> values;
  const auto add = [&](uint64_t wrapped) {
    const auto value = static_cast<int64_t>(wrapped);
    if ((isSize ? value >= -widestSize && value <= widestSize
                : llvm::isIntN(bits, value) || llvm::isUIntN(bits, value)) &&
        !llvm::is_contained(values, value))
      values.push_back(value);
  };
  const llvm::ArrayRef<int64_t> constants = llvm::ArrayRef(traits.integers).take_front(mostConstants);
  const auto addConstants = [&](llvm::ArrayRef<int64_t> some) {
    for (const uint64_t constant : some)
      for (const uint64_t near : {constant, constant + 1, constant - 1, -constant})
        add(near);
  };
  addConstants(constants.take_front(2));
  for (const unsigned width : {bits, 32U, 16U, 8U}) {
    const uint64_t sign = uint64_t{1} << (width - 1);
    for (const uint64_t near : {sign - 1, -sign, sign, 2 * sign + 3})
      add(near);
  }
  addConstants(constants);
  addConstants({0, 2});
  return values;
}

} // namespace

const llvm::fltSemantics &semanticsOf(Element element) {
  return element.format == Element::F16    ? llvm::APFloat::IEEEhalf()
         : element.format == Element::BF16 ? llvm::APFloat::BFloat()
         : element.format == Element::F32  ? llvm::APFloat::IEEEsingle()
                                           : llvm::APFloat::IEEEdouble();
}

llvm::APFloat floatOf(Element element, double value) {
  llvm::APFloat result(value);
  bool inexact = false;
  result.convert(semanticsOf(element), llvm::APFloat::rmNearestTiesToEven, &inexact);
  return result;
}

bool isModerate(double value) { return value == 0 || std::abs(std::ilogb(value)) <= 13; }

int EdgeValues::runsForIntegers(const Traits &traits) {
  return static_cast<int>(integerEdges(traits, 64, false).size());
}

void EdgeValues::appendNearConstant(Array &values, bool moderate) {
  // Those that a side has alone come first, and are likelier.
  const int64_t last = std::ssize(traits.floats) - 1;
  const double constant =
      last < 0 ? 0 : traits.floats[std::min(random.between(0, last), random.between(0, last))];
  if (moderate && !isModerate(constant))
    return values.appendFloat(random.eitherSign(random.size()));
  llvm::APFloat value =
      floatOf(values.element, constant * random.oneOf({1.0, 1.0, 1.0, 1.0, -1.0, 0.5, 1.5}));
  if (random.oneIn(2) && !(moderate && value.isZero()))
    value.next(/*nextDown=*/random.oneIn(2));
  values.appendBits(value.bitcastToAPInt().getZExtValue());
}

double EdgeValues::extreme(Element element) {
  const llvm::fltSemantics &semantics = semanticsOf(element);
  const int highest = llvm::APFloat::semanticsMaxExponent(semantics);
  const int precision = static_cast<int>(llvm::APFloat::semanticsPrecision(semantics));
  const double largest = std::ldexp(2 - std::ldexp(1.0, 1 - precision), highest);
  const auto anywhere = [&](int from, int to) {
    return std::ldexp(random.size(), static_cast<int>(random.between(from, to)));
  };
  return random.eitherSign(
      random.oneOf({largest, std::ldexp(1.0, 1 - highest), std::ldexp(1.0, 2 - highest - precision),
                    anywhere(-highest, highest), anywhere(-precision - 4, -4),
                    anywhere(precision - 2, std::min(highest, 66)), anywhere(4, 12)}));
}

void EdgeValues::fillFloats(unsigned argument, int64_t count, Array &values) {
  const int cycle = number / edgeCount;
  // In a long sum, one special value would drown all the others.
  const int64_t rarity = count < 16 || edge == Values::Constants ? 2
                         : cycle % 2                             ? 12
                                                                 : std::max<int64_t>(12, count / 16);
  const bool isLarge = (argument + cycle + 1) % argumentCount == 0;
  const double tiny = values.element.format == Element::F16 ? 0x1p-6 : 0x1p-9;
  const auto appendOne = [&](Array &to, int64_t odds) {
    const double ordinary = random.eitherSign(random.size());
    const bool isSpecial = odds > 0 && random.oneIn(odds);
    if (edge == Values::Constants && (isSpecial || count == 1))
      appendNearConstant(to, /*moderate=*/true);
    else if (edge == Values::Extreme && isSpecial && random.oneIn(4))
      appendNearConstant(to, /*moderate=*/false);
    else if (edge == Values::Extreme && (isSpecial || count < 256))
      to.appendFloat(extreme(values.element));
    else if (edge == Values::Infinities && isSpecial)
      to.appendFloat(random.oneOf<double>({NAN, INFINITY, -INFINITY}));
    else if (edge == Values::NaNs && isSpecial)
      to.appendFloat(NAN);
    else if (edge == Values::Ties || (edge == Values::Infinities && count < 16))
      to.appendFloat(
          random.eitherSign(random.oneOf({0.0, 0.0, 0.0, 1.0, 1.0, 0.5, 1.5, 2.0, 2.5, 3.0, 4.0})));
    else if (edge == Values::Large)
      to.appendFloat(ordinary * (values.element.format == Element::F16                ? 32
                                 : values.element.format == Element::F64 && cycle % 2 ? 2048
                                                                                      : 256));
    else
      to.appendFloat(ordinary * (edge == Values::Tiny || (edge == Values::OneLarge && !isLarge) ? tiny : 1));
  };
  // A sample would miss values this rare, so they are put in afterwards.
  const bool isSparse = random.picksFromSample(count) && rarity > 12;
  random.fill(values, count, [&] { appendOne(values, isSparse ? 0 : rarity); });
  for (int64_t index = 0; isSparse && index < count / rarity; ++index) {
    Array special{values.element};
    appendOne(special, 1);
    values.setBits(random.between(0, count - 1), special.bitsAt(0));
  }
}

void EdgeValues::fillIntegers(unsigned argument, int64_t count, bool isSize, Array &values) {
  const std::vector<int64_t> edges = integerEdges(traits, values.element.bits, isSize);
  for (int64_t index = 0; index < count; ++index) {
    int64_t value = random.oneOf(edges);
    if (leads(argument))
      value = edges[(number / argumentCount + index) % edges.size()];
    else if (lastInteger && random.oneIn(4))
      value = static_cast<int64_t>(static_cast<uint64_t>(*lastInteger) + random.oneOf({0, 0, 1, -1}));
    else if (random.oneIn(3))
      value = random.between(-3, 12);
    // The product of two wide sizes would overflow.
    if (isSize && !leads(argument))
      value %= 1 << 10;
    values.appendBits(*(lastInteger = value));
  }
}

std::optional<int64_t> EdgeValues::size(size_t unknowns) const {
  std::vector<int64_t> sizes;
  for (const int64_t constant : traits.integers)
    if (constant >= 8 && constant <= longestSize / 2)
      sizes.insert(sizes.end(), {constant + 1, constant, 2 * constant + 3, constant - 1});
  sizes.push_back(1031);
  const size_t turn = number / unknowns;
  return turn < sizes.size() ? std::optional(sizes[turn]) : std::nullopt;
}

} // namespace loupe::analysis::check
