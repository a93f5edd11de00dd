// Sizes that are known only at run time.
// RUN: mlir-loupe run %s --no-cost -t pooling -o %t | FileCheck %s --check-prefix=SAME
// RUN: mlir-opt %t | FileCheck %s --check-prefix=IR --implicit-check-not=linalg.pooling --implicit-check-not=vector.transpose
// RUN: mlir-loupe run %s --no-cost -t pooling --cpu sifive-x280 | FileCheck %s --check-prefix=SAME
// RUN: mlir-loupe run %s --no-cost -t pooling:strategy=stock | FileCheck %s --check-prefix=SAME

// SAME-COUNT-7: Same results

// IR-LABEL: @everything
// IR: vector.create_mask
func.func @everything(%input: tensor<?x?x?x?xf32>, %window: tensor<3x3xf32>,
    %start: tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32> {
  %r = linalg.pooling_nchw_max {strides = dense<2> : tensor<2xi64>}
      ins(%input, %window : tensor<?x?x?x?xf32>, tensor<3x3xf32>) outs(%start : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  return %r : tensor<?x?x?x?xf32>
}

func.func @strided(%input: memref<1x2x?xf32>, %window: memref<3xf32>,
    %start: memref<1x2x?xf32>) {
  linalg.pooling_ncw_sum {strides = dense<3> : tensor<1xi64>}
      ins(%input, %window : memref<1x2x?xf32>, memref<3xf32>) outs(%start : memref<1x2x?xf32>)
  return
}

func.func @channels(%input: tensor<?x4x4x?xf32>, %window: tensor<2x2xf32>,
    %start: tensor<?x2x2x?xf32>) -> tensor<?x2x2x?xf32> {
  %r = linalg.pooling_nhwc_sum {strides = dense<2> : tensor<2xi64>}
      ins(%input, %window : tensor<?x4x4x?xf32>, tensor<2x2xf32>) outs(%start : tensor<?x2x2x?xf32>) -> tensor<?x2x2x?xf32>
  return %r : tensor<?x2x2x?xf32>
}

func.func @window(%input: tensor<1x?x8xf32>, %window: tensor<?xf32>,
    %start: tensor<1x?x8xf32>) -> tensor<1x?x8xf32> {
  %r = linalg.pooling_nwc_max
      ins(%input, %window : tensor<1x?x8xf32>, tensor<?xf32>) outs(%start : tensor<1x?x8xf32>) -> tensor<1x?x8xf32>
  return %r : tensor<1x?x8xf32>
}

func.func @batch(%input: tensor<?x3x3x3xf32>, %window: tensor<3x3xf32>,
    %start: tensor<?x3x1x1xf32>) -> tensor<?x3x1x1xf32> {
  %r = linalg.pooling_nchw_sum
      ins(%input, %window : tensor<?x3x3x3xf32>, tensor<3x3xf32>) outs(%start : tensor<?x3x1x1xf32>) -> tensor<?x3x1x1xf32>
  return %r : tensor<?x3x1x1xf32>
}

// MLIR crashes on an expand_shape to two unknown sizes.
// IR-LABEL: @batch_and_channels
// IR-NOT: tensor.expand_shape
// IR: return
func.func @batch_and_channels(%input: tensor<?x?x4xf32>, %window: tensor<4xf32>,
    %start: tensor<?x?x1xf32>) -> tensor<?x?x1xf32> {
  %r = linalg.pooling_ncw_sum
      ins(%input, %window : tensor<?x?x4xf32>, tensor<4xf32>) outs(%start : tensor<?x?x1xf32>) -> tensor<?x?x1xf32>
  return %r : tensor<?x?x1xf32>
}

func.func @global(%input: tensor<1x2x?xi32>, %window: tensor<?xi32>,
    %start: tensor<1x2x1xi32>) -> tensor<1x2x1xi32> {
  %r = linalg.pooling_ncw_max
      ins(%input, %window : tensor<1x2x?xi32>, tensor<?xi32>) outs(%start : tensor<1x2x1xi32>) -> tensor<1x2x1xi32>
  return %r : tensor<1x2x1xi32>
}
