// What the compiled code tells the benchmark's runtime about itself. Each object puts one `LoupeProgram` into
// the section `loupe_programs`. The programs of one function follow each other, with the before side first.
//
// The compiler fills these structs in too, so every member is 64 bits wide. A "quoted" text is a JSON string.
#pragma once

#include <stdint.h> // NOLINT(modernize-deprecated-headers): C includes this file too.

enum LoupeFormat { LoupeInteger, LoupeF16, LoupeBF16, LoupeF32, LoupeF64 };

struct LoupeElement {
  int64_t format;
  int64_t bits;
  /// A power of two.
  int64_t bytes;
};

/// An argument or an absent weight.
struct LoupeInput {
  struct LoupeElement element;
  void *data;
  int64_t count;
  /// Its values, or null if they are drawn from `seed`.
  const void *given;
  uint64_t seed;
  /// Drawn floats are `low` plus up to `range`.
  double low, range;
  /// The index of the argument if the caller sees what is written to it, or else -1.
  int64_t output;
  int64_t mayChange;
};

struct LoupeResult {
  struct LoupeElement element;
  /// Where `call` puts it.
  int64_t offset;
  /// The rank of a memref, which is given as its descriptor. -1 for a value.
  int64_t rank;
  /// The numbers in a value, or in one element of a memref.
  int64_t count;
  int64_t callerFrees;
};

struct LoupeLayer {
  const char *key;
  const char *quotedLabel;
  int64_t line;
};

struct LoupeProgram {
  const char *quotedFunction;
  const char *quotedSide;
  const char *quotedTarget;
  const char *key;
  /// Equal for the programs of one function.
  int64_t function;
  int64_t isBefore, isAfter;
  /// It is the program before it again, with calls to `loupeEnterLayer`.
  int64_t marksLayers;
  void (*call)(void *results);
  int64_t resultBytes;
  const struct LoupeInput *inputs;
  int64_t inputCount;
  const struct LoupeResult *results;
  int64_t resultCount;
  const struct LoupeLayer *layers;
  int64_t layerCount;
  /// The float error that is allowed, as a share of the largest value of an output.
  double tolerance;
  /// The code rounds floats to integers, which may then be off by one.
  int64_t roundsToIntegers;
  /// The before side is defined only on some integers, and the drawn ones may not be among them.
  int64_t mayBeUndefined;
  int64_t vectorBits;
  /// The default time for the whole benchmark.
  double seconds;
};

/// From this call to the next, the time is that layer's.
void loupeEnterLayer(int64_t layer);
