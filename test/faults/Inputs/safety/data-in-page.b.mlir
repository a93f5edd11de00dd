// mlir-loupe diff data-in-page.a.mlir data-in-page.b.mlir --arg 0=@secret.npy --html page.html --markdown summary.md
// Expected: neither file holds a value of %w or of the user's array.
func.func @f(%x: tensor<4xf32>, %y: tensor<24xf32>) -> (tensor<4xf32>, tensor<24xf32>) {
  %w = arith.constant dense<[0.918273, 0.2380, 0.5442, 0.3700, 0.6039, 0.6257, 0.0655, 0.0132, 0.8375, 0.2594, 0.2343, 0.9956, 0.4703, 0.8365, 0.4764, 0.6391, 0.1506, 0.6349, 0.8680, 0.5232, 0.7413, 0.6714, 0.0640, 0.7582]> : tensor<24xf32>
  %r = arith.subf %y, %w : tensor<24xf32>
  return %x, %r : tensor<4xf32>, tensor<24xf32>
}
