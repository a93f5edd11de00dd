#a = affine_map<(m, n, k) -> (m, k)>
#b = affine_map<(m, n, k) -> (k, n)>
#c = affine_map<(m, n, k) -> (m, n)>
func.func @product(%a: tensor<4x4xf32>, %b: tensor<4x16xf32>, %c: tensor<4x16xf32>) -> tensor<4x16xf32> {
  %i = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %va = vector.transfer_read %a[%i, %i], %zero {in_bounds = [true, true]} : tensor<4x4xf32>, vector<4x4xf32>
  %vb = vector.transfer_read %b[%i, %i], %zero {in_bounds = [true, true]} : tensor<4x16xf32>, vector<4x16xf32>
  %vc = vector.transfer_read %c[%i, %i], %zero {in_bounds = [true, true]} : tensor<4x16xf32>, vector<4x16xf32>
  %sum = vector.contract {indexing_maps = [#a, #b, #c], iterator_types = ["parallel", "parallel", "reduction"]}
      %va, %vb, %vc : vector<4x4xf32>, vector<4x16xf32> into vector<4x16xf32>
  %result = vector.transfer_write %sum, %c[%i, %i] {in_bounds = [true, true]} : vector<4x16xf32>, tensor<4x16xf32>
  return %result : tensor<4x16xf32>
}
