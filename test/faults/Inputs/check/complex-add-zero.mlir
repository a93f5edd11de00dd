// mlir-loupe run complex-add-zero.mlir --passes canonicalize
// Expected: different: im = -0 gives +0 before and -0 after (212751).
func.func @side_of_cut(%re: f32, %im: f32) -> f32 {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %z = complex.create %re, %im : complex<f32>
  %s = complex.add %z, %zero : complex<f32>
  %i = complex.im %s : complex<f32>
  return %i : f32
}
