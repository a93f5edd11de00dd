// mlir-loupe run schedule-registered-pass.a.mlir --schedule schedule-registered-pass.b.mlir
// Expected: canonicalize runs, as in mlir-opt, and as when --passes cse is added.
func.func @f(%a: i32, %b: i32) -> i32 {
  %s = arith.addi %a, %b : i32
  %r = arith.subi %s, %b : i32
  return %r : i32
}
