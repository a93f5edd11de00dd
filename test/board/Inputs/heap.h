// Counts what a program asks of the real allocator. Link with --wrap=malloc and --wrap=free.
#include <assert.h>
#include <stddef.h>

void *__real_malloc(size_t bytes);
void __real_free(void *block);

static struct {
  void *block;
  size_t bytes;
} blocks[256];
static size_t heldBytes, peakBytes;
static int isCounting;

void *__wrap_malloc(size_t bytes) {
  char *block = __real_malloc(bytes);
  if (!isCounting)
    return block;
  size_t slot = 0;
  while (blocks[slot].block)
    assert(++slot < sizeof blocks / sizeof *blocks);
  blocks[slot].block = block;
  blocks[slot].bytes = bytes;
  heldBytes += bytes;
  peakBytes = heldBytes > peakBytes ? heldBytes : peakBytes;
  return block;
}

/// A freed block is filled with NaNs, so that a late read spoils the results.
void __wrap_free(void *block) {
  if (isCounting) {
    size_t slot = 0;
    while (blocks[slot].block != block)
      assert(++slot < sizeof blocks / sizeof *blocks);
    __builtin_memset(block, 0xff, blocks[slot].bytes);
    heldBytes -= blocks[slot].bytes;
    blocks[slot].block = NULL;
  }
  __real_free(block);
}
