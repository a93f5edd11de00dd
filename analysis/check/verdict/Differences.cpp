#include "analysis/check/verdict/Differences.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <cmath>

namespace loupe::analysis::check {
namespace {

/// Line `wanted` of the printed output, from 0, quoted and cut short. Its numbers are left out, as they may
/// be the user's data.
std::string printedLine(llvm::ArrayRef<Array> printed, int64_t wanted) {
  constexpr size_t longest = 200;
  std::string line;
  bool exists = false;
  for (const char character : printed[0].bytes) {
    exists |= wanted == 0;
    if (character == '\n')
      --wanted;
    else if (wanted == 0 && line.size() < longest)
      line += character == printedInteger || character == printedFloat
                  ? "…"
                  : std::string(1, llvm::isPrint(character) ? character : '?');
  }
  return exists ? "\"" + line + (line.size() < longest ? "\"" : "…\"") : "missing";
}

} // namespace

bool identicalAt(const Array &left, const Array &right, int64_t index) {
  return left.bitsAt(index) == right.bitsAt(index) ||
         (left.element.isFloat() && std::isnan(left.floatAt(index)) && std::isnan(right.floatAt(index)));
}

double distanceAt(const Array &left, const Array &right, int64_t index) {
  const double distance = left.element.isFloat() ? std::abs(left.floatAt(index) - right.floatAt(index)) : NAN;
  return std::isnan(distance) ? INFINITY : distance;
}

bool markUndefined(const Outcome &first, const Outcome &second, Undefined &undefined) {
  undefined.resize(first.arrays.size());
  for (auto [left, right, marks] : llvm::zip(first.arrays, second.arrays, undefined)) {
    if (left.shape != right.shape)
      return false;
    if (left.bytes == right.bytes)
      continue;
    for (int64_t index = 0, size = left.size(); index < size; ++index)
      if (!identicalAt(left, right, index)) {
        marks.resize(size);
        marks.set(index);
      }
  }
  return true;
}

bool Comparison::isUndefined(size_t array, int64_t index) const {
  return array < undefined.size() && !undefined[array].empty() && undefined[array].test(index);
}

std::vector<Difference> Comparison::measure(bool exactFloats) const {
  std::vector<Difference> differences(before.size());
  for (auto [array, left, right, difference] : llvm::enumerate(before, after, differences)) {
    difference.isExact = left.shape != right.shape;
    if (difference.isExact || (left.bytes == right.bytes && (exactFloats || !left.element.isFloat())))
      continue;
    for (int64_t index = 0, size = left.size(); index < size; ++index) {
      const bool identical = identicalAt(left, right, index);
      if (isUndefined(array, index)) {
        difference.leftOut += !identical;
        continue;
      }
      if (const double value = left.element.isFloat() ? left.floatAt(index) : 0; std::isfinite(value))
        difference.largest = std::max(difference.largest, std::abs(value));
      if (identical)
        continue;
      const double distance = distanceAt(left, right, index);
      difference.isExact |= exactFloats || std::isinf(distance);
      if (!std::isinf(distance))
        difference.distance = std::max(difference.distance, distance);
    }
    difference.isBlind = difference.leftOut > 0 && undefined[array].all();
  }
  return differences;
}

std::string Comparison::nameOf(size_t array) const {
  if (array + printedElements.size() >= before.size())
    return "the printed output";
  return outputs[array % outputs.size()].name + (array < outputs.size() ? "" : " in a second call");
}

std::string Comparison::callBefore(size_t offset) const {
  const llvm::StringRef printed =
      llvm::StringRef(before.take_back(printedElements.size()).front().bytes).take_front(offset);
  const size_t calls = printed.count(recordedCall);
  return calls == 0 ? ""
                    : llvm::formatv("call {0}, to @{1}", calls,
                                    printed.rsplit(recordedCall).second.split('\n').first)
                          .str();
}

std::string Comparison::describePrinted() const {
  const llvm::ArrayRef<Array> left = before.take_back(printedElements.size());
  const llvm::ArrayRef<Array> right = after.take_back(printedElements.size());
  const auto firstChange = std::ranges::mismatch(left[0].bytes, right[0].bytes).in1;
  const int64_t line = std::count(left[0].bytes.begin(), firstChange, '\n');
  const std::string was = printedLine(left, line), is = printedLine(right, line);
  const bool isCall = llvm::StringRef(was + is).contains(recordedCall);
  return llvm::formatv("{0} was {1} and is now {2}",
                       isCall ? "the next call" : "printed line " + std::to_string(line + 1), was, is);
}

std::string Comparison::describe(size_t array, std::optional<double> allowed) const {
  const size_t text = before.size() - printedElements.size();
  const Array &left = before[array];
  const Array &right = after[array];
  if (array == text || (array > text && left.shape != right.shape))
    return describePrinted();
  if (left.shape != right.shape)
    return llvm::formatv("the shape of {0} was {1} and is now {2}", nameOf(array), shapeText(left.shape),
                         shapeText(right.shape));

  int64_t index = 0;
  while (index + 1 < left.size() && (isUndefined(array, index) || identicalAt(left, right, index) ||
                                     (allowed && distanceAt(left, right, index) <= *allowed)))
    ++index;
  return describeAt(array, index);
}

std::string Comparison::describeAt(size_t array, int64_t index) const {
  const size_t text = before.size() - printedElements.size();
  const Array &left = before[array];
  const Array &right = after[array];
  std::string place = nameOf(array) + (left.shape.empty() ? "" : " at " + left.placeOf(index));
  if (array > text) {
    const llvm::StringRef printed = before[text].bytes;
    size_t offset = -1;
    for (int64_t skipped = 0; skipped <= index; ++skipped)
      offset = printed.find(left.element.isFloat() ? printedFloat : printedInteger, offset + 1);
    const std::string call = callBefore(offset);
    place = call.empty()
                ? "a number on printed line " + std::to_string(printed.take_front(offset).count('\n') + 1)
                : "an argument of " + call + ",";
  }
  return place + " was " + left.textAt(index) + " and is now " + right.textAt(index);
}

} // namespace loupe::analysis::check
