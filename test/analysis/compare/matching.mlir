// With no origins, ops are paired by what they are and what they take.
// RUN: split-file %s %t
// DEFINE: %{counts} = --no-cost --no-check --json - | FileCheck %s --check-prefix

// RUN: mlir-loupe diff %t/chain.mlir %t/inserted.mlir %{counts}=INSERTED
// INSERTED:      "kept": 7,
// INSERTED-NEXT: "changed": 2,
// INSERTED-NEXT: "added": 2,
// INSERTED-NEXT: "removed": 0,

// RUN: mlir-loupe diff %t/chain.mlir %t/renamed.mlir %{counts}=RENAMED
// RENAMED:      "kept": 9,
// RENAMED-NEXT: "changed": 0,
// RENAMED-NEXT: "added": 0,

// The user of a constant shows its value, so it changes with it.
// RUN: sed 's/constant 2.0/constant 3.0/' %t/chain.mlir > %t/constant.mlir
// RUN: mlir-loupe diff %t/chain.mlir %t/constant.mlir %{counts}=CONSTANT
// CONSTANT:      "kept": 7,
// CONSTANT-NEXT: "changed": 2,
// CONSTANT-NEXT: "added": 0,

// A body that the text only implies is not counted, but a change to it is seen.
// RUN: sed 's/arith.addf/arith.mulf/' %t/implied.mlir > %t/implied-mul.mlir
// RUN: mlir-loupe diff %t/implied.mlir %t/implied-mul.mlir %{counts}=IMPLIED
// IMPLIED:      "ops": {
// IMPLIED-NEXT:   "func.return": 1,
// IMPLIED-NEXT:   "linalg.map": 1
// IMPLIED-NEXT: }
// IMPLIED:      "kept": 1,
// IMPLIED-NEXT: "changed": 1,

// Weights are compared by their bytes.
// RUN: sed 's/0x0400000002000000/0x0400000003000000/' %t/weights.mlir > %t/retrained.mlir
// RUN: mlir-loupe diff %t/weights.mlir %t/retrained.mlir %{counts}=WEIGHTS
// WEIGHTS:      "kept": 2,
// WEIGHTS-NEXT: "changed": 2,
// WEIGHTS-NEXT: "added": 0,

//--- chain.mlir
func.func @f(%x: f32, %y: f32) -> f32 {
  %two = arith.constant 2.0 : f32
  %0 = arith.addf %x, %y : f32
  %1 = arith.addf %0, %y : f32
  %2 = arith.addf %1, %y : f32
  %3 = arith.addf %2, %y : f32
  %4 = arith.addf %3, %y : f32
  %5 = arith.addf %4, %y : f32
  %6 = arith.mulf %5, %two : f32
  return %6 : f32
}

//--- inserted.mlir
func.func @f(%x: f32, %y: f32) -> f32 {
  %two = arith.constant 2.0 : f32
  %0 = arith.addf %x, %y : f32
  %1 = arith.negf %0 : f32
  %2 = arith.addf %1, %y : f32
  %3 = arith.addf %2, %y : f32
  %4 = arith.addf %3, %y : f32
  %5 = arith.negf %4 : f32
  %6 = arith.addf %5, %y : f32
  %7 = arith.addf %6, %y : f32
  %8 = arith.mulf %7, %two : f32
  return %8 : f32
}

//--- renamed.mlir
func.func @f(%p: f32, %q: f32) -> f32 {
  %a = arith.addf %p, %q : f32
  %b = arith.addf %a, %q : f32
  %c = arith.addf %b, %q : f32
  %d = arith.addf %c, %q : f32
  %e = arith.addf %d, %q : f32
  %f = arith.addf %e, %q : f32
  %cst = arith.constant 2.000000e+00 : f32
  %g = arith.mulf %f, %cst : f32
  return %g : f32
}

//--- implied.mlir
func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.map { arith.addf } ins(%x, %x : tensor<4xf32>, tensor<4xf32>) outs(%x : tensor<4xf32>)
  return %0 : tensor<4xf32>
}

//--- weights.mlir
func.func @f() -> tensor<1xi32> {
  %a = arith.constant dense_resource<a> : tensor<1xi32>
  %b = arith.constant dense_resource<b> : tensor<1xi32>
  %0 = arith.addi %a, %b : tensor<1xi32>
  return %0 : tensor<1xi32>
}
{-# dialect_resources: { builtin: { a: "0x0400000001000000", b: "0x0400000002000000" } } #-}
