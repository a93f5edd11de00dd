// No transpose of MLIR's own vectorizer is left, whether or not its output was canonicalized.
// RUN: mlir-loupe run %s --no-cost --no-check -t pooling:strategy=stock -o %t.stock
// RUN: mlir-opt --canonicalize --cse %t.stock -o %t.canonical
// RUN: mlir-loupe run %t.stock --no-cost -t cancel-transposes -o %t.first | FileCheck %s
// RUN: mlir-loupe run %t.canonical --no-cost -t cancel-transposes -o %t.second | FileCheck %s
// RUN: cat %t.first %t.second | not grep 'vector[.]transpose'

// CHECK-COUNT-6: Same results

func.func @whole_width(%input: tensor<1x3x7xf32>, %window: tensor<3xf32>,
    %start: tensor<1x3x5xf32>) -> tensor<1x3x5xf32> {
  %r = linalg.pooling_ncw_sum
      ins(%input, %window : tensor<1x3x7xf32>, tensor<3xf32>) outs(%start : tensor<1x3x5xf32>) -> tensor<1x3x5xf32>
  return %r : tensor<1x3x5xf32>
}

func.func @columns(%input: tensor<1x3x7xf16>, %window: tensor<3xf32>,
    %start: tensor<1x3x3xf32>) -> tensor<1x3x3xf32> {
  %r = linalg.pooling_ncw_max {strides = dense<2> : tensor<1xi64>}
      ins(%input, %window : tensor<1x3x7xf16>, tensor<3xf32>) outs(%start : tensor<1x3x3xf32>) -> tensor<1x3x3xf32>
  return %r : tensor<1x3x3xf32>
}

func.func @batch(%input: memref<2x3x6xi32>, %window: memref<2xi32>,
    %start: memref<2x3x2xi32>) {
  linalg.pooling_ncw_sum {strides = dense<3> : tensor<1xi64>, dilations = dense<2> : tensor<1xi64>}
      ins(%input, %window : memref<2x3x6xi32>, memref<2xi32>) outs(%start : memref<2x3x2xi32>)
  return
}

func.func @one_output(%input: tensor<1x4x3xf32>, %window: tensor<3xf32>,
    %start: tensor<1x4x1xf32>) -> tensor<1x4x1xf32> {
  %r = linalg.pooling_ncw_max
      ins(%input, %window : tensor<1x4x3xf32>, tensor<3xf32>) outs(%start : tensor<1x4x1xf32>) -> tensor<1x4x1xf32>
  return %r : tensor<1x4x1xf32>
}

func.func @one_channel(%input: tensor<2x1x3xf32>, %window: tensor<3xf32>,
    %start: tensor<2x1x1xf32>) -> tensor<2x1x1xf32> {
  %r = linalg.pooling_ncw_sum
      ins(%input, %window : tensor<2x1x3xf32>, tensor<3xf32>) outs(%start : tensor<2x1x1xf32>) -> tensor<2x1x1xf32>
  return %r : tensor<2x1x1xf32>
}

func.func @tiled(%input: tensor<1x5x4x6xf32>, %window: tensor<2x2xf32>,
    %start: tensor<1x5x2x3xf32>) -> tensor<1x5x2x3xf32> {
  %r = linalg.pooling_nchw_sum {strides = dense<2> : tensor<2xi64>}
      ins(%input, %window : tensor<1x5x4x6xf32>, tensor<2x2xf32>) outs(%start : tensor<1x5x2x3xf32>) -> tensor<1x5x2x3xf32>
  return %r : tensor<1x5x2x3xf32>
}
