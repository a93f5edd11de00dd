// mlir-loupe run overlap-nested-subview.mlir -t matmul
// Expected: declined, as the buffers overlap.
func.func @f(%w: memref<24x16xf32>, %b: memref<16x16xf32>) {
  %x = memref.subview %w[0,0][16,16][1,1] : memref<24x16xf32> to memref<16x16xf32, strided<[16,1], offset: 0>>
  %p = memref.subview %w[2,0][20,16][1,1] : memref<24x16xf32> to memref<20x16xf32, strided<[16,1], offset: 32>>
  %y = memref.subview %p[2,0][16,16][1,1] : memref<20x16xf32, strided<[16,1], offset: 32>> to memref<16x16xf32, strided<[16,1], offset: 64>>
  linalg.matmul ins(%x, %b : memref<16x16xf32, strided<[16,1], offset: 0>>, memref<16x16xf32>) outs(%y : memref<16x16xf32, strided<[16,1], offset: 64>>)
  return
}
