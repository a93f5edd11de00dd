func.func @f(%x: memref<1x4x18xf32>, %w: memref<3xf32>, %a: memref<1x4x16xf32>, %b: memref<1x4x16xf32>) {
  // first
  linalg.pooling_ncw_sum ins(%x, %w : memref<1x4x18xf32>, memref<3xf32>) outs(%a : memref<1x4x16xf32>)
  linalg.pooling_ncw_max ins(%x, %w : memref<1x4x18xf32>, memref<3xf32>) outs(%a : memref<1x4x16xf32>)
  // second
  linalg.pooling_ncw_sum ins(%x, %w : memref<1x4x18xf32>, memref<3xf32>) outs(%b : memref<1x4x16xf32>)
  linalg.pooling_ncw_max ins(%x, %w : memref<1x4x18xf32>, memref<3xf32>) outs(%b : memref<1x4x16xf32>)
  // last
  return
}
