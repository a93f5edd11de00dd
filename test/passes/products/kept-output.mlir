// `outs` is returned too, so bufferization must copy it. MLIR 22 does not where the first write is at the origin.
// RUN: mlir-loupe run %s -t matmul -t pooling --no-cost | FileCheck %s
// CHECK-COUNT-2: Same results

func.func @tail(%a: tensor<4x17xi32>, %b: tensor<17x33xi32>, %c: tensor<4x33xi32>) -> (tensor<4x33xi32>, tensor<4x33xi32>) {
  %r = linalg.matmul ins(%a, %b : tensor<4x17xi32>, tensor<17x33xi32>) outs(%c : tensor<4x33xi32>) -> tensor<4x33xi32>
  return %r, %c : tensor<4x33xi32>, tensor<4x33xi32>
}

func.func @pooled(%in: tensor<1x1x35xf32>, %window: tensor<3xf32>, %out: tensor<1x1x33xf32>) -> (tensor<1x1x33xf32>, tensor<1x1x33xf32>) {
  %r = linalg.pooling_ncw_sum ins(%in, %window : tensor<1x1x35xf32>, tensor<3xf32>) outs(%out : tensor<1x1x33xf32>) -> tensor<1x1x33xf32>
  return %r, %out : tensor<1x1x33xf32>, tensor<1x1x33xf32>
}
