// mlir-loupe run overlap-in-caller.mlir --function mm -o out.mlir
// Expected: declined, as @f passes one buffer twice.
func.func private @mm(%a: memref<16x16xf32>, %b: memref<16x16xf32>, %c: memref<16x16xf32>) {
  linalg.matmul ins(%a, %b : memref<16x16xf32>, memref<16x16xf32>) outs(%c : memref<16x16xf32>)
  return
}
func.func @f(%a: memref<16x16xf32>, %b: memref<16x16xf32>) {
  call @mm(%a, %b, %a) : (memref<16x16xf32>, memref<16x16xf32>, memref<16x16xf32>) -> ()
  return
}
