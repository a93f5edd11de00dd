// mlir-loupe run nan-untested.mlir --tool ./drop-nan-opt -t convolution --passes cse --no-cost
// Expected: DIFFERENT, exit 3, as without -t convolution (the mock tool drops a NaN).
func.func @f(%x: tensor<1x10x10x8xf32>, %w: tensor<3x3x8x8xf32>, %o: tensor<1x8x8x8xf32>) -> tensor<1x8x8x8xf32> {
  %r = linalg.conv_2d_nhwc_hwcf ins(%x, %w : tensor<1x10x10x8xf32>, tensor<3x3x8x8xf32>) outs(%o : tensor<1x8x8x8xf32>) -> tensor<1x8x8x8xf32>
  %z = arith.constant dense<0.0> : tensor<1x8x8x8xf32>
  %m = arith.maximumf %r, %z : tensor<1x8x8x8xf32>
  return %m : tensor<1x8x8x8xf32>
}
