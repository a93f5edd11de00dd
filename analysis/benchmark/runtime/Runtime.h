// The parts of the benchmark's runtime. It is C, so that it needs only the C library on the board.
#pragma once

#include "analysis/benchmark/runtime/Program.h"

#include <stdbool.h>
#include <stddef.h>

/// Returns zeroed memory, or ends the program.
void *allocate(size_t bytes);

// Chip.c

/// VLEN, or 0 without a vector unit.
int vectorBits(void);
/// Prints a JSON object.
void printChip(void);
/// From now on, a crash ends the program with a message that names its cause and `runningProgram`.
void explainCrashes(void);
extern const struct LoupeProgram *volatile runningProgram;

// Values.c

void fillInput(const struct LoupeInput *input);
void freeResults(const struct LoupeProgram *program, const char *results);

/// A copy of a result, or of an argument after the call, without gaps.
struct Output {
  struct LoupeElement element;
  char name[32];
  int64_t count;
  /// A hash of its sizes.
  uint64_t shape;
  char *data;
};
struct Outputs {
  struct Output *each;
  int64_t count;
};
struct Outputs copyOutputs(const struct LoupeProgram *program, const char *results);
void freeOutputs(struct Outputs outputs);

struct Verdict {
  const char *name;
  char detail[240];
};
/// `again` is null, or the before side's outputs with other junk in new memory. What differs in those is not
/// defined, and is left out.
struct Verdict compareOutputs(const struct LoupeProgram *after, struct Outputs expected,
                              struct Outputs actual, const struct Outputs *again);

// Timing.c

enum { LeastSamples = 3, MostSamples = 1000 };

struct Timer {
  const struct LoupeProgram *program;
  char *results;
  /// By input, its first values if a call changes them, or else null.
  void **saved;
  bool restores;
  /// Its calls are too slow to spend any on warming up after the first.
  bool isSlow;
  double firstCallSeconds;
  int64_t callsPerSample;
  /// Code that leaks gets only so many calls.
  int64_t callsLeft;
  int samples;
  /// `MostSamples` for the whole call, and then as many for each layer.
  double *seconds;
};

double now(void);
/// Makes the first call, on inputs that were just filled. New memory holds `junk` meanwhile.
struct Outputs callOnce(struct Timer *timer, int junk);
/// Warms the code up, and finds how many calls make a sample. `sampleSeconds` is its share of the time.
void warmUp(struct Timer *timer, double sampleSeconds);
void takeSample(struct Timer *timer);
/// Prints the members `seconds` and `spread` for a layer, or for the whole call if `layer` is -1.
void printTime(const struct Timer *timer, int64_t layer);
