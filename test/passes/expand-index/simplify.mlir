// RUN: mlir-loupe run %s --no-cost -o %t | FileCheck %s --check-prefix=SAME
// RUN: mlir-opt %t | FileCheck %s
// SAME-COUNT-7: Same results
!v = vector<2xindex>

// CHECK-LABEL: @split_and_join
// CHECK-NEXT:    return %arg0
func.func @split_and_join(%v: !v, %n: index) -> !v {
  %r:3 = affine.delinearize_index %v into (4, %n, 3) : !v, !v, !v
  %l = affine.linearize_index [%r#0, %r#1, %r#2] by (%n, 3) : !v
  return %l : !v
}

// CHECK-LABEL: @join_and_split
// CHECK-NEXT:    return %arg0, %arg1
func.func @join_and_split(%a: !v, %b: !v) -> (!v, !v) {
  %l = affine.linearize_index disjoint [%a, %b] by (4, 8) : !v
  %r:2 = affine.delinearize_index %l into (4, 8) : !v, !v
  return %r#0, %r#1 : !v, !v
}

// Without `disjoint`, %b may carry into %a.
// CHECK-LABEL: @may_carry
// CHECK:         arith.shrsi
func.func @may_carry(%a: !v, %b: !v) -> (!v, !v) {
  %l = affine.linearize_index [%a, %b] by (4, 8) : !v
  %r:2 = affine.delinearize_index %l into (4, 8) : !v, !v
  return %r#0, %r#1 : !v, !v
}

// CHECK-LABEL: @other_basis
// CHECK:         arith.muli
func.func @other_basis(%v: !v) -> !v {
  %r:2 = affine.delinearize_index %v into (4, 8) : !v, !v
  %l = affine.linearize_index [%r#0, %r#1] by (8, 4) : !v
  return %l : !v
}

// CHECK-LABEL: @also_used
// CHECK-NEXT:    arith.constant
// CHECK-NEXT:    [[COLUMN:%.*]] = arith.andi
// CHECK-NEXT:    return %arg0, [[COLUMN]]
func.func @also_used(%i: index) -> (index, index) {
  %r:2 = affine.delinearize_index %i into (4, 8) : index, index
  %l = affine.linearize_index [%r#0, %r#1] by (4, 8) : index
  return %l, %r#1 : index, index
}

// CHECK-LABEL: @unit_split
// CHECK-NEXT:    [[ZERO:%.*]] = arith.constant dense<0>
// CHECK-NEXT:    return %arg0, [[ZERO]], [[ZERO]]
func.func @unit_split(%v: !v) -> (!v, !v, !v) {
  %r:3 = affine.delinearize_index %v into (4, 1, 1) : !v, !v, !v
  return %r#0, %r#1, %r#2 : !v, !v, !v
}

// CHECK-LABEL: @unit_join
// CHECK-NEXT:    return %arg0
func.func @unit_join(%a: !v, %b: !v) -> !v {
  %l = affine.linearize_index disjoint [%a, %b] by (4, 1) : !v
  return %l : !v
}
