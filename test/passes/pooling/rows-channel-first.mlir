// Each way of loading a window, with tails. The check's inputs hold NaN and infinities.
// RUN: mlir-loupe run %s --no-cost -t pooling -o %t | FileCheck %s --check-prefix=SAME
// RUN: mlir-opt %t | FileCheck %s --check-prefix=IR --implicit-check-not=linalg.pooling --implicit-check-not=vector.transpose
// RUN: mlir-loupe run %s --no-cost -t pooling --cpu sifive-x280 | FileCheck %s --check-prefix=SAME
// RUN: mlir-loupe run %s --no-cost -t pooling --cpu sifive-p670 | FileCheck %s --check-prefix=SAME

// SAME-COUNT-8: Same results

// IR-LABEL: @contiguous
// IR: vector.transfer_read {{.*}} vector<32xf32>
// IR: arith.maximumf {{.*}} fastmath<nnan>
func.func @contiguous(%input: tensor<2x3x75xf32>, %window: tensor<3xf32>,
    %start: tensor<2x3x70xf32>) -> tensor<2x3x70xf32> {
  %r = linalg.pooling_ncw_max {dilations = dense<2> : tensor<1xi64>}
      ins(%input, %window : tensor<2x3x75xf32>, tensor<3xf32>) outs(%start : tensor<2x3x70xf32>) -> tensor<2x3x70xf32>
  return %r : tensor<2x3x70xf32>
}

// IR-LABEL: @sum_in_order
// IR: vector.shuffle
func.func @sum_in_order(%input: tensor<1x2x11x43xf32>, %window: tensor<3x3xf32>,
    %start: tensor<1x2x5x21xf32>) -> tensor<1x2x5x21xf32> {
  %r = linalg.pooling_nchw_sum {strides = dense<2> : tensor<2xi64>}
      ins(%input, %window : tensor<1x2x11x43xf32>, tensor<3x3xf32>) outs(%start : tensor<1x2x5x21xf32>) -> tensor<1x2x5x21xf32>
  return %r : tensor<1x2x5x21xf32>
}

// IR-LABEL: @rows_first
// IR: vector.extract_strided_slice
func.func @rows_first(%input: tensor<1x2x11x56xf32>, %window: tensor<3x3xf32>,
    %start: tensor<1x2x5x27xf32>) -> tensor<1x2x5x27xf32> {
  %r = linalg.pooling_nchw_max {strides = dense<2> : tensor<2xi64>}
      ins(%input, %window : tensor<1x2x11x56xf32>, tensor<3x3xf32>) outs(%start : tensor<1x2x5x27xf32>) -> tensor<1x2x5x27xf32>
  return %r : tensor<1x2x5x27xf32>
}

func.func @bytes(%input: memref<1x2x6x64xi8>, %window: memref<2x2xi8>,
    %start: memref<1x2x3x32xi8>) {
  linalg.pooling_nchw_max {strides = dense<2> : tensor<2xi64>}
      ins(%input, %window : memref<1x2x6x64xi8>, memref<2x2xi8>) outs(%start : memref<1x2x3x32xi8>)
  return
}

// IR-LABEL: @strided
// IR: vector.gather
// IR: arith.extf
func.func @strided(%input: tensor<1x3x64xf16>, %window: tensor<5xf32>,
    %start: tensor<1x3x20xf32>) -> tensor<1x3x20xf32> {
  %r = linalg.pooling_ncw_sum {strides = dense<3> : tensor<1xi64>}
      ins(%input, %window : tensor<1x3x64xf16>, tensor<5xf32>) outs(%start : tensor<1x3x20xf32>) -> tensor<1x3x20xf32>
  return %r : tensor<1x3x20xf32>
}

// IR-LABEL: @narrow_rows
// IR: tensor.collapse_shape
// IR: vector.gather
func.func @narrow_rows(%input: tensor<2x5x5x5xf32>, %window: tensor<3x3xf32>,
    %start: tensor<2x5x2x2xf32>) -> tensor<2x5x2x2xf32> {
  %r = linalg.pooling_nchw_max {strides = dense<2> : tensor<2xi64>}
      ins(%input, %window : tensor<2x5x5x5xf32>, tensor<3x3xf32>) outs(%start : tensor<2x5x2x2xf32>) -> tensor<2x5x2x2xf32>
  return %r : tensor<2x5x2x2xf32>
}

// IR-LABEL: @global_sum
// IR: arith.addi {{.*}} : vector<37xi16>
func.func @global_sum(%input: tensor<1x37x7x7xi8>, %window: tensor<7x7xi32>,
    %start: tensor<1x37x1x1xi32>) -> tensor<1x37x1x1xi32> {
  %r = linalg.pooling_nchw_sum
      ins(%input, %window : tensor<1x37x7x7xi8>, tensor<7x7xi32>) outs(%start : tensor<1x37x1x1xi32>) -> tensor<1x37x1x1xi32>
  return %r : tensor<1x37x1x1xi32>
}

// IR-LABEL: @long_window
// IR: vector.reduction <maximumf>
func.func @long_window(%input: tensor<1x3x75xf32>, %window: tensor<75xf32>,
    %start: tensor<1x3x1xf32>) -> tensor<1x3x1xf32> {
  %r = linalg.pooling_ncw_max
      ins(%input, %window : tensor<1x3x75xf32>, tensor<75xf32>) outs(%start : tensor<1x3x1xf32>) -> tensor<1x3x1xf32>
  return %r : tensor<1x3x1xf32>
}
