// Compares the sides of each function, times them in turns, and prints JSON.
#include "analysis/benchmark/runtime/Runtime.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The linker defines these around the section.
extern const struct LoupeProgram __start_loupe_programs[], __stop_loupe_programs[];

enum { Failed = 1, BadUsage = 2, ResultsDiffer = 3 };
/// Each program aims at this many samples within the time.
enum { WantedSamples = 40 };

void *allocate(size_t bytes) {
  void *memory = calloc(bytes + 1, 1);
  if (memory)
    return memory;
  fprintf(stderr, "benchmark: error: out of memory\n");
  exit(Failed);
}

/// Programs share their absent weights, and those take long to draw.
static void fillInputs(const struct LoupeProgram *program) {
  for (int64_t index = 0; index < program->inputCount; ++index) {
    const struct LoupeInput *input = &program->inputs[index];
    bool isFilled = false;
    for (const struct LoupeProgram *earlier = __start_loupe_programs; earlier < program; ++earlier)
      for (int64_t other = 0; other < earlier->inputCount && !input->mayChange; ++other)
        isFilled |= earlier->inputs[other].data == input->data;
    if (!isFilled)
      fillInput(input);
  }
}

/// Makes the first call of each program of one function.
static struct Verdict compareSides(struct Timer *first, struct Timer *end) {
  struct Verdict verdict = {"unchecked", "there is only one side"};
  struct Outputs expected = {0};
  for (struct Timer *timer = first; timer < end; ++timer) {
    const struct LoupeProgram *program = timer->program;
    fillInputs(program);
    const struct Outputs outputs = callOnce(timer, 0x5a);
    if (program->isBefore && !program->marksLayers) {
      expected = outputs;
      continue;
    }
    if (program->isAfter && !program->marksLayers)
      verdict = compareOutputs(program, expected, outputs, NULL);
    if (program->isAfter && !program->marksLayers && strcmp(verdict.name, "different") == 0) {
      const struct Outputs again = callOnce(first, 0xc3);
      verdict = compareOutputs(program, expected, outputs, &again);
      freeOutputs(again);
      if (program->mayBeUndefined && strcmp(verdict.name, "different") == 0) {
        verdict.name = "unchecked";
        strncat(verdict.detail, ", but the before side may not be defined on these integers",
                sizeof verdict.detail - strlen(verdict.detail) - 1);
      }
    }
    freeOutputs(outputs);
  }
  freeOutputs(expected);
  return verdict;
}

/// The programs take turns, so that a drift in the chip's speed meets them all alike.
static void sampleUntil(struct Timer *timers, int64_t count, double end) {
  double longestRound = 0;
  for (int round = 0; round < MostSamples && (round < LeastSamples || now() + longestRound < end); ++round) {
    const double start = now();
    for (struct Timer *timer = timers; timer < timers + count; ++timer)
      if (round < LeastSamples || timer->callsLeft > 0)
        takeSample(timer);
    if (now() - start > longestRound)
      longestRound = now() - start;
  }
}

/// `marked` is the timer that has the layers' times, or null.
static void printSide(const struct Timer *whole, const struct Timer *marked) {
  const struct LoupeProgram *program = whole->program;
  printf("    {\"name\": %s, \"key\": \"%s\", ", program->quotedSide, program->key);
  printTime(whole, -1);
  printf(", \"samples\": %d, \"callsPerSample\": %" PRId64 ", \"layers\": [", whole->samples,
         whole->callsPerSample);
  const struct LoupeProgram *layered = marked ? marked->program : program;
  for (int64_t index = 0; index < layered->layerCount; ++index) {
    const struct LoupeLayer *layer = &layered->layers[index];
    printf("%s\n      {\"label\": %s, \"line\": %" PRId64 ", \"key\": \"%s\", ", index ? "," : "",
           layer->quotedLabel, layer->line, layer->key);
    printTime(marked ? marked : whole, marked ? index : -1);
    printf("}");
  }
  printf("]}");
}

static void printFunction(const struct Timer *first, const struct Timer *end, const struct Verdict *verdict) {
  printf("  {\"name\": %s, \"verdict\": \"%s\", \"detail\": \"%s\", \"sides\": [\n",
         first->program->quotedFunction, verdict->name, verdict->detail);
  for (const struct Timer *timer = first; timer < end; ++timer)
    if (!timer->program->marksLayers) {
      printf("%s", timer == first ? "" : ",\n");
      printSide(timer, timer + 1 < end && timer[1].program->marksLayers ? timer + 1 : NULL);
    }
  printf("]}");
}

static struct Timer *endOfFunction(struct Timer *first, struct Timer *end) {
  struct Timer *timer = first;
  while (timer < end && timer->program->function == first->program->function)
    ++timer;
  return timer;
}

int main(int argc, char **argv) {
  const double start = now();
  const struct LoupeProgram *programs = __start_loupe_programs;
  const int64_t count = __stop_loupe_programs - programs;
  char *rest = "";
  const double seconds = argc > 1 ? strtod(argv[1], &rest) : programs->seconds;
  if (argc > 2 || *rest || !(seconds > 0 && seconds <= 1e6)) {
    fprintf(stderr,
            "Usage: %s [SECONDS] > timings.json\nTimes code for %s within SECONDS (%g), and prints JSON for "
            "mlir-loupe --timings.\n",
            argv[0], programs->quotedTarget, programs->seconds);
    return BadUsage;
  }
  explainCrashes();

  struct Timer *timers = allocate(count * sizeof *timers), *end = timers + count;
  struct Verdict *verdicts = allocate(count * sizeof *verdicts);
  for (int64_t index = 0; index < count; ++index)
    timers[index].program = &programs[index];
  for (struct Timer *first = timers; first < end; first = endOfFunction(first, end))
    verdicts[first - timers] = compareSides(first, endOfFunction(first, end));

  double leastEnd = now();
  for (struct Timer *timer = timers; timer < end; ++timer)
    leastEnd += LeastSamples * timer->firstCallSeconds;
  if (leastEnd > start + seconds + 1)
    fprintf(stderr, "benchmark: the calls are slow, so %d samples of each take about %.0f s, and not %g s\n",
            LeastSamples, leastEnd - start, seconds);
  for (struct Timer *timer = timers; timer < end; ++timer)
    warmUp(timer, seconds / (double)(count * WantedSamples));
  sampleUntil(timers, count, start + seconds);

  int status = 0;
  printf("{\"version\": 1, \"chip\": ");
  printChip();
  printf(",\n \"compiledFor\": %s, \"limitSeconds\": %g, \"elapsedSeconds\": %.3f, \"functions\": [\n",
         programs->quotedTarget, seconds, now() - start);
  for (struct Timer *first = timers; first < end; first = endOfFunction(first, end)) {
    const struct Verdict *verdict = &verdicts[first - timers];
    printf("%s", first == timers ? "" : ",\n");
    printFunction(first, endOfFunction(first, end), verdict);
    if (strcmp(verdict->name, "different") == 0) {
      fprintf(stderr, "benchmark: the results of %s differ: %s\n", first->program->quotedFunction,
              verdict->detail);
      status = ResultsDiffer;
    }
  }
  printf("]}\n");
  if (fflush(stdout) == 0 && !ferror(stdout))
    return status;
  perror("benchmark: error: cannot write the timings");
  return Failed;
}
