!a = memref<96x144xf32>
!b = memref<144x120xf32>
!c = memref<96x120xf32>
#start = affine_map<(i) -> (i)>
#end = affine_map<(i) -> (i + 24)>

func.func private @step(%a: !a, %b: !b, %c: !c, %i: index, %j: index, %k: index) {
  %x = memref.load %a[%i, %k] : !a
  %y = memref.load %b[%k, %j] : !b
  %z = memref.load %c[%i, %j] : !c
  %sum = math.fma %x, %y, %z : f32
  memref.store %sum, %c[%i, %j] : !c
  return
}

func.func @matmul_ijk(%a: !a, %b: !b, %c: !c) {
  affine.for %i = 0 to 96 {
    affine.for %j = 0 to 120 {
      affine.for %k = 0 to 144 {
        func.call @step(%a, %b, %c, %i, %j, %k) : (!a, !b, !c, index, index, index) -> ()
      }
    }
  }
  return
}

func.func @matmul_ikj(%a: !a, %b: !b, %c: !c) {
  affine.for %i = 0 to 96 {
    affine.for %k = 0 to 144 {
      affine.for %j = 0 to 120 {
        func.call @step(%a, %b, %c, %i, %j, %k) : (!a, !b, !c, index, index, index) -> ()
      }
    }
  }
  return
}

func.func @matmul_jki(%a: memref<150x140xf32>, %b: memref<140x60xf32>, %c: memref<150x60xf32>) {
  linalg.generic {indexing_maps = [affine_map<(j, k, i) -> (i, k)>, affine_map<(j, k, i) -> (k, j)>, affine_map<(j, k, i) -> (i, j)>],
                  iterator_types = ["parallel", "reduction", "parallel"]}
      ins(%a, %b : memref<150x140xf32>, memref<140x60xf32>) outs(%c : memref<150x60xf32>) {
  ^bb0(%x: f32, %y: f32, %z: f32):
    %sum = math.fma %x, %y, %z : f32
    linalg.yield %sum : f32
  }
  return
}

func.func @edge_jki(%a: !a, %b: !b, %c: !c) {
  affine.for %j = 0 to 120 {
    affine.for %k = 0 to 144 {
      affine.for %i = 0 to 96 {
        func.call @step(%a, %b, %c, %i, %j, %k) : (!a, !b, !c, index, index, index) -> ()
      }
    }
  }
  return
}

func.func @tiled_ijk(%a: !a, %b: !b, %c: !c) {
  affine.for %i0 = 0 to 96 step 24 {
    affine.for %j0 = 0 to 120 step 24 {
      affine.for %k0 = 0 to 144 step 24 {
        affine.for %i = #start(%i0) to #end(%i0) {
          affine.for %j = #start(%j0) to #end(%j0) {
            affine.for %k = #start(%k0) to #end(%k0) {
              func.call @step(%a, %b, %c, %i, %j, %k) : (!a, !b, !c, index, index, index) -> ()
            }
          }
        }
      }
    }
  }
  return
}

func.func @tiled_ikj(%a: !a, %b: !b, %c: !c) {
  affine.for %i0 = 0 to 96 step 24 {
    affine.for %k0 = 0 to 144 step 24 {
      affine.for %j0 = 0 to 120 step 24 {
        affine.for %i = #start(%i0) to #end(%i0) {
          affine.for %k = #start(%k0) to #end(%k0) {
            affine.for %j = #start(%j0) to #end(%j0) {
              func.call @step(%a, %b, %c, %i, %j, %k) : (!a, !b, !c, index, index, index) -> ()
            }
          }
        }
      }
    }
  }
  return
}

func.func @tiled_jki(%a: !a, %b: !b, %c: !c) {
  affine.for %j0 = 0 to 120 step 24 {
    affine.for %k0 = 0 to 144 step 24 {
      affine.for %i0 = 0 to 96 step 24 {
        affine.for %j = #start(%j0) to #end(%j0) {
          affine.for %k = #start(%k0) to #end(%k0) {
            affine.for %i = #start(%i0) to #end(%i0) {
              func.call @step(%a, %b, %c, %i, %j, %k) : (!a, !b, !c, index, index, index) -> ()
            }
          }
        }
      }
    }
  }
  return
}

func.func @convolution_nhwc(%in: memref<1x26x26x20xf32>, %filter: memref<3x3x20x24xf32>, %out: memref<1x24x24x24xf32>) {
  linalg.conv_2d_nhwc_hwcf ins(%in, %filter : memref<1x26x26x20xf32>, memref<3x3x20x24xf32>) outs(%out : memref<1x24x24x24xf32>)
  return
}

func.func @edge_convolution(%in: memref<1x34x34x12xf32>, %filter: memref<3x3x12x24xf32>, %out: memref<1x32x32x24xf32>) {
  linalg.conv_2d_nhwc_hwcf ins(%in, %filter : memref<1x34x34x12xf32>, memref<3x3x12x24xf32>) outs(%out : memref<1x32x32x24xf32>)
  return
}

func.func @convolution_nchw(%in: memref<1x10x50x50xf32>, %filter: memref<8x10x3x3xf32>, %out: memref<1x8x48x48xf32>) {
  linalg.conv_2d_nchw_fchw ins(%in, %filter : memref<1x10x50x50xf32>, memref<8x10x3x3xf32>) outs(%out : memref<1x8x48x48xf32>)
  return
}

func.func @winograd(%in: tensor<1x30x30x48xf32>, %filter: tensor<3x3x48x48xf32>, %out: tensor<1x28x28x48xf32>) -> tensor<1x28x28x48xf32>
    attributes {rewrite = "winograd"} {
  %0 = linalg.conv_2d_nhwc_hwcf ins(%in, %filter : tensor<1x30x30x48xf32>, tensor<3x3x48x48xf32>) outs(%out : tensor<1x28x28x48xf32>) -> tensor<1x28x28x48xf32>
  return %0 : tensor<1x28x28x48xf32>
}

func.func @pooling(%in: memref<1x57x57x24xf32>, %window: memref<3x3xf32>, %out: memref<1x28x28x24xf32>) {
  linalg.pooling_nhwc_sum {strides = dense<2> : tensor<2xi64>} ins(%in, %window : memref<1x57x57x24xf32>, memref<3x3xf32>) outs(%out : memref<1x28x28x24xf32>)
  return
}

func.func @vector_pooling(%in: memref<1x16x113x113xf32>, %window: memref<3x3xf32>, %out: memref<1x16x56x56xf32>)
    attributes {rewrite = "pooling"} {
  linalg.pooling_nchw_max {strides = dense<2> : tensor<2xi64>} ins(%in, %window : memref<1x16x113x113xf32>, memref<3x3xf32>) outs(%out : memref<1x16x56x56xf32>)
  return
}

func.func @transpose(%in: memref<300x200xf32>, %out: memref<200x300xf32>) {
  linalg.transpose ins(%in : memref<300x200xf32>) outs(%out : memref<200x300xf32>) permutation = [1, 0]
  return
}

// A column is small enough for the second cache, but falls into few of its sets.
func.func @transpose_256(%in: memref<256x256xf32>, %out: memref<256x256xf32>) {
  linalg.transpose ins(%in : memref<256x256xf32>) outs(%out : memref<256x256xf32>) permutation = [1, 0]
  return
}

// Three rows pass the first cache, so each is fetched three times.
func.func @stencil(%in: memref<42x1500xf32>, %out: memref<40x1500xf32>) {
  affine.for %i = 0 to 40 {
    affine.for %j = 0 to 1500 {
      %x = affine.load %in[%i, %j] : memref<42x1500xf32>
      %y = affine.load %in[%i + 1, %j] : memref<42x1500xf32>
      %z = affine.load %in[%i + 2, %j] : memref<42x1500xf32>
      %sum = math.fma %x, %y, %z : f32
      affine.store %sum, %out[%i, %j] : memref<40x1500xf32>
    }
  }
  return
}

func.func @triangle(%matrix: memref<500x500xf32>, %x: memref<500xf32>) {
  affine.for %i = 0 to 500 {
    affine.for %j = 0 to #start(%i) {
      %l = affine.load %matrix[%i, %j] : memref<500x500xf32>
      %known = affine.load %x[%j] : memref<500xf32>
      %old = affine.load %x[%i] : memref<500xf32>
      %new = math.fma %l, %known, %old : f32
      affine.store %new, %x[%i] : memref<500xf32>
    }
  }
  return
}

// What one loop writes is in the second cache for the next, but not after the long one.
func.func @chain(%a: memref<5000xf32>, %b: memref<5000xf32>, %long: memref<40000xf32>) {
  linalg.negf ins(%a : memref<5000xf32>) outs(%b : memref<5000xf32>)
  linalg.square ins(%b : memref<5000xf32>) outs(%a : memref<5000xf32>)
  linalg.abs ins(%a : memref<5000xf32>) outs(%b : memref<5000xf32>)
  linalg.negf ins(%long : memref<40000xf32>) outs(%long : memref<40000xf32>)
  linalg.square ins(%b : memref<5000xf32>) outs(%a : memref<5000xf32>)
  return
}
