// Division rounds down in each lane: -1 into (4, 8) is (-1, 7), and into (4, 3) it is (-1, 2).
// Both targets are run against those values.
// RUN: split-file %s %t
// RUN: mlir-loupe run %t/ops.mlir --no-cost --no-check -t expand-index:to=arith -o - | mlir-loupe diff %t/values.mlir - --no-cost | FileCheck %s
// RUN: mlir-loupe run %t/ops.mlir --no-cost --no-check -t expand-index:to=affine -o - | mlir-loupe diff %t/values.mlir - --no-cost | FileCheck %s
// CHECK: Same results

//--- ops.mlir
!v = vector<4xindex>
func.func @floor() -> (!v, !v, !v, !v) {
  %v = arith.constant dense<[-1, -9, 0, 33]> : !v
  %a, %b = affine.delinearize_index %v into (4, 8) : !v, !v
  %c, %d = affine.delinearize_index %v into (4, 3) : !v, !v
  return %a, %b, %c, %d : !v, !v, !v, !v
}

//--- values.mlir
!v = vector<4xindex>
func.func @floor() -> (!v, !v, !v, !v) {
  %a = arith.constant dense<[-1, -2, 0, 4]> : !v
  %b = arith.constant dense<[7, 7, 0, 1]> : !v
  %c = arith.constant dense<[-1, -3, 0, 11]> : !v
  %d = arith.constant dense<[2, 0, 0, 0]> : !v
  return %a, %b, %c, %d : !v, !v, !v, !v
}
