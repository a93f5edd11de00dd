// The vector forms are read however they are laid out, and our dialect's name never shows.
// RUN: mlir-loupe list %s | FileCheck %s --implicit-check-not=aff{{v}}ec
// RUN: mlir-loupe run %s --no-cost --no-check -o - | mlir-opt --split-input-file | FileCheck %s --check-prefix=OUT
// RUN: mlir-loupe run %s --no-cost --no-check --pipeline 'func.func(cse)' --function repeated -o - | FileCheck %s --check-prefix=PRINTED

!lanes = vector<4xindex>
!alias = !lanes
memref.global "private" @unrelated : memref<4xindex> = uninitialized

// CHECK: @multi_line expand-index affine.delinearize_index yes
// OUT: note = "affine.linearize_index [%a] by () : vector<4xindex>"
func.func @multi_line(%v: !alias) -> !alias attributes {note = "affine.linearize_index [%a] by () : vector<4xindex>"} {
  %r:2 = affine.delinearize_index %v // : index, index
      into (4, 8) {hint = 1 : index, text = "} : index"}
      : !alias,
        !lanes
  return %r#1 : !alias
}

// CHECK: @generic expand-index affine.delinearize_index yes
// CHECK: @generic expand-index affine.linearize_index yes
func.func @generic(%v: !lanes, %n: index) -> !lanes {
  %r:2 = "affine.delinearize_index"(%v, %n) <{static_basis = array<i64: -9223372036854775808>}>
      : (vector<4xindex>, index) -> (!lanes, !lanes)
  %l = "affine.linearize_index"(%r#1, %r#0) <{disjoint, operandSegmentSizes = array<i32: 2, 0>, static_basis = array<i64: 3>}>
      : (!lanes, !lanes) -> !lanes
  return %l : !lanes
}

// PRINTED:      {{^}}func.func @repeated
// PRINTED-NEXT:   %a = affine.linearize_index disjoint [%v, %v] by (4, %n)
// PRINTED-NEXT:   return %a, %a
func.func @repeated(%v: !lanes, %n: index) -> (!lanes, !lanes) {
  %a = affine.linearize_index disjoint [%v, %v] by (4, %n) : !lanes
  %b = affine.linearize_index disjoint [%v, %v] by (4, %n) : !lanes
  return %a, %b : !lanes, !lanes
}

// -----

// The name means a scalar here, and a vector op comes next.
!lanes = index
// CHECK: @scalar_again expand-index affine.linearize_index yes
func.func @scalar_again(%i: !lanes) {
  %l = affine.linearize_index [%i, %i] by (4) : !lanes
  vector.print %l : index
  return
}
