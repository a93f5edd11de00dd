// RUN: split-file %s %t
// RUN: not mlir-loupe list %t/toy.mlir 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: mlir-loupe run %t/toy.mlir --load-dialect-plugin %build/lib/libloupe-toy.so --no-cost --no-check -o - | FileCheck %s --check-prefix=DIALECT
// RUN: mlir-loupe run %t/toy.mlir --load-dialect-plugin %build/lib/libloupe-toy.so --load-pass-plugin %build/lib/libloupe-toy.so --pipeline toy-strip --no-cost --no-check -o - | FileCheck %s --check-prefix=PASS
// RUN: not mlir-loupe list %t/toy.mlir --load-dialect-plugin %t/absent.so 2>&1 | FileCheck %s --check-prefix=ABSENT
// UNKNOWN: toy.mlir:3:11: error: unknown dialect 'toy'
// DIALECT: %b = arith.
// DIALECT: %same = toy.same %b
// PASS-NOT: toy.same
// PASS: return %b
// ABSENT: absent.so

// An IRDL dialect's constraints are checked.
// RUN: mlir-loupe list %t/probe.mlir
// RUN: not mlir-loupe list %t/probe.mlir --irdl-file %t/irdl.mlir 2>&1 | FileCheck %s --check-prefix=IRDL
// RUN: sed s/f32/index/g %t/probe.mlir | mlir-loupe list - --irdl-file %t/irdl.mlir
// RUN: not mlir-loupe list %t/probe.mlir --irdl-file %t/toy.mlir 2>&1 | FileCheck %s --check-prefix=BAD-IRDL
// IRDL: probe.mlir:2:3: error: expected 'index' but got 'f32'
// BAD-IRDL: cannot load the IRDL dialects: {{.*}}toy.mlir:3:11

//--- toy.mlir
func.func @f(%x: index) -> index {
  %a, %b = affine.delinearize_index %x into (4, 8) : index, index
  %same = toy.same %b
  return %same : index
}
//--- probe.mlir
func.func @f(%x: f32) {
  "lab.probe"(%x) : (f32) -> ()
  return
}
//--- irdl.mlir
irdl.dialect @lab {
  irdl.operation @probe {
    %index = irdl.is index
    irdl.operands(value: %index)
  }
}
