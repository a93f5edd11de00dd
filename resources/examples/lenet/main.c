// Calls LeNet on an image of a vertical stroke, and prints its ten scores.
#include "lenet.h"

#include <stdio.h>

int main(void) {
  static float image[32][32];
  for (int row = 6; row < 26; ++row)
    image[row][15] = image[row][16] = 1;
  float scores[10];
  lenet_run(&image[0][0], scores);
  for (int digit = 0; digit < 10; ++digit)
    printf("digit %d scores %.4f\n", digit, scores[digit]);
  return 0;
}
