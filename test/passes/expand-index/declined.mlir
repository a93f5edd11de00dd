// RUN: mlir-loupe run %s --no-cost --no-check -t expand-index:to=affine -o %t | FileCheck %s
// RUN: grep -v "^//" %t | FileCheck %s --check-prefix=SCALABLE

// CHECK: an affine.load needs its result as an affine value, but no affine map can express a basis that varies
func.func @no_way(%m: memref<64xf32>) {
  affine.for %size = 1 to 5 {
    %i = affine.linearize_index [%size, %size] by (%size) : index
    %v = affine.load %m[%i] : memref<64xf32>
  }
  return
}

// CHECK: the product of its basis does not fit in 64 bits
func.func @vast(%i: index) -> index {
  %r:3 = affine.delinearize_index %i into (4294967296, 4294967296) : index, index, index
  return %r#0 : index
}

// CHECK: its vectors have more than one scalable dimension; use to=arith
func.func @doubly_scalable(%v: vector<[2]x[2]xindex>) -> vector<[2]x[2]xindex> {
  %l = affine.linearize_index [%v, %v] by (3) : vector<[2]x[2]xindex>
  return %l : vector<[2]x[2]xindex>
}

// SCALABLE: func.func @scalable
// SCALABLE: vector.vscale
// SCALABLE: scf.for
// SCALABLE: affine.apply
func.func @scalable(%v: vector<[4]xindex>) -> vector<[4]xindex> {
  %l = affine.linearize_index [%v, %v] by (3) : vector<[4]xindex>
  return %l : vector<[4]xindex>
}
