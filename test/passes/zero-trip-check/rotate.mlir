// RUN: mlir-loupe run %s --no-cost -o %t | FileCheck %s --check-prefix=SAME
// RUN: mlir-opt %t | FileCheck %s
// SAME-COUNT-2: Same results

// A second run changes nothing.
// RUN: mlir-loupe run %t -o %t.again | FileCheck %s --check-prefix=AGAIN
// RUN: cmp %t %t.again
// AGAIN: the loop is already in do-while form

// RUN: mlir-loupe run %t --no-cost -t zero-trip-check:force=true | FileCheck %s --check-prefix=SAME

// The condition and the body both leave traces, so an extra or a missing trip shows.
// CHECK-LABEL: @effects
// CHECK:         vector.print
// CHECK:         scf.if
// CHECK-NEXT:      scf.while
// CHECK:             memref.store
// CHECK:             vector.print
// CHECK:             scf.condition
// CHECK:           } attributes {hint = 4 : i64}
func.func @effects(%limit: i8, %total: memref<i8>) -> i16 {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %r:2 = scf.while (%i = %zero) : (i8) -> (i16, i8) {
    vector.print %i : i8
    %wide = arith.extsi %i : i8 to i16
    %go = arith.cmpi slt, %i, %limit : i8
    scf.condition(%go) %wide, %i : i16, i8
  } do {
  ^bb0(%unused: i16, %j: i8):
    %old = memref.load %total[] : memref<i8>
    %new = arith.addi %old, %one : i8
    memref.store %new, %total[] : memref<i8>
    %next = arith.addi %j, %one : i8
    scf.yield %next : i8
  } attributes {hint = 4}
  return %r#0 : i16
}

// CHECK-LABEL: @loop_in_condition
// CHECK-COUNT-3: scf.while
func.func @loop_in_condition(%start: i8) -> i8 {
  %one = arith.constant 1 : i8
  %small = arith.constant 3 : i8
  %r = scf.while (%i = %start) : (i8) -> i8 {
    %top = scf.while (%j = %i) : (i8) -> i8 {
      %more = arith.cmpi ugt, %j, %small : i8
      scf.condition(%more) %j : i8
    } do {
    ^bb0(%j: i8):
      %half = arith.shrui %j, %one : i8
      scf.yield %half : i8
    }
    %go = arith.cmpi eq, %top, %small : i8
    scf.condition(%go) %i : i8
  } do {
  ^bb0(%i: i8):
    %next = arith.addi %i, %one : i8
    scf.yield %next : i8
  }
  return %r : i8
}
