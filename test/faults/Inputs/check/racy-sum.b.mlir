// mlir-loupe diff racy-sum.a.mlir racy-sum.b.mlir
// Expected: different: all trips of the parallel loop update one element.
func.func @column_sum(%x: memref<18xf64>, %sum: memref<f64>) {
  affine.parallel (%k) = (0) to (18) {
    %s = affine.load %sum[] : memref<f64>
    %v = affine.load %x[%k] : memref<18xf64>
    %n = arith.addf %s, %v : f64
    affine.store %n, %sum[] : memref<f64>
  }
  return
}
