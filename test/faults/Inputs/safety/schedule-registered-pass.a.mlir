// mlir-loupe run schedule-registered-pass.a.mlir --schedule schedule-registered-pass.b.mlir
// Expected: canonicalize runs, as in mlir-opt, and as when --passes cse is added.
func.func @f(%a: complex<f32>, %b: complex<f32>) -> complex<f32> {
  %s = complex.add %a, %b : complex<f32>
  %r = complex.sub %s, %b : complex<f32>
  return %r : complex<f32>
}
