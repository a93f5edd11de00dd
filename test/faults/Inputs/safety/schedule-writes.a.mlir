// mlir-loupe run schedule-writes.a.mlir --schedule schedule-writes.b.mlir --passes canonicalize --no-check
// Expected: refused, as in a RUN line.
func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  %w = arith.constant dense<[0.918273, 0.564738, 0.102938, 0.777123]> : tensor<4xf32>
  %r = arith.addf %x, %w : tensor<4xf32>
  return %r : tensor<4xf32>
}
