// mlir-loupe run tosa-times-zero.mlir --passes canonicalize
// Expected: different: NaN or infinity times zero is NaN.
func.func @mask_out(%x: tensor<8xf32>) -> tensor<8xf32> {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<8xf32>}> : () -> tensor<8xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r = tosa.mul %x, %zero, %shift : (tensor<8xf32>, tensor<8xf32>, tensor<1xi8>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}
