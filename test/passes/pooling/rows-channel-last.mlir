// Each kind of reduction and cast.
// RUN: mlir-loupe run %s --no-cost -t pooling -o %t | FileCheck %s --check-prefix=SAME
// RUN: mlir-opt %t | FileCheck %s --check-prefix=IR --implicit-check-not=linalg.pooling --implicit-check-not=vector.transpose
// RUN: mlir-loupe run %s --no-cost -t pooling --cpu sifive-x280 | FileCheck %s --check-prefix=SAME

// SAME-COUNT-7: Same results

func.func @overlapping(%input: tensor<1x5x11x21xf32>, %window: tensor<3x3xf32>,
    %start: tensor<1x3x9x21xf32>) -> tensor<1x3x9x21xf32> {
  %r = linalg.pooling_nhwc_min
      ins(%input, %window : tensor<1x5x11x21xf32>, tensor<3x3xf32>) outs(%start : tensor<1x3x9x21xf32>) -> tensor<1x3x9x21xf32>
  return %r : tensor<1x3x9x21xf32>
}

func.func @oversized(%input: memref<2x8x12x9xf64>, %window: memref<2x3xf64>,
    %start: memref<2x2x3x9xf64>) {
  linalg.pooling_nhwc_sum {strides = dense<[3, 2]> : tensor<2xi64>, dilations = dense<[2, 2]> : tensor<2xi64>}
      ins(%input, %window : memref<2x8x12x9xf64>, memref<2x3xf64>) outs(%start : memref<2x2x3x9xf64>)
  return
}

// IR-LABEL: @unsigned_widening
// IR: arith.extui
// IR: arith.maxui
func.func @unsigned_widening(%input: tensor<1x9x40xi8>, %window: tensor<3xi8>,
    %start: tensor<1x4x40xi32>) -> tensor<1x4x40xi32> {
  %r = linalg.pooling_nwc_max_unsigned {strides = dense<2> : tensor<1xi64>}
      ins(%input, %window : tensor<1x9x40xi8>, tensor<3xi8>) outs(%start : tensor<1x4x40xi32>) -> tensor<1x4x40xi32>
  return %r : tensor<1x4x40xi32>
}

func.func @unsigned_minimum(%input: tensor<1x4x4x20xi16>, %window: tensor<2x2xi16>,
    %start: tensor<1x2x2x20xi16>) -> tensor<1x2x2x20xi16> {
  %r = linalg.pooling_nhwc_min_unsigned {strides = dense<2> : tensor<2xi64>}
      ins(%input, %window : tensor<1x4x4x20xi16>, tensor<2x2xi16>) outs(%start : tensor<1x2x2x20xi16>) -> tensor<1x2x2x20xi16>
  return %r : tensor<1x2x2x20xi16>
}

// IR-LABEL: @too_many_bytes_for_16_bits
// IR-NOT: xi16
// IR: return
func.func @too_many_bytes_for_16_bits(%input: tensor<1x17x17x8xi8>, %window: tensor<17x17xi8>,
    %start: tensor<1x1x1x8xi32>) -> tensor<1x1x1x8xi32> {
  %r = linalg.pooling_nhwc_sum
      ins(%input, %window : tensor<1x17x17x8xi8>, tensor<17x17xi8>) outs(%start : tensor<1x1x1x8xi32>) -> tensor<1x1x1x8xi32>
  return %r : tensor<1x1x1x8xi32>
}

func.func @volume(%input: tensor<1x4x4x5x8xf16>, %window: tensor<2x2x2xf16>,
    %start: tensor<1x2x2x2x8xf16>) -> tensor<1x2x2x2x8xf16> {
  %r = linalg.pooling_ndhwc_max {strides = dense<2> : tensor<3xi64>}
      ins(%input, %window : tensor<1x4x4x5x8xf16>, tensor<2x2x2xf16>) outs(%start : tensor<1x2x2x2x8xf16>) -> tensor<1x2x2x2x8xf16>
  return %r : tensor<1x2x2x2x8xf16>
}

// IR-LABEL: @three_channels
// IR: tensor.collapse_shape {{.*}} into tensor<1x4x45xf32>
func.func @three_channels(%input: tensor<1x4x15x3xf32>, %window: tensor<3x3xf32>,
    %start: tensor<1x2x11x3xf32>) -> tensor<1x2x11x3xf32> {
  %r = linalg.pooling_nhwc_sum {dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%input, %window : tensor<1x4x15x3xf32>, tensor<3x3xf32>) outs(%start : tensor<1x2x11x3xf32>) -> tensor<1x2x11x3xf32>
  return %r : tensor<1x2x11x3xf32>
}
