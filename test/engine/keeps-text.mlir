// Only the lines of the rewritten ops differ, and results keep their names.
// RUN: split-file %s %t
// RUN: mlir-loupe run %t/in.mlir --no-cost -o %t/out.mlir | FileCheck %s --check-prefix=REPORT
// RUN: not diff %t/in.mlir %t/out.mlir > %t/diff
// RUN: grep '^<' %t/diff | FileCheck %s --check-prefix=GONE --implicit-check-not='<' --match-full-lines
// RUN: FileCheck %s --input-file %t/out.mlir

// REPORT: @names:
// REPORT: Same results
// REPORT: @group:
// REPORT: Same results

// GONE: < %row, %column = affine.delinearize_index %x // inside
// GONE: < into (4, 8) : index, index // after
// GONE: < %back = affine.linearize_index [%column, %row] by (8, 4) : index loc("model.py":7:1)
// GONE: < %r:2 = affine.delinearize_index %x into (4, 8) : index, index
// GONE: < return %r, %r#1 : index, index

// CHECK:      // before
// CHECK-NEXT: // inside
// CHECK-DAG:  %row = arith.
// CHECK-DAG:  %column = arith.
// CHECK:      // after
// CHECK-NEXT: // between
// CHECK:      %back = arith.addi {{.*}} loc("model.py":7:1)
// CHECK:      return %r_0, %r_1 :

//--- in.mlir
#plus = affine_map<(d0) -> (d0 + 1)>
!word = index
func.func @names(%x: !word) -> !word {
  // The names that new ops would take.
  %c3   =   arith.constant 30 : index
  %c7 = affine.apply #plus(%c3)
  // before
  %row, %column = affine.delinearize_index %x // inside
      into (4, 8) : index, index // after
  // between
  %back = affine.linearize_index [%column, %row] by (8, 4) : index loc("model.py":7:1)
  %sum = arith.addi %back, %c7 {note = "%back // no comment"} : !word
  return %sum : !word
}
func.func @group(%x: index) -> (index, index) {
  %r:2 = affine.delinearize_index %x into (4, 8) : index, index
  return %r, %r#1 : index, index
}
