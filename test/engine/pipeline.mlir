// RUN: split-file %s %t
// RUN: mlir-loupe run %t/in.mlir --pipeline 'builtin.module(func.func(cse,symbol-privatize-none))' 2> /dev/null; test $? = 2
// RUN: mlir-loupe run %t/in.mlir --pipeline 'builtin.module(func.func(cse,canonicalize),cse)' --no-cost --markdown %t/md --json %t/json -o %t/out.mlir
// RUN: python3 %S/Inputs/query.py %t/json '[(s["spec"], [f["name"] for f in s["functions"]]) for s in steps]' | FileCheck %s --check-prefix=STEPS
// RUN: FileCheck %s --input-file %t/out.mlir
// STEPS: [('func.func(cse)', ['f', 'g']), ('func.func(canonicalize)', ['f'])]
// CHECK:      // stays
// CHECK-NEXT: %twice = arith.addi %x,   %x : index
// CHECK-NEXT: scf.for %n = %x to %twice step %x {
// CHECK-NEXT:   memref.store %twice, %m[]

// RUN: mlir-loupe run %t/in.mlir --pipeline cse --function g --no-cost -o - | FileCheck %s --check-prefix=ONE
// ONE: %again = arith.addi
// ONE-NOT: %second

// Whole functions change, with new blocks and casts.
// RUN: mlir-loupe run %t/in.mlir --pipeline convert-arith-to-llvm,convert-scf-to-cf --no-cost -o %t/low.mlir | FileCheck %s --check-prefix=LOW
// RUN: mlir-opt %t/low.mlir -o /dev/null
// LOW-COUNT-2: Not checked: only passes of the check's own lowering changed it

//--- in.mlir
func.func @f(%x: index, %m: memref<index>) {
  // stays
  %twice = arith.addi %x,   %x : index
  %again = arith.addi %x, %x : index
  %zero = arith.constant 0 : index
  scf.for %n = %x to %twice step %x {
    %same = arith.addi %again, %zero : index
    memref.store %same, %m[] : memref<index>
  }
  return
}
func.func @g(%x: f32) -> (f32, f32) {
  %first = arith.negf %x : f32
  %second = arith.negf %x : f32
  return %first, %second : f32, f32
}
