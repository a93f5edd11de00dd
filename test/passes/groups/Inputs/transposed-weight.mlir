// A weight's transpose, as torch-mlir writes it.
func.func @f(%x: tensor<12x128xf32>, %o: tensor<12x512xf32>) -> tensor<12x512xf32> {
  %w = arith.constant dense_resource<__elided__> : tensor<512x128xf32>
  %e = tensor.empty() : tensor<128x512xf32>
  %t = linalg.generic {indexing_maps = [affine_map<(a,b)->(b,a)>, affine_map<(a,b)->(a,b)>], iterator_types = ["parallel","parallel"]} ins(%w : tensor<512x128xf32>) outs(%e : tensor<128x512xf32>) {
  ^bb0(%i: f32, %u: f32):
    linalg.yield %i : f32
  } -> tensor<128x512xf32>
  %r = linalg.matmul ins(%x, %t : tensor<12x128xf32>, tensor<128x512xf32>) outs(%o : tensor<12x512xf32>) -> tensor<12x512xf32>
  return %r : tensor<12x512xf32>
}
