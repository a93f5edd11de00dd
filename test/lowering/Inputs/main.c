// Calls the 2-D pooling example and a counter, with no C library. The exit status is 0 for the right results.
typedef struct {
  float *allocated, *aligned;
  long offset, sizes[4], strides[4];
} Tensor;

void _mlir_ciface_downsample(Tensor *result, Tensor *image);
int _mlir_ciface_count(void);

static float image[8][28][56];
static char heap[1 << 16];

void *malloc(unsigned long bytes) { return bytes <= sizeof heap ? heap : 0; }

int main(void) {
  static Tensor input = {**image, **image, 0, {1, 8, 28, 56}, {8 * 28 * 56, 28 * 56, 56, 1}}, result;
  for (int index = 0; index < 8 * 28 * 56; ++index)
    image[index / (28 * 56)][index / 56 % 28][index % 56] = (float)(index * 7 % 101);
  _mlir_ciface_downsample(&result, &input);
  const float *sum = result.aligned + result.offset;
  for (int c = 0; c < 8; ++c)
    for (int h = 0; h < 28; h += 2)
      for (int w = 0; w < 56; w += 2)
        if (*sum++ != image[c][h][w] + image[c][h][w + 1] + image[c][h + 1][w] + image[c][h + 1][w + 1])
          return 1;
  return _mlir_ciface_count() == 42 ? 0 : 2;
}

__asm__(".globl _start\n_start:\n call main\n li a7, 93\n ecall");
