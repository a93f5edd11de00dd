// mlir-loupe run winograd-outlier.mlir -o out.mlir
// Expected: no Winograd without --fast-math; the result does not depend on %v.
func.func @f(%x: tensor<1x18x18x32xf32>, %w: tensor<3x3x32x32xf32>, %o: tensor<1x16x16x32xf32>, %v: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %y = tensor.insert %v into %x[%c0, %c2, %c2, %c0] : tensor<1x18x18x32xf32>
  %r = linalg.conv_2d_nhwc_hwcf ins(%y, %w : tensor<1x18x18x32xf32>, tensor<3x3x32x32xf32>) outs(%o : tensor<1x16x16x32xf32>) -> tensor<1x16x16x32xf32>
  %e = tensor.extract %r[%c0, %c3, %c3, %c0] : tensor<1x16x16x32xf32>
  return %e : f32
}
