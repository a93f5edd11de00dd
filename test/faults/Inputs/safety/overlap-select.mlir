// mlir-loupe run overlap-select.mlir -t matmul
// Expected: declined, as the buffers overlap.
func.func @f(%a: memref<16x16xf32>, %b: memref<16x16xf32>, %c: memref<16x16xf32>, %k: i32) {
  %t = arith.trunci %k : i32 to i1
  %v = arith.select %t, %a, %c : memref<16x16xf32>
  linalg.matmul ins(%v, %b : memref<16x16xf32>, memref<16x16xf32>) outs(%a : memref<16x16xf32>)
  return
}
