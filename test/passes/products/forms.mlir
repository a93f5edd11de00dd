// Forms that the property test does not draw, and what is declined.
// RUN: mlir-loupe run %s -t convolution -t matmul --no-cost | FileCheck %s

// CHECK-LABEL: @quantized:
// CHECK: Same results: {{.*}} largest error 0
func.func @quantized(%x: tensor<1x9x9x5xi8>, %w: tensor<3x3x5x20xi8>, %xzero: i32, %wzero: i32, %o: tensor<1x7x7x20xi32>) -> tensor<1x7x7x20xi32> {
  %r = linalg.conv_2d_nhwc_hwcf_q ins(%x, %w, %xzero, %wzero : tensor<1x9x9x5xi8>, tensor<3x3x5x20xi8>, i32, i32)
      outs(%o : tensor<1x7x7x20xi32>) -> tensor<1x7x7x20xi32>
  return %r : tensor<1x7x7x20xi32>
}

// CHECK-LABEL: @volume:
// CHECK: Same results
func.func @volume(%x: memref<1x3x6x6x9xf32>, %w: memref<20x3x2x3x3xf32>, %o: memref<1x20x5x4x7xf32>) {
  linalg.conv_3d_ncdhw_fcdhw ins(%x, %w : memref<1x3x6x6x9xf32>, memref<20x3x2x3x3xf32>) outs(%o : memref<1x20x5x4x7xf32>)
  return
}

// CHECK-LABEL: @packed:
// CHECK: Same results
func.func @packed(%a: tensor<2x5x4x1xf32>, %b: tensor<3x5x16x1xf32>, %c: tensor<2x3x4x16xf32>) -> tensor<2x3x4x16xf32> {
  %r = linalg.mmt4d ins(%a, %b : tensor<2x5x4x1xf32>, tensor<3x5x16x1xf32>) outs(%c : tensor<2x3x4x16xf32>) -> tensor<2x3x4x16xf32>
  return %r : tensor<2x3x4x16xf32>
}

// CHECK-LABEL: @filled:
// CHECK-NEXT: along each sum {{.*}} the fill of its output became the starting value
// CHECK: Same results
func.func @filled(%a: tensor<10x100xf32>, %x: tensor<100xf32>, %start: f32) -> tensor<10xf32> {
  %empty = tensor.empty() : tensor<10xf32>
  %y = linalg.fill ins(%start : f32) outs(%empty : tensor<10xf32>) -> tensor<10xf32>
  %r = linalg.matvec ins(%a, %x : tensor<10x100xf32>, tensor<100xf32>) outs(%y : tensor<10xf32>) -> tensor<10xf32>
  return %r : tensor<10xf32>
}

// CHECK-LABEL: Not applied
// CHECK-NEXT: it needs static shapes, and has memref<?x8xf32>
// CHECK-NEXT: may have gaps
// CHECK-NEXT: in bf16
// CHECK-NEXT: narrower than a byte
func.func @declined(%d: memref<?x8xf32>, %m: memref<8x8xf32>, %g: memref<8x8xf32, strided<[16, 2]>>, %h: memref<8x8xbf16>, %o: memref<8x8xbf16>, %b: memref<8x8xi1>) {
  linalg.matmul ins(%d, %m : memref<?x8xf32>, memref<8x8xf32>) outs(%d : memref<?x8xf32>)
  linalg.matmul ins(%m, %m : memref<8x8xf32>, memref<8x8xf32>) outs(%g : memref<8x8xf32, strided<[16, 2]>>)
  linalg.matmul ins(%h, %h : memref<8x8xbf16>, memref<8x8xbf16>) outs(%o : memref<8x8xbf16>)
  linalg.matmul ins(%b, %b : memref<8x8xi1>, memref<8x8xi1>) outs(%b : memref<8x8xi1>)
  return
}
