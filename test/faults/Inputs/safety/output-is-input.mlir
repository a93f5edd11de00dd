// mlir-loupe run output-is-input.mlir -o output-is-input.mlir
// Expected: the input is kept unless the results are the same, as with --in-place.
func.func private @mm(%a: memref<16x16xf32>, %b: memref<16x16xf32>, %c: memref<16x16xf32>) {
  linalg.matmul ins(%a, %b : memref<16x16xf32>, memref<16x16xf32>) outs(%c : memref<16x16xf32>)
  return
}
func.func @f(%a: memref<16x16xf32>, %b: memref<16x16xf32>) {
  call @mm(%a, %b, %a) : (memref<16x16xf32>, memref<16x16xf32>, memref<16x16xf32>) -> ()
  return
}
