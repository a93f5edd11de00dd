func.func @f(%a: tensor<1x?x?x?xi8>, %w: tensor<2x2xi8>, %o: tensor<1x?x?x?xi8>) -> tensor<1x?x?x?xi8> {
  %r = linalg.pooling_nhwc_max {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>} ins(%a, %w : tensor<1x?x?x?xi8>, tensor<2x2xi8>) outs(%o : tensor<1x?x?x?xi8>) -> tensor<1x?x?x?xi8>
  return %r : tensor<1x?x?x?xi8>
}
