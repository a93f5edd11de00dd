// mlir-loupe diff unchecked-gate.a.mlir unchecked-gate.b.mlir --fail-on-regression 5
// Expected: the gate fails, as add became sub.
func.func @f(%a: complex<f32>, %b: complex<f32>) -> complex<f32> {
  %r = complex.sub %a, %b : complex<f32>
  return %r : complex<f32>
}
