// RUN: mlir-loupe run %s --passes convert-scf-to-openmp --no-cost -o %t.mlir | grep 'Same results: '
// A reduction that starts from the wrong value.
// RUN: sed 's/llvm.mlir.constant(0.000000e+00/llvm.mlir.constant(1.000000e+00/' %t.mlir > %t.wrong.mlir
// RUN: mlir-loupe diff %s %t.wrong.mlir --no-cost; test $? = 3
func.func @sum_and_copy(%x: memref<8xf32>, %y: memref<8xf32>, %start: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %r = scf.parallel (%i) = (%c0) to (%c8) step (%c1) init(%start) -> f32 {
    %v = memref.load %x[%i] : memref<8xf32>
    memref.store %v, %y[%i] : memref<8xf32>
    scf.reduce(%v : f32) {
    ^bb0(%a: f32, %b: f32):
      %s = arith.addf %a, %b : f32
      scf.reduce.return %s : f32
    }
  }
  return %r : f32
}
