// mlir-loupe diff f64-in-f32.a.mlir f64-in-f32.b.mlir --no-cost
// Expected: different (f64 computed in f32).
func.func @f(%a: tensor<16x16xf64>, %b: tensor<16x16xf64>, %c: tensor<16x16xf64>) -> tensor<16x16xf64> {
  %a1 = arith.truncf %a : tensor<16x16xf64> to tensor<16x16xf32>
  %b1 = arith.truncf %b : tensor<16x16xf64> to tensor<16x16xf32>
  %c1 = arith.truncf %c : tensor<16x16xf64> to tensor<16x16xf32>
  %r = linalg.matmul ins(%a1, %b1 : tensor<16x16xf32>, tensor<16x16xf32>) outs(%c1 : tensor<16x16xf32>) -> tensor<16x16xf32>
  %e = arith.extf %r : tensor<16x16xf32> to tensor<16x16xf64>
  return %e : tensor<16x16xf64>
}
