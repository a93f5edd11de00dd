// A 3x3 convolution from 16 to 32 channels, in TOSA's channel-last layout.
func.func @convolve(%image: tensor<1x18x18x16xf32>, %filter: tensor<32x3x3x16xf32>,
                    %bias: tensor<1x16x16x32xf32>) -> tensor<1x16x16x32xf32> {
  // The bias is added exactly once.
  %features = linalg.conv_2d_nhwc_fhwc
      ins(%image, %filter : tensor<1x18x18x16xf32>, tensor<32x3x3x16xf32>)
      outs(%bias : tensor<1x16x16x32xf32>) -> tensor<1x16x16x32xf32>
  return %features : tensor<1x16x16x32xf32>
}
