// What can't be read is reported, and does not block the rest.
// RUN: split-file %s %t
// RUN: mlir-loupe run %t/in.mlir --no-cost -o %t/out.mlir > %t/summary 2> %t/errors
// RUN: FileCheck %s --input-file %t/errors --implicit-check-not=error:
// RUN: FileCheck %s --input-file %t/summary --check-prefix=SUMMARY
// RUN: FileCheck %s --input-file %t/out.mlir --check-prefix=OUT

// CHECK: in.mlir:2:3: error: unknown dialect 'vendor': {{.*}}--load-dialect-plugin or --irdl-file{{.*}}generic
// CHECK: in.mlir:6:3: error: type of return operand 0
// CHECK: in.mlir:1:1: warning: skipped @custom: it can't be read
// CHECK: in.mlir:5:1: warning: skipped @invalid: it can't be read
// CHECK: in.mlir:18:1: error:
// CHECK: in.mlir:17:1: warning: skipped this part of the file: it can't be read
// CHECK: in.mlir:20:1: warning: skipped @announced: it has the error that it expects
// SUMMARY: @good:
// SUMMARY: Same results
// OUT: vendor.launch fast
// OUT: %b = arith.
// OUT: garbage

// If the function asked for is one of them, that is an error. So is a gate that could not see everything.
// RUN: not mlir-loupe run %t/in.mlir --function custom -o %t/none.mlir
// RUN: not test -e %t/none.mlir
// RUN: not mlir-loupe diff %t/in.mlir %t/out.mlir --no-cost --no-check 2>&1 | FileCheck %s --check-prefix=GATE
// GATE: what was skipped could not be compared

//--- in.mlir
func.func @custom() attributes {a = 1} {
  vendor.launch fast
  return
}
func.func @invalid(%x: i32) -> f32 {
  return %x : i32
}
func.func @caller() {
  call @custom() : () -> ()
  return
}
func.func private @declared(index)
func.func @good(%x: index) -> index {
  %a, %b = affine.delinearize_index %x into (4, 8) : index, index
  return %b : index
}
// -----
garbage
// -----
func.func @announced() {
  // expected-error @below {{use of undeclared SSA value name}}
  return %nothing : index
}
