// mlir-loupe run overlap-view.mlir -t matmul
// Expected: declined, as the buffers overlap.
func.func @f(%a: memref<16x16xf32>, %b: memref<16x16xf32>) {
  %z = arith.constant 0 : index
  %p = memref.alloc() : memref<1024xi8>
  %x = memref.view %p[%z][] : memref<1024xi8> to memref<16x16xf32>
  %y = memref.view %p[%z][] : memref<1024xi8> to memref<16x16xf32>
  memref.copy %a, %x : memref<16x16xf32> to memref<16x16xf32>
  linalg.matmul ins(%x, %b : memref<16x16xf32>, memref<16x16xf32>) outs(%y : memref<16x16xf32>)
  memref.copy %y, %a : memref<16x16xf32> to memref<16x16xf32>
  memref.dealloc %p : memref<1024xi8>
  return
}
