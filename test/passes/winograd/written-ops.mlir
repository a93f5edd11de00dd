// Each op alone gives what MLIR's own decomposition gives, scale factors included.
// RUN: mlir-loupe run %s --no-cost -t winograd:tile=2 -o %t | FileCheck %s
// RUN: mlir-opt %t | not grep linalg.winograd
// CHECK-COUNT-10: Same results

// RUN: mlir-loupe run %s --no-cost -t winograd:decompose=false -o %t | FileCheck %s --check-prefix=ALREADY
// RUN: cmp %s %t
// ALREADY: it is already a Winograd op, and there is nothing to tile

func.func @filter_f_2_3(%source: tensor<3x3x3x2xf32>, %start: tensor<4x4x2x3xf32>) -> tensor<4x4x2x3xf32> {
  %r = linalg.winograd_filter_transform fmr(F_2_3) ins(%source : tensor<3x3x3x2xf32>)
      outs(%start : tensor<4x4x2x3xf32>) -> tensor<4x4x2x3xf32>
  return %r : tensor<4x4x2x3xf32>
}

func.func @input_f_2_3(%source: tensor<1x8x4x2xf32>, %start: tensor<4x4x3x1x1x2xf32>) -> tensor<4x4x3x1x1x2xf32> {
  %r = linalg.winograd_input_transform fmr(F_2_3) ins(%source : tensor<1x8x4x2xf32>)
      outs(%start : tensor<4x4x3x1x1x2xf32>) -> tensor<4x4x3x1x1x2xf32>
  return %r : tensor<4x4x3x1x1x2xf32>
}

func.func @output_f_2_3(%source: tensor<4x4x1x3x1x2xf32>, %start: tensor<1x2x6x2xf32>) -> tensor<1x2x6x2xf32> {
  %r = linalg.winograd_output_transform fmr(F_2_3) ins(%source : tensor<4x4x1x3x1x2xf32>)
      outs(%start : tensor<1x2x6x2xf32>) -> tensor<1x2x6x2xf32>
  return %r : tensor<1x2x6x2xf32>
}

func.func @filter_f_4_3(%source: tensor<3x3x3x2xf32>, %start: tensor<6x6x2x3xf32>) -> tensor<6x6x2x3xf32> {
  %r = linalg.winograd_filter_transform fmr(F_4_3) ins(%source : tensor<3x3x3x2xf32>)
      outs(%start : tensor<6x6x2x3xf32>) -> tensor<6x6x2x3xf32>
  return %r : tensor<6x6x2x3xf32>
}

func.func @input_f_4_3(%source: tensor<1x14x6x2xf32>, %start: tensor<6x6x3x1x1x2xf32>) -> tensor<6x6x3x1x1x2xf32> {
  %r = linalg.winograd_input_transform fmr(F_4_3) ins(%source : tensor<1x14x6x2xf32>)
      outs(%start : tensor<6x6x3x1x1x2xf32>) -> tensor<6x6x3x1x1x2xf32>
  return %r : tensor<6x6x3x1x1x2xf32>
}

func.func @output_f_4_3(%source: tensor<6x6x1x3x1x2xf32>, %start: tensor<1x4x12x2xf32>) -> tensor<1x4x12x2xf32> {
  %r = linalg.winograd_output_transform fmr(F_4_3) ins(%source : tensor<6x6x1x3x1x2xf32>)
      outs(%start : tensor<1x4x12x2xf32>) -> tensor<1x4x12x2xf32>
  return %r : tensor<1x4x12x2xf32>
}

func.func @filter_f_2_5(%source: tensor<3x5x5x2xf32>, %start: tensor<6x6x2x3xf32>) -> tensor<6x6x2x3xf32> {
  %r = linalg.winograd_filter_transform fmr(F_2_5) ins(%source : tensor<3x5x5x2xf32>)
      outs(%start : tensor<6x6x2x3xf32>) -> tensor<6x6x2x3xf32>
  return %r : tensor<6x6x2x3xf32>
}

func.func @input_f_2_5(%source: tensor<1x10x6x2xf32>, %start: tensor<6x6x3x1x1x2xf32>) -> tensor<6x6x3x1x1x2xf32> {
  %r = linalg.winograd_input_transform fmr(F_2_5) ins(%source : tensor<1x10x6x2xf32>)
      outs(%start : tensor<6x6x3x1x1x2xf32>) -> tensor<6x6x3x1x1x2xf32>
  return %r : tensor<6x6x3x1x1x2xf32>
}

func.func @output_f_2_5(%source: tensor<6x6x1x3x1x2xf32>, %start: tensor<1x2x6x2xf32>) -> tensor<1x2x6x2xf32> {
  %r = linalg.winograd_output_transform fmr(F_2_5) ins(%source : tensor<6x6x1x3x1x2xf32>)
      outs(%start : tensor<1x2x6x2xf32>) -> tensor<1x2x6x2xf32>
  return %r : tensor<1x2x6x2xf32>
}

func.func @output_one_row(%source: tensor<1x6x3x2x1x2xf32>, %start: tensor<1x3x8x2xf32>) -> tensor<1x3x8x2xf32> {
  %r = linalg.winograd_output_transform fmr(F_4_3) ins(%source : tensor<1x6x3x2x1x2xf32>)
      outs(%start : tensor<1x3x8x2xf32>) -> tensor<1x3x8x2xf32>
  return %r : tensor<1x3x8x2xf32>
}
