// A vector spans 32 rows of 2. With a loop for each row, MLIR's bufferization would not end.
// RUN: mlir-loupe run %s -t convolution --cpu sifive-x280 --no-cost -o %t.mlir | FileCheck %s
// RUN: FileCheck %s --check-prefix=LOOPS < %t.mlir
// CHECK: Same results
// LOOPS-COUNT-2: {{tensor}}.insert
// LOOPS-NOT: {{tensor}}.insert

#input = affine_map<(f, w, n, c, k) -> (n, c, w * 2 + k)>
#filter = affine_map<(f, w, n, c, k) -> (c, k, f)>
#output = affine_map<(f, w, n, c, k) -> (f, w, n)>
func.func @batch_last(%a: tensor<2x5x70xi32>, %b: tensor<5x3x32xi32>, %c: tensor<32x33x2xi32>) -> tensor<32x33x2xi32> {
  %r = linalg.generic {indexing_maps = [#input, #filter, #output], iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]}
      ins(%a, %b : tensor<2x5x70xi32>, tensor<5x3x32xi32>) outs(%c : tensor<32x33x2xi32>) {
  ^bb0(%x: i32, %y: i32, %sofar: i32):
    %term = arith.muli %x, %y : i32
    %next = arith.addi %sofar, %term : i32
    linalg.yield %next : i32
  } -> tensor<32x33x2xi32>
  return %r : tensor<32x33x2xi32>
}
