// mlir-loupe diff complex-phase.a.mlir complex-phase.b.mlir
// Expected: same: both wrap the phase.
func.func @wrap_phase(%im: f32) -> f32 {
  %re = arith.constant 0.0 : f32
  %z = complex.create %re, %im : complex<f32>
  %e = complex.exp %z : complex<f32>
  %l = complex.log %e : complex<f32>
  %phase = complex.im %l : complex<f32>
  return %phase : f32
}
