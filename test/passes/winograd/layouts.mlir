// Every layout, filter shape and edge, in each form. The check fills the bias with non-zero values.
// RUN: mlir-loupe run %s --no-cost -t winograd:lanes=channels -o %t.loops | FileCheck %s
// RUN: mlir-loupe run %s --no-cost -t winograd:lanes=tiles,tile=2 -o %t.tiled | FileCheck %s
// RUN: mlir-loupe run %s --no-cost -t winograd:decompose=false -o %t.ops | FileCheck %s
// RUN: mlir-opt %t.loops | FileCheck %s --check-prefix=LOOPS --implicit-check-not=linalg.conv --implicit-check-not=linalg.winograd --implicit-check-not=' bufferization.'
// RUN: mlir-opt %t.tiled | FileCheck %s --check-prefix=LOOPS --implicit-check-not=linalg.conv --implicit-check-not=linalg.winograd --implicit-check-not=' bufferization.'
// RUN: mlir-opt %t.ops | FileCheck %s --check-prefix=OPS --implicit-check-not=linalg.conv --implicit-check-not=scf.for

// CHECK-COUNT-8: Same results
// LOOPS: vector.fma
// OPS-COUNT-8: linalg.batch_matmul

func.func @whole_tiles(%input: tensor<1x10x6x3xf32>, %filter: tensor<35x3x3x3xf32>,
    %bias: tensor<1x8x4x35xf32>) -> tensor<1x8x4x35xf32> {
  %r = linalg.conv_2d_nhwc_fhwc ins(%input, %filter : tensor<1x10x6x3xf32>, tensor<35x3x3x3xf32>)
      outs(%bias : tensor<1x8x4x35xf32>) -> tensor<1x8x4x35xf32>
  return %r : tensor<1x8x4x35xf32>
}

func.func @padded_and_oversized(%input: tensor<2x9x10x3xf32>, %filter: tensor<3x3x3x2xf32>,
    %bias: tensor<2x5x7x2xf32>) -> tensor<2x5x7x2xf32> {
  %r = linalg.conv_2d_nhwc_hwcf ins(%input, %filter : tensor<2x9x10x3xf32>, tensor<3x3x3x2xf32>)
      outs(%bias : tensor<2x5x7x2xf32>) -> tensor<2x5x7x2xf32>
  return %r : tensor<2x5x7x2xf32>
}

func.func @channel_first_5x5(%input: tensor<1x2x9x10xf64>, %filter: tensor<3x2x5x5xf64>,
    %bias: tensor<1x3x5x6xf64>) -> tensor<1x3x5x6xf64> {
  %r = linalg.conv_2d_nchw_fchw ins(%input, %filter : tensor<1x2x9x10xf64>, tensor<3x2x5x5xf64>)
      outs(%bias : tensor<1x3x5x6xf64>) -> tensor<1x3x5x6xf64>
  return %r : tensor<1x3x5x6xf64>
}

func.func @one_row(%input: tensor<3x2x3x9xf32>, %filter: tensor<2x2x1x3xf32>,
    %bias: tensor<3x2x3x7xf32>) -> tensor<3x2x3x7xf32> {
  %r = linalg.conv_2d_nchw_fchw ins(%input, %filter : tensor<3x2x3x9xf32>, tensor<2x2x1x3xf32>)
      outs(%bias : tensor<3x2x3x7xf32>) -> tensor<3x2x3x7xf32>
  return %r : tensor<3x2x3x7xf32>
}

func.func @one_column(%input: memref<1x10x3x3xf32>, %filter: memref<5x1x3x2xf32>,
    %bias: memref<1x6x3x2xf32>) {
  linalg.conv_2d_nhwc_hwcf ins(%input, %filter : memref<1x10x3x3xf32>, memref<5x1x3x2xf32>)
      outs(%bias : memref<1x6x3x2xf32>)
  return
}

func.func @widening(%input: tensor<1x6x6x2xf16>, %filter: tensor<2x3x3x2xf16>,
    %bias: tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32> {
  %r = linalg.conv_2d_nhwc_fhwc ins(%input, %filter : tensor<1x6x6x2xf16>, tensor<2x3x3x2xf16>)
      outs(%bias : tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  return %r : tensor<1x4x4x2xf32>
}

func.func @channel_first_memref(%input: memref<1x3x8x7xf32>, %filter: memref<2x3x3x3xf32>,
    %bias: memref<1x2x6x5xf32>) {
  linalg.conv_2d_nchw_fchw ins(%input, %filter : memref<1x3x8x7xf32>, memref<2x3x3x3xf32>)
      outs(%bias : memref<1x2x6x5xf32>)
  return
}

// Only the middle of the output may change.
func.func @views(%image: memref<1x8x8x2xf32>, %filter: memref<2x3x3x2xf32>, %canvas: memref<1x6x6x2xf32>) {
  %input = memref.subview %image[0, 1, 2, 0] [1, 6, 6, 2] [1, 1, 1, 1]
      : memref<1x8x8x2xf32> to memref<1x6x6x2xf32, strided<[128, 16, 2, 1], offset: 20>>
  %middle = memref.subview %canvas[0, 1, 1, 0] [1, 4, 4, 2] [1, 1, 1, 1]
      : memref<1x6x6x2xf32> to memref<1x4x4x2xf32, strided<[72, 12, 2, 1], offset: 14>>
  linalg.conv_2d_nhwc_fhwc
      ins(%input, %filter : memref<1x6x6x2xf32, strided<[128, 16, 2, 1], offset: 20>>, memref<2x3x3x2xf32>)
      outs(%middle : memref<1x4x4x2xf32, strided<[72, 12, 2, 1], offset: 14>>)
  return
}
