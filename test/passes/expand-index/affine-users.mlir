// RUN: mlir-loupe run %s --no-cost -o %t | FileCheck %s --check-prefix=SAME
// RUN: mlir-opt %t | FileCheck %s
// SAME-COUNT-4: Same results

// The need reaches back through other index ops.
// CHECK-LABEL: @through_others
// CHECK-NOT:     arith.
// CHECK:         affine.store
func.func @through_others(%m: memref<12xf32>, %v: f32) {
  affine.for %i = 0 to 12 {
    %row, %column = affine.delinearize_index %i into (3, 4) : index, index
    %j = affine.linearize_index [%column, %row] by (4, 3) : index
    affine.store %v, %m[%j] : memref<12xf32>
  }
  return
}

// A division that may trap is no symbol, even of symbols.
// CHECK-LABEL: @as_bound
// CHECK:         affine.apply
func.func @as_bound(%m: memref<8xindex>, %x: index, %n: index) {
  affine.for %i = 0 to 2 {
    %row, %column = affine.delinearize_index %x into (%n, 3) : index, index
    affine.for %j = 0 to %column {
      affine.store %i, %m[%j] : memref<8xindex>
    }
  }
  return
}

// CHECK-LABEL: @stored_value
// CHECK:         arith.andi
func.func @stored_value(%m: memref<12xindex>) {
  affine.for %i = 0 to 12 {
    %row, %column = affine.delinearize_index %i into (3, 4) : index, index
    affine.store %column, %m[%i] : memref<12xindex>
  }
  return
}

// CHECK-LABEL: @top_level
// CHECK:         arith.andi
func.func @top_level(%m: memref<4xf32>, %i: index) -> f32 {
  %row, %column = affine.delinearize_index %i into (3, 4) : index, index
  %v = affine.load %m[symbol(%column)] : memref<4xf32>
  return %v : f32
}
