// RUN: mlir-loupe list %s | FileCheck %s
// RUN: mlir-loupe run %s -t pooling -o %t
// RUN: diff %s %t

// CHECK: i4 is narrower than a byte
func.func @nibbles(%input: tensor<1x4x2xi4>, %window: tensor<2xi4>,
    %start: tensor<1x3x2xi32>) -> tensor<1x3x2xi32> {
  %r = linalg.pooling_nwc_sum
      ins(%input, %window : tensor<1x4x2xi4>, tensor<2xi4>) outs(%start : tensor<1x3x2xi32>) -> tensor<1x3x2xi32>
  return %r : tensor<1x3x2xi32>
}

// CHECK: RVV has no vectors of i24
func.func @odd_width(%input: tensor<1x4x2xi24>, %window: tensor<2xi24>,
    %start: tensor<1x3x2xi24>) -> tensor<1x3x2xi24> {
  %r = linalg.pooling_nwc_max
      ins(%input, %window : tensor<1x4x2xi24>, tensor<2xi24>) outs(%start : tensor<1x3x2xi24>) -> tensor<1x3x2xi24>
  return %r : tensor<1x3x2xi24>
}

// CHECK: RVV has no vectors of complex<f32>
func.func @complex(%input: tensor<1x4x2xcomplex<f32>>, %window: tensor<2xf32>,
    %start: tensor<1x3x2xcomplex<f32>>) -> tensor<1x3x2xcomplex<f32>> {
  %r = linalg.pooling_nwc_sum
      ins(%input, %window : tensor<1x4x2xcomplex<f32>>, tensor<2xf32>) outs(%start : tensor<1x3x2xcomplex<f32>>) -> tensor<1x3x2xcomplex<f32>>
  return %r : tensor<1x3x2xcomplex<f32>>
}

// CHECK: tensor<1x0x4xf32> is empty
func.func @empty(%input: tensor<1x0x4xf32>, %window: tensor<2xf32>,
    %start: tensor<1x0x3xf32>) -> tensor<1x0x3xf32> {
  %r = linalg.pooling_ncw_sum
      ins(%input, %window : tensor<1x0x4xf32>, tensor<2xf32>) outs(%start : tensor<1x0x3xf32>) -> tensor<1x0x3xf32>
  return %r : tensor<1x0x3xf32>
}

// CHECK: a tensor has an encoding
func.func @encoded(%input: tensor<1x2x4xf32, "packed">, %window: tensor<2xf32>,
    %start: tensor<1x2x3xf32>) -> tensor<1x2x3xf32> {
  %r = linalg.pooling_ncw_sum
      ins(%input, %window : tensor<1x2x4xf32, "packed">, tensor<2xf32>) outs(%start : tensor<1x2x3xf32>) -> tensor<1x2x3xf32>
  return %r : tensor<1x2x3xf32>
}

// CHECK: the last dimension of {{.*}} may have gaps
func.func @gaps(%input: memref<1x4x2xf32, strided<[16, 4, 2]>>, %window: memref<2xf32>,
    %start: memref<1x3x2xf32>) {
  linalg.pooling_nwc_sum
      ins(%input, %window : memref<1x4x2xf32, strided<[16, 4, 2]>>, memref<2xf32>) outs(%start : memref<1x3x2xf32>)
  return
}

// CHECK: its output may overlap an input
func.func @in_place(%a: memref<1x4x18xf32>, %w: memref<3xf32>) {
  %o = memref.subview %a[0, 0, 2] [1, 4, 16] [1, 1, 1] :
      memref<1x4x18xf32> to memref<1x4x16xf32, strided<[72, 18, 1], offset: 2>>
  linalg.pooling_ncw_sum ins(%a, %w : memref<1x4x18xf32>, memref<3xf32>)
      outs(%o : memref<1x4x16xf32, strided<[72, 18, 1], offset: 2>>)
  return
}
