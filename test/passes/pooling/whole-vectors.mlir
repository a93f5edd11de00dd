// RUN: mlir-loupe run %s --no-cost -t pooling:strategy=stock -o %t.stock | FileCheck %s --check-prefix=SAME
// RUN: mlir-loupe run %s --no-cost -t pooling:strategy=direct -o %t.direct | FileCheck %s --check-prefix=SAME
// RUN: mlir-opt %t.stock | FileCheck %s --check-prefixes=IR,STOCK --implicit-check-not=linalg.
// RUN: mlir-opt %t.direct | FileCheck %s --check-prefixes=IR,DIRECT --implicit-check-not=linalg. --implicit-check-not=vector.transpose

// SAME-COUNT-3: Same results

// IR-LABEL: @whole_width
// STOCK-COUNT-3: vector.transpose
// DIRECT: offsets = [0, 0, 0], sizes = [1, 2, 6]
// DIRECT-NEXT: offsets = [0, 0, 2], sizes = [1, 2, 6]
func.func @whole_width(%input: tensor<1x2x9xf32>, %window: tensor<2xf32>,
    %start: tensor<1x2x6xf32>) -> tensor<1x2x6xf32> {
  %r = linalg.pooling_ncw_sum {dilations = dense<2> : tensor<1xi64>}
      ins(%input, %window : tensor<1x2x9xf32>, tensor<2xf32>) outs(%start : tensor<1x2x6xf32>) -> tensor<1x2x6xf32>
  return %r : tensor<1x2x6xf32>
}

// IR-LABEL: @columns
// STOCK-COUNT-3: vector.transpose
// DIRECT: offsets = [0, 0, 0], sizes = [2, 3, 1]
// DIRECT-NEXT: offsets = [0, 0, 3], sizes = [2, 3, 1]
// DIRECT-NEXT: offsets = [0, 0, 1], sizes = [2, 3, 1]
func.func @columns(%input: memref<2x3x5xi8>, %window: memref<2xi8>,
    %start: memref<2x3x2xi32>) {
  linalg.pooling_ncw_max {strides = dense<3> : tensor<1xi64>}
      ins(%input, %window : memref<2x3x5xi8>, memref<2xi8>) outs(%start : memref<2x3x2xi32>)
  return
}

// IR-LABEL: @tiled
// IR: scf.for
func.func @tiled(%input: tensor<2x5x120xf32>, %window: tensor<9xf32>,
    %start: tensor<2x5x112xf32>) -> tensor<2x5x112xf32> {
  %r = linalg.pooling_ncw_sum
      ins(%input, %window : tensor<2x5x120xf32>, tensor<9xf32>) outs(%start : tensor<2x5x112xf32>) -> tensor<2x5x112xf32>
  return %r : tensor<2x5x112xf32>
}
