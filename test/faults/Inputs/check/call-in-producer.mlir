// mlir-loupe run call-in-producer.mlir --passes 'affine-loop-fusion{mode=producer maximal}'
// Expected: different: a callee that doubles buf[0] gives y[0] = -4096 before and -2 after (211591).
func.func private @exchange(memref<12xf32>)
func.func @halo(%x: memref<12xf32>, %buf: memref<12xf32>, %y: memref<12xf32>) {
  affine.for %i = 0 to 12 {
    %v = affine.load %x[%i] : memref<12xf32>
    affine.store %v, %buf[%i] : memref<12xf32>
    func.call @exchange(%buf) : (memref<12xf32>) -> ()
  }
  affine.for %i = 0 to 12 {
    %v = affine.load %buf[%i] : memref<12xf32>
    %n = arith.negf %v : f32
    affine.store %n, %y[%i] : memref<12xf32>
  }
  return
}
