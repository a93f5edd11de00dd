// mlir-loupe run short-vectors.mlir --cpu sifive-x280 --no-check --emit-object p.o
// Expected: a trap on a core whose vectors are too short.
// A 2x2 average pool's sum, as PyTorch exports it: channel-first, starting from a fill.
// MLIR's own vectorizer takes it only as 1-D tiles, and transposes each of them.
func.func @downsample(%image: tensor<1x8x28x56xf32>) -> tensor<1x8x14x28xf32> {
  %zero = arith.constant 0.0 : f32
  %window = tensor.empty() : tensor<2x2xf32>
  %empty = tensor.empty() : tensor<1x8x14x28xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<1x8x14x28xf32>) -> tensor<1x8x14x28xf32>
  %sums = linalg.pooling_nchw_sum {dilations = dense<1> : vector<2xi64>, strides = dense<2> : vector<2xi64>}
      ins(%image, %window : tensor<1x8x28x56xf32>, tensor<2x2xf32>)
      outs(%zeros : tensor<1x8x14x28xf32>) -> tensor<1x8x14x28xf32>
  return %sums : tensor<1x8x14x28xf32>
}
