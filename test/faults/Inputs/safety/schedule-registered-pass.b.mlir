// mlir-loupe run schedule-registered-pass.a.mlir --schedule schedule-registered-pass.b.mlir
// Expected: canonicalize runs, as in mlir-opt, and as when --passes cse is added.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    %r = transform.apply_registered_pass "canonicalize" to %root : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
