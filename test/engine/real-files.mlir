// Split parts, generic ops of unknown dialects, resources, inline weights and a transform script, together.
// RUN: split-file %s %t
// RUN: python3 -c "import sys; print(open(sys.argv[1]).read().replace('WEIGHTS', '0000803F' * 1024), end='')" %t/template.mlir > %t/in.mlir
// RUN: mlir-loupe run %t/in.mlir -o %t/out.mlir | FileCheck %s
// RUN: sed 's|// ---------- not||; s|a split||; s|"// -----"|0|; s|-----// IR.*|-----|' %t/out.mlir | mlir-opt --split-input-file --allow-unregistered-dialect -o /dev/null
// RUN: not diff %t/in.mlir %t/out.mlir > %t/diff
// RUN: grep '^<' %t/diff | FileCheck %s --check-prefix=GONE --implicit-check-not='<'

// Both parts have a @f and a resource named w.
// CHECK: @f: {{.*}} ops
// CHECK-NEXT: The same cycles
// CHECK: Same results
// CHECK: @f: {{.*}} cycles
// CHECK: Same results
// GONE-COUNT-2: < %a, %b = affine.delinearize_index

// A diff sees through equal weights, and sees unequal ones.
// RUN: mlir-loupe diff %t/in.mlir %t/in.mlir | FileCheck %s --check-prefix=EQUAL
// RUN: sed 's/0x0400000007/0x0400000009/' %t/in.mlir > %t/other.mlir
// RUN: not mlir-loupe diff %t/in.mlir %t/other.mlir --no-cost | FileCheck %s --check-prefix=UNEQUAL
// EQUAL: No function differs.
// UNEQUAL: DIFFERENT results

//--- template.mlir
module attributes {transform.with_named_sequence} {
  func.func @f(%x: index) -> (index, tensor<1xi32>, tensor<1024xf32>) {
    // ---------- not a split
    %w = arith.constant dense_resource<w> : tensor<1xi32>
    %big = arith.constant dense<"0xWEIGHTS"> : tensor<1024xf32>
    %a, %b = affine.delinearize_index %x into (4, 8) : index, index
    return %b, %w, %big : index, tensor<1xi32>, tensor<1024xf32>
  }
  func.func @foreign() {
    "vendor.launch"() ({ "vendor.end"() : () -> () }) {note = "// -----"} : () -> ()
    return
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.yield
  }
}
{-# dialect_resources: { builtin: { w: "0x0400000005000000" } } #-}
// -----// IR Dump After Something //----- //
func.func @f(%x: index) -> (index, tensor<1xi32>) {
  %w = arith.constant dense_resource<w> : tensor<1xi32>
  %a, %b = affine.delinearize_index %x into (4, 8) : index, index
  return %a, %w : index, tensor<1xi32>
}
{-# dialect_resources: { builtin: { w: "0x0400000007000000" } } #-}
