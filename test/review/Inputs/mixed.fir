// Only fir-opt reads this syntax.
func.func @pool(%slot: !fir.ref<index>, %in: memref<1x4x10x10xf32>, %out: memref<1x4x8x8xf32>) {
  %flat = fir.load %slot : !fir.ref<index> loc("load") // stays
  %place:2 = affine.delinearize_index %flat
      into (4, 7) : index, index loc("split")
  cf.br ^store
^store:
  fir.store %place#1 to %slot : !fir.ref<index>
  return
}
