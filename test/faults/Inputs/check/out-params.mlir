// mlir-loupe run out-params.mlir --no-cost --passes 'one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map},buffer-results-to-out-params{modify-public-functions}'
// Expected: same.
func.func @f(%a: tensor<37x50xf32>, %b: tensor<50x29xf32>) -> tensor<37x29xf32> {
  %z = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<37x29xf32>
  %c = linalg.fill ins(%z : f32) outs(%e : tensor<37x29xf32>) -> tensor<37x29xf32>
  %m = linalg.matmul ins(%a, %b : tensor<37x50xf32>, tensor<50x29xf32>) outs(%c : tensor<37x29xf32>) -> tensor<37x29xf32>
  %t = linalg.tanh ins(%m : tensor<37x29xf32>) outs(%e : tensor<37x29xf32>) -> tensor<37x29xf32>
  return %t : tensor<37x29xf32>
}
