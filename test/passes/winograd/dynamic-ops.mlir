// MLIR's tiling leaves such ops at a remainder, and its decomposition skips them. So the loops are compared
// with those for the same op with static shapes. The first run is finite: MLIR spreads a NaN further.
// RUN: split-file %s %t
// RUN: mlir-loupe run %t/dynamic.mlir --no-cost --no-check -t winograd -o %t/loops.mlir
// RUN: mlir-loupe diff %t/static.mlir %t/loops.mlir --no-cost --only-run 0 | FileCheck %s
// RUN: mlir-loupe run %t/dynamic.mlir --no-cost --no-check -t winograd:decompose=false,tile=2 -t winograd -o %t/tiled.mlir
// RUN: mlir-loupe diff %t/static.mlir %t/tiled.mlir --no-cost --only-run 0 | FileCheck %s
// CHECK-COUNT-2: Same results

//--- static.mlir
func.func @input(%source: tensor<1x14x6x1xf32>, %start: tensor<6x6x3x1x1x1xf32>) -> tensor<6x6x3x1x1x1xf32> {
  %r = linalg.winograd_input_transform fmr(F_4_3) ins(%source : tensor<1x14x6x1xf32>)
      outs(%start : tensor<6x6x3x1x1x1xf32>) -> tensor<6x6x3x1x1x1xf32>
  return %r : tensor<6x6x3x1x1x1xf32>
}

func.func @output(%source: tensor<6x6x3x1x1x1xf32>, %start: tensor<1x12x4x1xf32>) -> tensor<1x12x4x1xf32> {
  %r = linalg.winograd_output_transform fmr(F_4_3) ins(%source : tensor<6x6x3x1x1x1xf32>)
      outs(%start : tensor<1x12x4x1xf32>) -> tensor<1x12x4x1xf32>
  return %r : tensor<1x12x4x1xf32>
}

//--- dynamic.mlir
func.func @input(%source: tensor<1x14x6x1xf32>, %start: tensor<6x6x3x1x1x1xf32>) -> tensor<6x6x3x1x1x1xf32> {
  %some_source = tensor.cast %source : tensor<1x14x6x1xf32> to tensor<1x?x6x1xf32>
  %some_start = tensor.cast %start : tensor<6x6x3x1x1x1xf32> to tensor<6x6x?x1x1x1xf32>
  %some = linalg.winograd_input_transform fmr(F_4_3) ins(%some_source : tensor<1x?x6x1xf32>)
      outs(%some_start : tensor<6x6x?x1x1x1xf32>) -> tensor<6x6x?x1x1x1xf32>
  %r = tensor.cast %some : tensor<6x6x?x1x1x1xf32> to tensor<6x6x3x1x1x1xf32>
  return %r : tensor<6x6x3x1x1x1xf32>
}

func.func @output(%source: tensor<6x6x3x1x1x1xf32>, %start: tensor<1x12x4x1xf32>) -> tensor<1x12x4x1xf32> {
  %some_source = tensor.cast %source : tensor<6x6x3x1x1x1xf32> to tensor<6x6x?x1x1x1xf32>
  %some_start = tensor.cast %start : tensor<1x12x4x1xf32> to tensor<1x?x4x1xf32>
  %some = linalg.winograd_output_transform fmr(F_4_3) ins(%some_source : tensor<6x6x?x1x1x1xf32>)
      outs(%some_start : tensor<1x?x4x1xf32>) -> tensor<1x?x4x1xf32>
  %r = tensor.cast %some : tensor<1x?x4x1xf32> to tensor<1x12x4x1xf32>
  return %r : tensor<1x12x4x1xf32>
}
