// mlir-loupe run complex-log-exp.mlir --passes canonicalize
// Expected: different: the phase must wrap (212781).
func.func @wrap_phase(%z: complex<f32>) -> complex<f32> {
  %e = complex.exp %z : complex<f32>
  %l = complex.log %e : complex<f32>
  return %l : complex<f32>
}
