// Draws the inputs, and compares the outputs of two sides.
#include "analysis/benchmark/runtime/Runtime.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/// MLIR's memref descriptor. The sizes are followed by as many strides.
struct Descriptor {
  char *allocated, *aligned;
  int64_t offset;
  int64_t sizes[];
};

static void storeBits(char *to, uint64_t bits, int64_t bytes) {
  // Constant sizes keep these copies inline.
  if (bytes == 4)
    memcpy(to, &bits, 4);
  else
    memcpy(to, &bits, bytes);
}

/// The drawn numbers are far from overflow, so the narrow formats only lose digits.
static uint64_t bitsOfFloat(double number, int64_t format) {
  const float single = (float)number;
  uint64_t bits = 0;
  if (format == LoupeF64) {
    memcpy(&bits, &number, sizeof number);
    return bits;
  }
  memcpy(&bits, &single, sizeof single);
  if (format != LoupeF16)
    return format == LoupeBF16 ? bits >> 16 : bits;
  const int64_t exponent = (int64_t)(bits >> 23 & 0xff) - 127 + 15;
  return exponent <= 0 ? 0 : (bits >> 31) << 15 | (uint64_t)exponent << 10 | (bits >> 13 & 0x3ff);
}

void fillInput(const struct LoupeInput *input) {
  const struct LoupeElement element = input->element;
  if (input->given) {
    memcpy(input->data, input->given, input->count * element.bytes);
    return;
  }
  uint64_t state = input->seed;
  for (int64_t index = 0; index < input->count; ++index) {
    // Knuth's linear congruential generator. Only its high bits are good.
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    const uint64_t random = state >> 40;
    // An integer wider than a byte may be an index, so it stays small.
    const uint64_t bits =
        element.format != LoupeInteger
            ? bitsOfFloat(input->low + input->range * 0x1p-24 * (double)random, element.format)
        : element.bits == 8 ? random % 17 - 8
                            : random % (element.bits == 1 ? 2 : 4);
    storeBits((char *)input->data + index * element.bytes, bits, element.bytes);
  }
}

void freeResults(const struct LoupeProgram *program, const char *results) {
  for (int64_t index = 0; index < program->resultCount; ++index)
    if (program->results[index].callerFrees)
      free(((const struct Descriptor *)(results + program->results[index].offset))->allocated);
}

static struct Output copyValue(struct LoupeElement element, const void *data, int64_t count) {
  struct Output output = {.element = element, .count = count};
  output.data = memcpy(allocate(count * element.bytes), data, count * element.bytes);
  return output;
}

static struct Output copyMemRef(const struct LoupeResult *result, const struct Descriptor *memref) {
  struct Output output = {.element = result->element};
  int64_t elements = 1;
  for (int64_t dimension = 0; dimension < result->rank; ++dimension) {
    elements *= memref->sizes[dimension];
    output.shape = output.shape * 1000003 + memref->sizes[dimension];
  }
  const int64_t bytes = result->count * result->element.bytes;
  output.count = elements * result->count;
  output.data = allocate(elements * bytes);
  for (int64_t index = 0; index < elements; ++index) {
    int64_t place = memref->offset;
    for (int64_t dimension = result->rank - 1, rest = index; dimension >= 0;
         rest /= memref->sizes[dimension--])
      place += rest % memref->sizes[dimension] * memref->sizes[result->rank + dimension];
    memcpy(output.data + index * bytes, memref->aligned + place * bytes, bytes);
  }
  return output;
}

struct Outputs copyOutputs(const struct LoupeProgram *program, const char *results) {
  struct Outputs outputs = {allocate((program->resultCount + program->inputCount) * sizeof(struct Output)),
                            0};
  for (int64_t index = 0; index < program->resultCount; ++index) {
    const struct LoupeResult *result = &program->results[index];
    const void *place = results + result->offset;
    struct Output *output = &outputs.each[outputs.count++];
    *output = result->rank < 0 ? copyValue(result->element, place, result->count) : copyMemRef(result, place);
    snprintf(output->name, sizeof output->name, "result %" PRId64, index);
  }
  for (const struct LoupeInput *input = program->inputs; input < program->inputs + program->inputCount;
       ++input)
    if (input->output >= 0) {
      struct Output *output = &outputs.each[outputs.count++];
      *output = copyValue(input->element, input->data, input->count);
      snprintf(output->name, sizeof output->name, "argument %" PRId64, input->output);
    }
  return outputs;
}

void freeOutputs(struct Outputs outputs) {
  for (int64_t index = 0; index < outputs.count; ++index)
    free(outputs.each[index].data);
  free(outputs.each);
}

/// The element's bits, extended by their sign unless there is only one.
static int64_t integerAt(const struct Output *output, int64_t index) {
  uint64_t bits = 0;
  memcpy(&bits, output->data + index * output->element.bytes, output->element.bytes);
  const int64_t spare = 64 - output->element.bits;
  return output->element.bits == 1 ? (int64_t)(bits & 1) : (int64_t)(bits << spare) >> spare;
}

static double floatAt(const struct Output *output, int64_t index) {
  const int64_t bits = integerAt(output, index);
  if (output->element.format == LoupeF64) {
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
  }
  if (output->element.format == LoupeF16) {
    const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 0x3ff);
    const double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                        : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                       : ldexp(fraction, -24);
    return bits < 0 ? -size : size;
  }
  const uint32_t word = (uint32_t)bits << (output->element.format == LoupeBF16 ? 16 : 0);
  float number;
  memcpy(&number, &word, sizeof number);
  return number;
}

static bool isDefined(const struct Output *expected, const struct Output *again, int64_t index) {
  return !again || (again->count == expected->count && integerAt(expected, index) == integerAt(again, index));
}

/// Returns whether they differ. Adds the elements that tell something to `telling`.
static bool findDifference(const struct LoupeProgram *after, const struct Output *expected,
                           const struct Output *actual, const struct Output *again, int64_t *telling,
                           struct Verdict *verdict) {
  if (expected->count != actual->count || expected->shape != actual->shape) {
    snprintf(verdict->detail, sizeof verdict->detail, "%s has another shape", expected->name);
    return true;
  }
  const bool isFloat = expected->element.format != LoupeInteger;
  double largest = 0;
  for (int64_t index = 0; isFloat && index < expected->count; ++index)
    if (isDefined(expected, again, index) && isfinite(floatAt(expected, index)))
      largest = fmax(largest, fabs(floatAt(expected, index)));
  int64_t differing = 0, first = 0, offByOne = 0;
  for (int64_t index = 0; index < expected->count; ++index) {
    if (!isDefined(expected, again, index))
      continue;
    bool agrees = integerAt(expected, index) == integerAt(actual, index);
    if (isFloat) {
      const double was = floatAt(expected, index), is = floatAt(actual, index);
      agrees |= (isnan(was) && isnan(is)) || fabs(was - is) <= after->tolerance * largest;
    } else {
      const uint64_t distance = (uint64_t)integerAt(expected, index) - (uint64_t)integerAt(actual, index);
      offByOne += distance == 1 || distance == UINT64_MAX;
    }
    *telling += !isFloat || isfinite(floatAt(expected, index));
    if (!agrees && differing++ == 0)
      first = index;
  }
  // A sum in another order may land on the other side of an integer, but only rarely.
  if (differing == 0 ||
      (after->roundsToIntegers && differing == offByOne && 100 * differing <= expected->count))
    return false;
  char values[80];
  if (isFloat)
    snprintf(values, sizeof values, "%.9g before and %.9g after", floatAt(expected, first),
             floatAt(actual, first));
  else
    snprintf(values, sizeof values, "%" PRId64 " before and %" PRId64 " after", integerAt(expected, first),
             integerAt(actual, first));
  snprintf(verdict->detail, sizeof verdict->detail,
           "%s differs in %" PRId64 " of %" PRId64 " elements; element %" PRId64 " is %s", expected->name,
           differing, expected->count, first, values);
  return true;
}

struct Verdict compareOutputs(const struct LoupeProgram *after, struct Outputs expected,
                              struct Outputs actual, const struct Outputs *again) {
  bool areAlike = expected.count == actual.count;
  for (int64_t index = 0; areAlike && index < expected.count; ++index)
    areAlike =
        strcmp(expected.each[index].name, actual.each[index].name) == 0 &&
        memcmp(&expected.each[index].element, &actual.each[index].element, sizeof(struct LoupeElement)) == 0;
  if (!areAlike)
    return (struct Verdict){"unchecked", "the sides have different signatures"};
  struct Verdict verdict = {"different", ""};
  int64_t telling = 0;
  for (int64_t index = 0; index < expected.count; ++index)
    if (findDifference(after, &expected.each[index], &actual.each[index], again ? &again->each[index] : NULL,
                       &telling, &verdict))
      return verdict;
  if (telling == 0)
    return (struct Verdict){"unchecked", "the before side gave no finite and defined number"};
  verdict.name = "same";
  snprintf(verdict.detail, sizeof verdict.detail, "one run, %" PRId64 " element%s", telling,
           telling == 1 ? "" : "s");
  return verdict;
}
