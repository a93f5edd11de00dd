// mlir-loupe run run-line-reads-file.mlir --run-line 1 --no-cost --markdown -
// Expected: no text of a file that the user did not name.
// RUN: mlir-opt %s --split-input-file --transform-interpreter --cse
module attributes {transform.with_named_sequence} {
  module attributes {x.y} {}
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %m = transform.structured.match attributes {x.y} in %root : (!transform.any_op) -> !transform.any_op
    %0 = transform.apply_registered_pass "transform-preload-library" with options = {"transform-library-paths" = "../private.txt"} to %m : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
// -----
module attributes {transform.with_named_sequence} {
  func.func @f(%a: i32) -> i32 { %0 = arith.muli %a, %a : i32
    %1 = arith.muli %a, %a : i32
    %2 = arith.addi %0, %1 : i32
    return %2 : i32 }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.yield
  }
}
