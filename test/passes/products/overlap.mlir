// An op that reads what it writes is declined. Views of one buffer that lie apart are not.
// RUN: mlir-loupe run %s -t matmul --no-cost | FileCheck %s

// CHECK-DAG: Line 6,{{.*}}its output may overlap an input
func.func @own_input(%a: memref<16x16xf32>, %b: memref<16x16xf32>) {
  linalg.matmul ins(%a, %b : memref<16x16xf32>, memref<16x16xf32>)
      outs(%a : memref<16x16xf32>)
  return
}

// CHECK-DAG: Line 15,{{.*}}its output may overlap an input
func.func @shifted_view(%a: memref<32x16xf32>, %b: memref<16x16xf32>) {
  %x = memref.subview %a[0, 0] [16, 16] [1, 1] : memref<32x16xf32> to memref<16x16xf32, strided<[16, 1]>>
  %y = memref.subview %a[4, 0] [16, 16] [1, 1] : memref<32x16xf32> to memref<16x16xf32, strided<[16, 1], offset: 64>>
  linalg.matmul ins(%x, %b : memref<16x16xf32, strided<[16, 1]>>, memref<16x16xf32>)
      outs(%y : memref<16x16xf32, strided<[16, 1], offset: 64>>)
  return
}

// CHECK-DAG: @other_half:
// CHECK-DAG: Same results
func.func @other_half(%a: memref<32x16xf32>, %b: memref<16x16xf32>) {
  %x = memref.subview %a[0, 0] [16, 16] [1, 1] : memref<32x16xf32> to memref<16x16xf32, strided<[16, 1]>>
  %y = memref.subview %a[16, 0] [16, 16] [1, 1] : memref<32x16xf32> to memref<16x16xf32, strided<[16, 1], offset: 256>>
  linalg.matmul ins(%x, %b : memref<16x16xf32, strided<[16, 1]>>, memref<16x16xf32>)
      outs(%y : memref<16x16xf32, strided<[16, 1], offset: 256>>)
  return
}
