// RUN: mlir-opt --lower-affine %s > %t.mlir
// RUN: mlir-loupe diff %s %t.mlir --no-cost --no-check --dot - | FileCheck %s

// A loop of another dialect is the same loop, so its body has not moved.
// CHECK:     cluster_f0_before_0 {
// CHECK:       "~ affine.for
// CHECK:       "math.exp\n%power: f32"
// CHECK:     cluster_f0_after_0 {
// CHECK:       "~ scf.for\n%arg1 = 0 to 8"
// CHECK:       "math.exp\n%1: f32"
// CHECK-NOT: moved here
func.func @f(%buffer: memref<8xf32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %buffer[%i] : memref<8xf32>
    %power = math.exp %x : f32
    affine.store %power, %buffer[%i] : memref<8xf32>
  }
  return
}
