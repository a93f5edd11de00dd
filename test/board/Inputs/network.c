// Calls a network as often as its argument says. It prints the peak of its memory, unless ON_HOST, and its results.
#include "calls.h"
#include "heap.h"
#include "net.h"

#include <malloc.h>
#include <stdio.h>

void fillAll(void);
unsigned hashInputs(void);

static size_t heapBytes(void) { return mallinfo2().uordblks + mallinfo2().hblkhd; }

int main(int argc, char **argv) {
  static float first[RESULTS], later[RESULTS];
  fillAll();
#ifdef ON_HOST
  net_run(ARGUMENTS, first);
#else
  const unsigned inputs = hashInputs();
  isCounting = 1;
  net_run(ARGUMENTS, first);
  const size_t afterOneCall = heapBytes();
  for (int call = 1; call < atoi(argv[1]); ++call) {
    net_run(ARGUMENTS, later);
    assert(memcmp(first, later, sizeof first) == 0);
  }
  isCounting = 0;
  assert(heldBytes == 0 && heapBytes() <= afterOneCall && hashInputs() == inputs);
  printf("%zu\n", peakBytes);
#endif
  for (int index = 0; index < RESULTS; ++index)
    printf("%.9g\n", first[index]);
}
