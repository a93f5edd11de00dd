// The code that timing_loop.py times. Both of its programs link this one object.
#include <stdlib.h>

enum { Size = 96 };
float left[Size * Size], right[Size * Size], state[256];
static float product[Size * Size];

/// Each kernel is a chain of dependent operations, so its time does not depend on where the linker puts it.
float dot(int count) {
  float sum = 0;
  for (int index = 0; index < count; ++index)
    sum += left[index] * right[index];
  return sum;
}

float *matmul(void) {
  for (int row = 0; row < Size; ++row)
    for (int column = 0; column < Size; ++column) {
      float sum = row ? product[row * Size + column - 1] * 1e-3f : 0;
      for (int index = 0; index < Size; ++index)
        sum += left[row * Size + index] * right[index * Size + column];
      product[row * Size + column] = sum;
    }
  return product;
}

/// It changes its argument, so the benchmark restores that between calls.
void smooth(void) {
  for (int pass = 0; pass < 8; ++pass)
    for (int index = 0; index < 256; ++index)
      state[index] = 0.5f * state[(index + 255) % 256] + 0.25f;
}
