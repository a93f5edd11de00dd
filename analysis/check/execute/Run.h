// One run of one side: what goes in, and what comes out.
#pragma once

#include "analysis/check/execute/Array.h"

#include <llvm/ADT/StringRef.h>

#include <array>
#include <bitset>
#include <chrono>
#include <vector>

namespace loupe::analysis::check {

/// One argument, and where its elements lie, counted in elements.
struct Input {
  Array values;
  Sizes strides;
  int64_t offset = 0;
};

struct Output {
  /// "result 0", "argument 2" or "global @count".
  std::string name;
  Element element;
  /// Only a global has one.
  std::string symbol;
};

/// What undefined values and the memory around buffers hold. An element of the original's that changes with
/// it is undefined. `Zero` would hide a missing fill, so it only serves to find such elements.
enum class Junk { High, NotANumber, Low, Zero };

using EntryPoint = void (*)(void **descriptors);

struct Run {
  EntryPoint entry;
  llvm::ArrayRef<Input> inputs;
  llvm::ArrayRef<Output> outputs;
  Junk junk;
  /// Each on fresh arguments; the globals carry over.
  int calls = 1;
  int64_t stepLimit = INT64_MAX;
  std::chrono::milliseconds processorTime;
  std::chrono::milliseconds wallTime;
  /// For the answers of declared functions, and for the noise of a program that has any.
  int64_t number = 0;
  int64_t noiseSeed = 0;
};

enum class Ending : int64_t {
  /// The process ended without a word.
  Lost,
  Finished,
  Fault,
  Signal,
  StrayWrite,
  Race,
  OutOfSteps,
  OutOfTime,
  OutOfMemory,
  TooMuchOutput,
  Unconfined,
};

/// Marks in the printed text for the next of the printed integers and floats.
inline constexpr char printedInteger = '\1';
inline constexpr char printedFloat = '\2';
/// Text, integers and floats.
inline constexpr std::array<Element, 3> printedElements = {
    {{Element::Integer, 8}, {Element::Integer, 64}, {Element::F64, 64}}};

/// Starts the printed line of a call to a declared function.
inline constexpr llvm::StringLiteral recordedCall = "call @";
inline constexpr size_t mostWatchedBlocks = 4096;

/// What a run tells besides its results.
struct Observations {
  int64_t steps = 0;
  int64_t usedPoison = 0;
  std::bitset<mostWatchedBlocks> reached;
};

struct Outcome {
  Ending ending = Ending::Lost;
  /// The fault, the signal, the argument with a stray write, the loop with a race, or the `errno` that
  /// prevented confinement.
  int64_t code = 0;
  /// For `Lost`: a clause such as "ran out of memory".
  std::string cause;
  /// The outputs of each call, then one for each of `printedElements`.
  std::vector<Array> arrays;
  std::chrono::microseconds processorTime{};
  Observations observations;
};

} // namespace loupe::analysis::check
