// mlir-loupe run sizes-behind-cast.mlir -t pooling
// Expected: the input is assumed to be 1x4x18, as the output fixes its sizes, and the verdict same.
func.func @u(%signal: tensor<*xf32>, %window: tensor<3xf32>, %start: tensor<1x4x16xf32>) -> tensor<1x4x16xf32> {
  %ranked_signal = tensor.cast %signal : tensor<*xf32> to tensor<?x?x?xf32>
  %sums = linalg.pooling_ncw_sum {dilations = dense<1> : tensor<1xi64>, strides = dense<1> : tensor<1xi64>} ins(%ranked_signal, %window : tensor<?x?x?xf32>, tensor<3xf32>) outs(%start : tensor<1x4x16xf32>) -> tensor<1x4x16xf32>
  return %sums : tensor<1x4x16xf32>
}
