// mlir-loupe run schedule-writes.a.mlir --schedule schedule-writes.b.mlir --passes canonicalize --no-check
// Expected: refused, as in a RUN line.
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    %r = transform.apply_registered_pass "snapshot-op-locations" with options = {"filename" = "victim.txt"} to %root : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
