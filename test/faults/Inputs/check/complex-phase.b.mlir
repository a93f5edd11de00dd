// mlir-loupe diff complex-phase.a.mlir complex-phase.b.mlir
// Expected: same: both wrap the phase.
func.func @wrap_phase(%im: f32) -> f32 {
  %s = math.sin %im : f32
  %c = math.cos %im : f32
  %phase = math.atan2 %s, %c : f32
  return %phase : f32
}
