// A linear layer with an activation, as PyTorch exports it: the weight is transposed at every call.
// A plain run folds the transpose and the bias into the matmul. With --fast-math, the tanh becomes vector code, and
// joins them.
#same = affine_map<(token, feature) -> (token, feature)>
#feature = affine_map<(token, feature) -> (feature)>

func.func @linear(%tokens: tensor<8x48xf32>, %weight: tensor<32x48xf32>, %bias: tensor<32xf32>) -> tensor<8x32xf32> {
  %zero = arith.constant 0.0 : f32
  %columns = tensor.empty() : tensor<48x32xf32>
  %transposed = linalg.transpose ins(%weight : tensor<32x48xf32>) outs(%columns : tensor<48x32xf32>) permutation = [1, 0]
  %empty = tensor.empty() : tensor<8x32xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<8x32xf32>) -> tensor<8x32xf32>
  %product = linalg.matmul ins(%tokens, %transposed : tensor<8x48xf32>, tensor<48x32xf32>)
      outs(%zeros : tensor<8x32xf32>) -> tensor<8x32xf32>
  %biased = linalg.generic {indexing_maps = [#same, #feature, #same], iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : tensor<8x32xf32>, tensor<32xf32>) outs(%empty : tensor<8x32xf32>) {
  ^bb0(%x: f32, %b: f32, %unused: f32):
    %sum = arith.addf %x, %b : f32
    linalg.yield %sum : f32
  } -> tensor<8x32xf32>
  %activated = linalg.tanh ins(%biased : tensor<8x32xf32>) outs(%empty : tensor<8x32xf32>) -> tensor<8x32xf32>
  return %activated : tensor<8x32xf32>
}
