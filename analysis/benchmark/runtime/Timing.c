// The timing loop. A sample is the mean of a batch of calls, so a coarse clock adds noise but no bias.
#include "analysis/benchmark/runtime/Runtime.h"

#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/// What the calls of one program may leak in all.
enum { MostLeakedBytes = 128 << 20 };

static int64_t nanoseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

double now(void) { return 1e-9 * (double)nanoseconds(); }

static int compareSeconds(const void *left, const void *right) {
  return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

/// The time between marks. The first entry gets what belongs to no layer.
static struct Span {
  int64_t nanoseconds, marks;
} *spans;
static int64_t spanCount, currentSpan, lastMark;

__attribute__((noinline)) void loupeEnterLayer(int64_t layer) {
  const int64_t time = nanoseconds();
  spans[currentSpan].nanoseconds += time - lastMark;
  ++spans[currentSpan].marks;
  currentSpan = layer + 1;
  lastMark = time;
}

static void clearSpans(int64_t layers) {
  if (layers + 2 > spanCount) {
    free(spans);
    spanCount = layers + 2;
    spans = allocate(spanCount * sizeof *spans);
  }
  memset(spans, 0, spanCount * sizeof *spans);
  currentSpan = 0;
}

/// What one mark adds to the span that it ends.
static double secondsPerMark(void) {
  enum { Batches = 9, Marks = 200 };
  static double batches[Batches];
  static bool isKnown;
  for (int batch = 0; batch < Batches && !isKnown; ++batch) {
    clearSpans(1);
    for (int mark = 0; mark <= Marks; ++mark)
      loupeEnterLayer(0);
    batches[batch] = 1e-9 * (double)spans[1].nanoseconds / Marks;
  }
  if (!isKnown)
    qsort(batches, Batches, sizeof *batches, compareSeconds);
  isKnown = true;
  return batches[Batches / 2];
}

static size_t bytesOf(const struct LoupeInput *input) { return input->count * input->element.bytes; }

/// Each call must start from the same arguments, or values would drift and loops on data would end early.
static void restoreInputs(const struct Timer *timer) {
  for (int64_t index = 0; index < timer->program->inputCount; ++index)
    if (timer->saved[index])
      memcpy(timer->program->inputs[index].data, timer->saved[index],
             bytesOf(&timer->program->inputs[index]));
}

static int64_t heldBytes(void) {
  const struct mallinfo2 heap = mallinfo2();
  return (int64_t)(heap.uordblks + heap.hblkhd);
}

__attribute__((noinline)) static void fillStack(int junk) {
  char below[256 << 10];
  memset(below, junk, sizeof below);
  __asm__ volatile("" : : "r"(below) : "memory");
}

struct Outputs callOnce(struct Timer *timer, int junk) {
  const struct LoupeProgram *program = runningProgram = timer->program;
  const bool isFirst = !timer->saved;
  if (isFirst) {
    timer->results = allocate(program->resultBytes);
    timer->seconds = allocate((1 + program->layerCount) * MostSamples * sizeof(double));
    timer->saved = allocate(program->inputCount * sizeof(void *));
    for (int64_t index = 0; index < program->inputCount; ++index)
      if (program->inputs[index].mayChange) {
        const size_t bytes = bytesOf(&program->inputs[index]);
        timer->saved[index] = memcpy(allocate(bytes), program->inputs[index].data, bytes);
      }
  }
  restoreInputs(timer);
  clearSpans(program->layerCount);
  int64_t leaked = -heldBytes();
  mallopt(M_PERTURB, junk);
  fillStack(junk);
  const double start = now();
  program->call(timer->results);
  timer->firstCallSeconds = now() - start;
  mallopt(M_PERTURB, 0);
  leaked += heldBytes();

  const struct Outputs outputs = copyOutputs(program, timer->results);
  leaked -= heldBytes();
  freeResults(program, timer->results);
  leaked += heldBytes();
  // Small freed blocks still count as held, so a little is no leak.
  timer->callsLeft = leaked > 8192 ? MostLeakedBytes / leaked : INT64_MAX;

  for (int64_t index = 0; isFirst && index < program->inputCount; ++index) {
    const struct LoupeInput *input = &program->inputs[index];
    if (timer->saved[index] && memcmp(timer->saved[index], input->data, bytesOf(input)) == 0) {
      free(timer->saved[index]);
      timer->saved[index] = NULL;
    }
    timer->restores |= timer->saved[index] != NULL;
  }
  return outputs;
}

/// Leaves the calls' times in `spans`. A program without marks counts as one layer.
static void callRepeatedly(struct Timer *timer, int64_t calls) {
  const struct LoupeProgram *program = runningProgram = timer->program;
  bool mustFree = false;
  for (int64_t index = 0; index < program->resultCount; ++index)
    mustFree |= program->results[index].callerFrees;
  const int64_t callsPerSpan = timer->restores || program->marksLayers ? 1 : calls;
  clearSpans(program->layerCount);
  for (int64_t done = 0; done < calls; done += callsPerSpan) {
    if (timer->restores)
      restoreInputs(timer);
    loupeEnterLayer(0);
    for (int64_t call = 0; call < callsPerSpan; ++call) {
      program->call(timer->results);
      if (mustFree)
        freeResults(program, timer->results);
    }
    loupeEnterLayer(-1);
  }
  timer->callsLeft -= calls;
}

void warmUp(struct Timer *timer, double sampleSeconds) {
  secondsPerMark();
  timer->callsPerSample = 1;
  timer->isSlow = timer->firstCallSeconds > 10 * sampleSeconds;
  if (timer->isSlow)
    return;
  // A batch is long against a tick of the clock, and short against the scheduler's time slice. So the median
  // leaves out the samples that another process interrupted.
  const double batchSeconds = fmin(sampleSeconds, 1e-3) / 2;
  const int64_t mostCalls = timer->callsLeft / 32;
  for (int64_t calls = 1;; calls *= 2) {
    const double start = now();
    callRepeatedly(timer, calls);
    timer->callsPerSample = calls;
    if (2 * calls > mostCalls)
      return;
    // One long batch may have been interrupted, so it takes two.
    const double middle = now();
    if (middle - start > batchSeconds) {
      callRepeatedly(timer, calls);
      if (now() - middle > batchSeconds)
        return;
    }
  }
}

void takeSample(struct Timer *timer) {
  const double markSeconds = secondsPerMark();
  // The other programs have had the caches meanwhile.
  if (!timer->isSlow)
    callRepeatedly(timer, 1);
  callRepeatedly(timer, timer->callsPerSample);
  const bool marksLayers = timer->program->marksLayers;
  for (int64_t layer = 0; layer < (marksLayers ? timer->program->layerCount : 1); ++layer) {
    const struct Span span = spans[layer + 1];
    const double seconds = 1e-9 * (double)span.nanoseconds - markSeconds * (double)span.marks;
    timer->seconds[(marksLayers + layer) * MostSamples + timer->samples] =
        fmax(0, seconds) / (double)timer->callsPerSample;
  }
  ++timer->samples;
}

void printTime(const struct Timer *timer, int64_t layer) {
  double *sorted = timer->seconds + (layer + 1) * MostSamples;
  const int last = timer->samples - 1;
  qsort(sorted, timer->samples, sizeof *sorted, compareSeconds);
  const double median = (sorted[last / 2] + sorted[(last + 1) / 2]) / 2;
  printf("\"seconds\": %.6g, \"spread\": %.3g", median,
         fmax(median - sorted[last / 4], sorted[last - last / 4] - median));
}
