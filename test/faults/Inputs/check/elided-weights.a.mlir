// mlir-loupe diff elided-weights.a.mlir elided-weights.b.mlir --no-cost
// Expected: different, as one of two weights is dropped.
func.func @f(%a: tensor<64xf32>) -> tensor<64xf32> {
  %w = arith.constant dense_resource<__elided__> : tensor<64xf32>
  %v = arith.constant dense_resource<__elided__> : tensor<64xf32>
  %s = arith.mulf %a, %v : tensor<64xf32>
  %0 = arith.addf %s, %w : tensor<64xf32>
  return %0 : tensor<64xf32>
}
