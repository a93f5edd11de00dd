// Nodes are numbered in the order of the text, leaving constants out.
// RUN: sed 's/arith.constant 1.0/arith.constant 2.0/' %s > %t.mlir
// RUN: mlir-loupe diff %s %t.mlir --no-cost --no-check --dot - | FileCheck %s

// CHECK-LABEL: @carried
// CHECK:      f0_before_0 [label="scf.for\n%total: f32\n%i = 0 to %n · %start"
// CHECK-NEXT: f0_before_1 [label="~ arith.addf\n%next: f32\nwith 1.0"
// CHECK:      f0_before_2 -> f0_before_0 {{.*}}dashed
// CHECK-NEXT: f0_before_0 -> f0_before_1
// CHECK-NEXT: f0_before_1 -> f0_before_2
// CHECK-NEXT: f0_before_2 -> f0_before_3
// CHECK-NEXT: }
func.func @carried(%n: index, %start: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %start) -> f32 {
    %next = arith.addf %sum, %one : f32
    scf.yield %next : f32
  }
  return %total : f32
}

// The fill hides the first store, and a store through a view reaches the load. The other buffer is apart.
// CHECK-LABEL: @memory
// CHECK:      f1_before_0 [label="~ memref.store\nwith 1.0, %buffer[%i]"
// CHECK:      f1_before_2 -> f1_before_3 [color="#6e7781"]
// CHECK-NEXT: f1_before_1 -> f1_before_5 {{.*}}dotted
// CHECK-NEXT: f1_before_3 -> f1_before_5 {{.*}}dotted
// CHECK-NEXT: f1_before_5 -> f1_before_6
// CHECK-NEXT: }
func.func @memory(%buffer: memref<8xf32>, %other: memref<8xf32>, %i: index, %x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  memref.store %one, %buffer[%i] : memref<8xf32>
  linalg.fill ins(%x : f32) outs(%buffer : memref<8xf32>)
  %half = memref.subview %buffer[0] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1]>>
  memref.store %x, %half[%i] : memref<4xf32, strided<[1]>>
  memref.store %x, %other[%i] : memref<8xf32>
  %read = memref.load %buffer[%i] : memref<8xf32>
  return %read : f32
}

// CHECK-LABEL: @branches
// CHECK:      f2_before_0 -> f2_before_1 [color="#6e7781"]
// CHECK-NEXT: f2_before_2 -> f2_before_1 {{.*}}dashed
func.func @branches(%again: i1, %start: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  cf.br ^loop(%start : f32)
^loop(%sum: f32):
  %next = arith.addf %sum, %one : f32
  cf.cond_br %again, ^loop(%next : f32), ^done
^done:
  return %next : f32
}
