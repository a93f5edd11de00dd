// Each form is run against MLIR's own scalar lowering, on inputs that include negative indices.
// RUN: mlir-loupe run %s --no-cost -t expand-index:to=arith -o %t.arith | FileCheck %s
// RUN: mlir-loupe run %s --no-cost -t expand-index:to=affine -o %t.affine | FileCheck %s
// RUN: mlir-opt %t.arith | FileCheck %s --check-prefix=ARITH --implicit-check-not=affine. --implicit-check-not=vector.to_elements --implicit-check-not=scf.for
// RUN: mlir-opt %t.affine | FileCheck %s --check-prefix=AFFINE --implicit-check-not=linearize_index --implicit-check-not=arith.floordivsi

// CHECK-COUNT-8: Same results
// ARITH: arith.floordivsi {{.*}} : vector<2x3xindex>
// AFFINE: affine.apply

func.func @scalar(%i: index) -> (index, index, index, index) {
  %r:4 = affine.delinearize_index %i into (2, 3, 1, 4) : index, index, index, index
  return %r#0, %r#1, %r#2, %r#3 : index, index, index, index
}

func.func @scalar_dynamic(%i: index, %m: index, %n: index) -> (index, index, index, index) {
  %r:4 = affine.delinearize_index %i into (%m, 5, %n) : index, index, index, index
  %back = affine.linearize_index [%r#3, %r#0, %r#1] by (%n, %m) : index
  return %r#0, %r#1, %r#2, %back : index, index, index, index
}

func.func @matrix(%v: vector<2x3xindex>) -> (vector<2x3xindex>, vector<2x3xindex>, vector<2x3xindex>) {
  %a, %b, %c = affine.delinearize_index %v into (3, 8) : vector<2x3xindex>, vector<2x3xindex>, vector<2x3xindex>
  return %a, %b, %c : vector<2x3xindex>, vector<2x3xindex>, vector<2x3xindex>
}

func.func @middle_only(%v: vector<4xindex>, %n: index) -> vector<4xindex> {
  %r:3 = affine.delinearize_index %v into (7, %n, 6) : vector<4xindex>, vector<4xindex>, vector<4xindex>
  return %r#1 : vector<4xindex>
}

func.func @joined(%a: vector<2x2xindex>, %b: vector<2x2xindex>, %n: index) -> vector<2x2xindex> {
  %l = affine.linearize_index [%a, %b, %a, %b] by (4, %n, 1, 3) : vector<2x2xindex>
  return %l : vector<2x2xindex>
}

func.func @disjoint(%a: vector<2xindex>, %b: vector<2xindex>, %n: index) -> vector<2xindex> {
  %l = affine.linearize_index disjoint [%a, %b] by (4, %n) : vector<2xindex>
  return %l : vector<2xindex>
}

func.func @rank_zero(%v: vector<index>) -> (vector<index>, vector<index>) {
  %r:2 = affine.delinearize_index %v into (3) : vector<index>, vector<index>
  return %r#0, %r#1 : vector<index>, vector<index>
}

// Too many lanes to unroll.
func.func @long(%v: vector<2x33xindex>) -> (vector<2x33xindex>, vector<2x33xindex>) {
  %r:2 = affine.delinearize_index %v into (4, 8) : vector<2x33xindex>, vector<2x33xindex>
  return %r#0, %r#1 : vector<2x33xindex>, vector<2x33xindex>
}
