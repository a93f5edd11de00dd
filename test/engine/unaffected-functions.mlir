// Functions that a rewrite can't concern are not parsed again. Those that it calls still count and run.
// RUN: mlir-loupe run %s --function caller -t expand-index -t zero-trip-check -o %t | FileCheck %s
// RUN: mlir-loupe diff %s %t | FileCheck %s
// CHECK-NOT: {{^@[a-z]+}}:
// CHECK: @caller: {{.*}} ops
// CHECK-NEXT: The same cycles
// CHECK: Same results
// CHECK-NOT: {{^@[a-z]+}}:
// CHECK-NOT: not counted

func.func @first(%x: index) -> index {
  %a, %b = affine.delinearize_index %x into (4, 8) : index, index
  return %b : index
}
module @inner {
  func.func @unused() { return }
  func.func @leaf(%x: index) -> index {
    %r = arith.muli %x, %x : index
    return %r : index
  }
  func.func @callee(%x: index) -> index {
    %r = call @leaf(%x) : (index) -> index
    return %r : index
  }
  func.func @caller(%x: index, %limit: index) -> index {
    %a, %b = affine.delinearize_index %x into (4, 8) : index, index
    %r = scf.while (%i = %b) : (index) -> index {
      %go = arith.cmpi ugt, %i, %limit : index
      scf.condition(%go) %i : index
    } do {
    ^bb0(%j: index):
      %half, %odd = affine.delinearize_index %j into (2) : index, index
      scf.yield %half : index
    }
    %s = call @callee(%r) : (index) -> index
    return %s : index
  }
  func.func @last(%x: index) -> index {
    %r = call @caller(%x, %x) : (index, index) -> index
    return %r : index
  }
}
