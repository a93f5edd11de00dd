#include "analysis/check/verdict/Mismatches.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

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

std::string describeText(llvm::ArrayRef<Array> before, llvm::ArrayRef<Array> after) {
  const auto firstChange = std::ranges::mismatch(before[0].bytes, after[0].bytes).in1;
  const int64_t line = std::count(before[0].bytes.begin(), firstChange, '\n');
  const std::string was = printedLine(before, line), is = printedLine(after, line);
  const bool isCall = llvm::StringRef(was + is).contains(recordedCall);
  return llvm::formatv("{0} was {1} and is now {2}",
                       isCall ? "the next call" : "printed line " + std::to_string(line + 1), was, is);
}

/// Names a printed number by its line, or by the call that it is an argument of.
std::string placeOfPrinted(llvm::StringRef text, const Array &numbers, int64_t index) {
  size_t offset = -1;
  for (int64_t skipped = 0; skipped <= index; ++skipped)
    offset = text.find(numbers.element.isFloat() ? printedFloat : printedInteger, offset + 1);
  text = text.take_front(offset);
  if (const size_t calls = text.count(recordedCall))
    return llvm::formatv("an argument of call {0}, to @{1},", calls,
                         text.rsplit(recordedCall).second.split('\n').first);
  return "a number on printed line " + std::to_string(text.count('\n') + 1);
}

} // namespace

bool identicalAt(const Array &left, const Array &right, int64_t index) {
  return left.bitsAt(index) == right.bitsAt(index) ||
         (left.element.isFloat() && std::isnan(left.floatAt(index)) && std::isnan(right.floatAt(index)));
}

double distanceAt(const Array &left, const Array &right, int64_t index) {
  if (identicalAt(left, right, index))
    return 0;
  const auto valueOf = [&](const Array &array) {
    return array.element.isFloat()
               ? array.floatAt(index)
               : static_cast<double>(llvm::SignExtend64(array.bitsAt(index), array.element.bits));
  };
  const double distance = std::abs(valueOf(left) - valueOf(right));
  return std::isnan(distance) ? INFINITY : std::max(distance, left.element.isFloat() ? 0.0 : 1.0);
}

void forEachMismatch(const Outcome &before, const Outcome &after,
                     llvm::function_ref<void(const Mismatch &)> visit) {
  for (const auto &[array, left, right] : llvm::enumerate(before.arrays, after.arrays)) {
    const bool isText = array + printedElements.size() == before.arrays.size();
    if (left.shape != right.shape || (isText && left.bytes != right.bytes))
      visit({array, -1});
    else if (left.bytes != right.bytes)
      for (int64_t index = 0, size = left.size(); index < size; ++index)
        if (!identicalAt(left, right, index))
          visit({array, index, distanceAt(left, right, index)});
  }
}

std::string nameOfArray(llvm::ArrayRef<Output> outputs, const Outcome &outcome, size_t array) {
  if (array + printedElements.size() >= outcome.arrays.size())
    return "the printed output";
  return outputs[array % outputs.size()].name + (array < outputs.size() ? "" : " in a second call");
}

std::string describe(const Mismatch &mismatch, llvm::ArrayRef<Output> outputs, const Outcome &before,
                     const Outcome &after, bool isUndefined) {
  const auto [array, index, distance] = mismatch;
  const size_t text = before.arrays.size() - printedElements.size();
  const Array &left = before.arrays[array], &right = after.arrays[array];
  if (index < 0 && array >= text)
    return describeText(llvm::ArrayRef(before.arrays).drop_front(text),
                        llvm::ArrayRef(after.arrays).drop_front(text));
  const std::string name = nameOfArray(outputs, before, array);
  if (index < 0)
    return llvm::formatv("the shape of {0} was {1} and is now {2}", name, shapeText(left.shape),
                         shapeText(right.shape));
  return (array > text ? placeOfPrinted(before.arrays[text].bytes, left, index)
                       : name + left.placeOf(index)) +
         " was " + left.textAt(index) + " and is now " +
         (isUndefined ? "poison or uninitialized" : right.textAt(index));
}

} // namespace loupe::analysis::check
