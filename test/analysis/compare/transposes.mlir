// RUN: split-file %s %t
// DEFINE: %{quick} = --no-cost --no-check

// Stock against direct: the three transposes go, and every other node is kept or changed.
// RUN: mlir-loupe run %examples/pooling.mlir -t pooling:strategy=direct %{quick} --svg - | FileCheck %s --check-prefix=POOLING \
// RUN:   --implicit-check-not="class='added'" --implicit-check-not="class='removed"
// POOLING: stock → after
// POOLING-COUNT-3: class='removed-transpose'{{[^>]*}}><title>{{.*}} = vector.transpose
// POOLING: >3 removed transposes<

// The same from two files, which share no origins. A stride makes 48 slices that look alike.
// RUN: mlir-loupe run %t/strided.mlir -t pooling:strategy=stock %{quick} -o %t/stock.mlir
// RUN: mlir-loupe run %t/strided.mlir -t pooling:strategy=direct %{quick} -o %t/direct.mlir
// RUN: mlir-loupe diff %t/stock.mlir %t/direct.mlir %{quick} --dot - | FileCheck %s --check-prefix=STRIDED \
// RUN:   --implicit-check-not='"+ {{arith|vector}}' --implicit-check-not='"− {{arith|vector}}'
// STRIDED: 3 transposes removed
// STRIDED: ~ 48 × vector.extract_strided_slice\nvector<1x1x4xf32>
// STRIDED: ~ 48 × vector.extract_strided_slice\nvector<1x4x1xf32>

// Rows has nothing in common with stock, though both read, add and write.
// RUN: mlir-loupe run %examples/pooling.mlir -t pooling:strategy=rows %{quick} --svg - | FileCheck %s --check-prefix=ROWS
// ROWS: >3 removed transposes<
// ROWS: >0 changed<

// A transpose that moved and changed its shape is still there.
// RUN: mlir-loupe diff %t/first.mlir %t/last.mlir %{quick} --json - | FileCheck %s --check-prefix=MOVED
// MOVED:      "removed": 0,
// MOVED-NEXT: "removedTransposes": 0,

// So is one that left its loop, though it is drawn twice.
// RUN: mlir-loupe run %t/loop.mlir --pipeline loop-invariant-code-motion %{quick} --dot - | FileCheck %s --check-prefix=HOISTED \
// RUN:   --implicit-check-not="transpose removed"
// HOISTED: ~ vector.transpose{{.*}}moved away
// HOISTED: ~ vector.transpose{{.*}}moved here

// Of two, the one that is gone is the one that is marked.
// RUN: mlir-loupe diff %t/two.mlir %t/last.mlir %{quick} --dot - | FileCheck %s --check-prefix=ONE --implicit-check-not=✕
// ONE: 1 transpose removed
// ONE: ✕ vector.transpose\n%needless
// ONE: ✕ removed transpose

//--- strided.mlir
func.func @f(%in: tensor<1x4x33xf32>, %window: tensor<3xf32>, %out: tensor<1x4x16xf32>) -> tensor<1x4x16xf32> {
  %0 = linalg.pooling_ncw_max {dilations = dense<1> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>}
      ins(%in, %window : tensor<1x4x33xf32>, tensor<3xf32>) outs(%out : tensor<1x4x16xf32>) -> tensor<1x4x16xf32>
  return %0 : tensor<1x4x16xf32>
}

//--- first.mlir
func.func @f(%x: vector<2x4xf16>) -> vector<4x2xf32> {
  %0 = vector.transpose %x, [1, 0] : vector<2x4xf16> to vector<4x2xf16>
  %1 = arith.extf %0 : vector<4x2xf16> to vector<4x2xf32>
  return %1 : vector<4x2xf32>
}

//--- last.mlir
func.func @f(%x: vector<2x4xf16>) -> vector<4x2xf32> {
  %0 = arith.extf %x : vector<2x4xf16> to vector<2x4xf32>
  %1 = vector.transpose %0, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  return %1 : vector<4x2xf32>
}

//--- two.mlir
func.func @f(%x: vector<2x4xf16>) -> vector<4x2xf32> {
  %needless = vector.transpose %x, [0, 1] : vector<2x4xf16> to vector<2x4xf16>
  %0 = arith.extf %needless : vector<2x4xf16> to vector<2x4xf32>
  %1 = vector.transpose %0, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  return %1 : vector<4x2xf32>
}

//--- loop.mlir
func.func @f(%x: vector<2x2xf32>, %from: index, %to: index, %step: index) -> vector<2x2xf32> {
  %0 = scf.for %i = %from to %to step %step iter_args(%sum = %x) -> vector<2x2xf32> {
    %turned = vector.transpose %x, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
    %next = arith.addf %sum, %turned : vector<2x2xf32>
    scf.yield %next : vector<2x2xf32>
  }
  return %0 : vector<2x2xf32>
}
