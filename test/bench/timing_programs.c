// Describes the kernels to the benchmark's runtime. With PLAIN, it is a program that only calls one: NAME
// CALLS.
#include "analysis/benchmark/runtime/Program.h"

#include <stdlib.h>
#include <string.h>

extern float left[], right[], state[];
float dot(int count);
float *matmul(void);
void smooth(void);

static void callShort(void *results) { dot(1024); }
static void callLong(void *results) { dot(96 * 96); }
static void callMatmul(void *results) { matmul(); }
static void callSmooth(void *results) { smooth(); }
static void callModel(void *results) {
  dot(96 * 96);
  matmul();
}

#ifdef PLAIN
int main(int argc, char **argv) {
  const struct {
    const char *name;
    void (*call)(void *);
  } kernels[] = {{"short dot", callShort},
                 {"in place", callSmooth},
                 {"model", callModel},
                 {"its dot", callLong},
                 {"its matmul", callMatmul}};
  for (int index = 0; index < 96 * 96; ++index)
    left[index] = right[index] = 0.5f;
  for (size_t index = 0; index < sizeof kernels / sizeof *kernels; ++index)
    if (strcmp(kernels[index].name, argv[1]) == 0) {
      for (long call = atol(argv[2]); call > 0; --call)
        kernels[index].call(NULL);
      return 0;
    }
  return 1;
}
#else
static void callMarkedModel(void *results) {
  loupeEnterLayer(0);
  dot(96 * 96);
  loupeEnterLayer(1);
  matmul();
}

#define INPUT(array, size)                                                                                   \
  .element = {LoupeF32, 32, 4}, .data = array, .count = size, .range = 1, .output = -1
static const struct LoupeInput inputs[] = {
    {INPUT(left, 96 * 96)}, {INPUT(right, 96 * 96)}, {INPUT(state, 256), .mayChange = 1}};
static const struct LoupeLayer layers[] = {{"", "\"its dot\"", 1}, {"", "\"its matmul\"", 2}};

#define PROGRAM(number, name, code)                                                                          \
  .function = number, .quotedFunction = "\"" name "\"", .quotedSide = "\"before\"",                          \
  .quotedTarget = "\"host\"", .key = "", .isBefore = 1, .call = code, .inputs = inputs, .inputCount = 3
__attribute__((section("loupe_programs"), used)) static const struct LoupeProgram programs[] = {
    {PROGRAM(0, "short dot", callShort)},
    {PROGRAM(1, "in place", callSmooth)},
    {PROGRAM(2, "model", callModel)},
    {PROGRAM(2, "model", callMarkedModel), .marksLayers = 1, .layers = layers, .layerCount = 2}};
#endif
