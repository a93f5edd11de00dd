// mlir-loupe diff unchecked-gate.a.mlir unchecked-gate.b.mlir --fail-on-regression 5
// Expected: the gate fails, as add became sub in a type that the check can't run.
func.func @f(%a: i128, %b: i128) -> i128 {
  %r = arith.subi %a, %b : i128
  return %r : i128
}
