func.func @f(%i: tensor<1x64x8x8xi8>, %w: tensor<2x2xf32>, %o: tensor<1x64x4x4xi8>) -> tensor<1x64x4x4xi8> {
  %r = linalg.pooling_nchw_max {strides = dense<2> : vector<2xi64>, dilations = dense<1> : vector<2xi64>} ins(%i, %w : tensor<1x64x8x8xi8>, tensor<2x2xf32>) outs(%o : tensor<1x64x4x4xi8>) -> tensor<1x64x4x4xi8>
  return %r : tensor<1x64x4x4xi8>
}
