// A sliding sum over 4 channels, in PyTorch's channel-first layout.
// MLIR's own vectorizer transposes it to channel-last and back.
func.func @sliding_sum(%signal: tensor<1x4x18xf32>, %window: tensor<3xf32>,
                       %start: tensor<1x4x16xf32>) -> tensor<1x4x16xf32> {
  // Only the window's shape counts.
  %sums = linalg.pooling_ncw_sum {dilations = dense<1> : tensor<1xi64>, strides = dense<1> : tensor<1xi64>}
      ins(%signal, %window : tensor<1x4x18xf32>, tensor<3xf32>)
      outs(%start : tensor<1x4x16xf32>) -> tensor<1x4x16xf32>
  return %sums : tensor<1x4x16xf32>
}
