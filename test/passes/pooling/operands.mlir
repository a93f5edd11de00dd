// Where the operands come from: fills, constants, views and casts.
// RUN: mlir-loupe run %s --no-cost -t pooling -o %t | FileCheck %s --check-prefix=SAME
// RUN: mlir-opt %t | FileCheck %s --implicit-check-not=linalg.

// SAME-COUNT-7: Same results

// CHECK-LABEL: @absorbed_fill
// CHECK: arith.constant dense<0xFF800000> : vector<9xf32>
func.func @absorbed_fill(%input: tensor<1x2x10xf32>) -> tensor<1x2x9xf32> {
  %lowest = arith.constant 0xFF800000 : f32
  %window = tensor.empty() : tensor<2xf32>
  %empty = tensor.empty() : tensor<1x2x9xf32>
  %start = linalg.fill ins(%lowest : f32) outs(%empty : tensor<1x2x9xf32>) -> tensor<1x2x9xf32>
  %r = linalg.pooling_ncw_max ins(%input, %window : tensor<1x2x10xf32>, tensor<2xf32>)
      outs(%start : tensor<1x2x9xf32>) -> tensor<1x2x9xf32>
  return %r : tensor<1x2x9xf32>
}

// CHECK-LABEL: @shared_fill
// CHECK: linalg.fill
func.func @shared_fill(%input: tensor<1x2x10xf32>, %floor: f32) -> (tensor<1x2x9xf32>, tensor<1x2x9xf32>) {
  %window = tensor.empty() : tensor<2xf32>
  %empty = tensor.empty() : tensor<1x2x9xf32>
  %start = linalg.fill ins(%floor : f32) outs(%empty : tensor<1x2x9xf32>) -> tensor<1x2x9xf32>
  %r = linalg.pooling_ncw_max ins(%input, %window : tensor<1x2x10xf32>, tensor<2xf32>)
      outs(%start : tensor<1x2x9xf32>) -> tensor<1x2x9xf32>
  return %r, %start : tensor<1x2x9xf32>, tensor<1x2x9xf32>
}

// CHECK-LABEL: @starts_from_nan
func.func @starts_from_nan(%input: tensor<1x3x8xf32>, %window: tensor<2xf32>) -> tensor<1x2x8xf32> {
  %start = arith.constant dense<0x7FC00000> : tensor<1x2x8xf32>
  %r = linalg.pooling_nwc_min ins(%input, %window : tensor<1x3x8xf32>, tensor<2xf32>)
      outs(%start : tensor<1x2x8xf32>) -> tensor<1x2x8xf32>
  return %r : tensor<1x2x8xf32>
}

// Each window of two holds one of: opposite zeros, opposite infinities, a NaN, squares that overflow.
// CHECK-LABEL: @special_values
func.func @special_values(%window: tensor<2xf32>) -> tensor<1x1x8xf32> {
  %input = arith.constant dense<[[[-0.0, 0.0, -0.0, 0x7F800000, 0xFF800000, 0x7FC00000, -3.0e38, 3.0e38, 0.0]]]>
      : tensor<1x1x9xf32>
  %start = arith.constant dense<0xFF800000> : tensor<1x1x8xf32>
  %r = linalg.pooling_ncw_max ins(%input, %window : tensor<1x1x9xf32>, tensor<2xf32>)
      outs(%start : tensor<1x1x8xf32>) -> tensor<1x1x8xf32>
  return %r : tensor<1x1x8xf32>
}

// CHECK-LABEL: @views
func.func @views(%image: memref<1x3x9x40xf32>, %window: memref<2x3xf32>, %canvas: memref<1x2x6x12xf32>) {
  %input = memref.subview %image[0, 1, 1, 2] [1, 2, 8, 30] [1, 1, 1, 1]
      : memref<1x3x9x40xf32> to memref<1x2x8x30xf32, strided<[1080, 360, 40, 1], offset: 402>>
  %output = memref.subview %canvas[0, 0, 1, 1] [1, 2, 3, 10] [1, 1, 1, 1]
      : memref<1x2x6x12xf32> to memref<1x2x3x10xf32, strided<[144, 72, 12, 1], offset: 13>>
  linalg.pooling_nchw_sum {strides = dense<3> : tensor<2xi64>}
      ins(%input, %window : memref<1x2x8x30xf32, strided<[1080, 360, 40, 1], offset: 402>>, memref<2x3xf32>)
      outs(%output : memref<1x2x3x10xf32, strided<[144, 72, 12, 1], offset: 13>>)
  return
}

// `rows` declines a memref with gaps, so `auto` takes `direct`.
// CHECK-LABEL: @gaps
// CHECK: vector<1x2x5xf32>
func.func @gaps(%signal: memref<1x2x10xf32>, %window: memref<2xf32>, %output: memref<1x2x4xf32>) {
  %input = memref.subview %signal[0, 0, 0] [1, 2, 5] [1, 1, 2]
      : memref<1x2x10xf32> to memref<1x2x5xf32, strided<[20, 10, 2]>>
  linalg.pooling_ncw_sum ins(%input, %window : memref<1x2x5xf32, strided<[20, 10, 2]>>, memref<2xf32>)
      outs(%output : memref<1x2x4xf32>)
  return
}

// CHECK-LABEL: @slice_and_unranked
// CHECK-NOT: vector.gather
func.func @slice_and_unranked(%signal: tensor<1x2x60xf32>, %window: tensor<3xf32>,
    %start: tensor<1x2x10xf32>) -> tensor<1x2x10xf32> {
  %input = tensor.extract_slice %signal[0, 0, 0] [1, 2, 30] [1, 1, 2] : tensor<1x2x60xf32> to tensor<1x2x30xf32>
  %r = linalg.pooling_ncw_sum {strides = dense<3> : tensor<1xi64>}
      ins(%input, %window : tensor<1x2x30xf32>, tensor<3xf32>) outs(%start : tensor<1x2x10xf32>) -> tensor<1x2x10xf32>
  %unranked = tensor.cast %r : tensor<1x2x10xf32> to tensor<*xf32>
  %ranked = tensor.cast %unranked : tensor<*xf32> to tensor<1x2x10xf32>
  return %ranked : tensor<1x2x10xf32>
}
