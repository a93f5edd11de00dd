// mlir-loupe run scaling-extf.mlir -t matmul --no-cost
// Expected: declined, or the same results.
func.func @f(%a: tensor<16x16xf16>, %b: tensor<16x16xf32>, %c: tensor<16x16xf32>, %s: f32) -> tensor<16x16xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i,j,k)->(i,k)>, affine_map<(i,j,k)->(k,j)>, affine_map<(i,j,k)->(i,j)>], iterator_types = ["parallel","parallel","reduction"]}
    ins(%a, %b : tensor<16x16xf16>, tensor<16x16xf32>) outs(%c : tensor<16x16xf32>) {
  ^bb0(%x: f16, %y: f32, %o: f32):
    %e = arith.scaling_extf %x, %s : f16, f32 to f32
    %m = arith.mulf %e, %y : f32
    %t = arith.addf %o, %m : f32
    linalg.yield %t : f32
  } -> tensor<16x16xf32>
  return %r : tensor<16x16xf32>
}
