// Kernels whose estimates are compared with real runs. Each executes some thousands of instructions at most.

#each = affine_map<(i) -> (i)>

func.func @axpy(%x: tensor<1003xf32>, %y: tensor<1003xf32>, %a: f32) -> tensor<1003xf32> {
  %r = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel"]}
      ins(%x : tensor<1003xf32>) outs(%y : tensor<1003xf32>) {
  ^bb0(%in: f32, %out: f32):
    %product = arith.mulf %a, %in : f32
    %sum = arith.addf %product, %out : f32
    linalg.yield %sum : f32
  } -> tensor<1003xf32>
  return %r : tensor<1003xf32>
}

func.func @matmul(%a: tensor<7x70xf32>, %b: tensor<70x6xf32>, %c: tensor<7x6xf32>) -> tensor<7x6xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<7x70xf32>, tensor<70x6xf32>) outs(%c : tensor<7x6xf32>) -> tensor<7x6xf32>
  return %r : tensor<7x6xf32>
}

func.func @padded_convolution(%in: tensor<1x6x6x3xf32>, %filter: tensor<2x3x3x3xf32>,
                              %bias: tensor<1x6x6x2xf32>) -> tensor<1x6x6x2xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %in low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%n: index, %h: index, %w: index, %c: index):
    tensor.yield %zero : f32
  } : tensor<1x6x6x3xf32> to tensor<1x8x8x3xf32>
  %r = linalg.conv_2d_nhwc_fhwc ins(%padded, %filter : tensor<1x8x8x3xf32>, tensor<2x3x3x3xf32>)
      outs(%bias : tensor<1x6x6x2xf32>) -> tensor<1x6x6x2xf32>
  return %r : tensor<1x6x6x2xf32>
}

func.func @winograd(%in: tensor<1x6x6x2xf32>, %filter: tensor<2x3x3x2xf32>,
                    %bias: tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32> {
  %zero = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<4x4x2x2xf32>
  %u = linalg.winograd_filter_transform fmr(F_2_3) ins(%filter : tensor<2x3x3x2xf32>)
      outs(%0 : tensor<4x4x2x2xf32>) -> tensor<4x4x2x2xf32>
  %1 = tensor.empty() : tensor<4x4x2x2x1x2xf32>
  %v = linalg.winograd_input_transform fmr(F_2_3) ins(%in : tensor<1x6x6x2xf32>)
      outs(%1 : tensor<4x4x2x2x1x2xf32>) -> tensor<4x4x2x2x1x2xf32>
  %us = tensor.collapse_shape %u [[0, 1], [2], [3]] : tensor<4x4x2x2xf32> into tensor<16x2x2xf32>
  %vs = tensor.collapse_shape %v [[0, 1], [2, 3, 4], [5]] : tensor<4x4x2x2x1x2xf32> into tensor<16x4x2xf32>
  %2 = tensor.empty() : tensor<16x4x2xf32>
  %3 = linalg.fill ins(%zero : f32) outs(%2 : tensor<16x4x2xf32>) -> tensor<16x4x2xf32>
  %ms = linalg.batch_matmul ins(%vs, %us : tensor<16x4x2xf32>, tensor<16x2x2xf32>)
      outs(%3 : tensor<16x4x2xf32>) -> tensor<16x4x2xf32>
  %m = tensor.expand_shape %ms [[0, 1], [2, 3, 4], [5]] output_shape [4, 4, 2, 2, 1, 2]
      : tensor<16x4x2xf32> into tensor<4x4x2x2x1x2xf32>
  %r = linalg.winograd_output_transform fmr(F_2_3) ins(%m : tensor<4x4x2x2x1x2xf32>)
      outs(%bias : tensor<1x4x4x2xf32>) -> tensor<1x4x4x2xf32>
  return %r : tensor<1x4x4x2xf32>
}

func.func @max_pooling(%in: tensor<1x5x12x40xf32>, %window: tensor<2x2xf32>,
                       %out: tensor<1x5x6x20xf32>) -> tensor<1x5x6x20xf32> {
  %r = linalg.pooling_nchw_max {strides = dense<2> : vector<2xi64>, dilations = dense<1> : vector<2xi64>}
      ins(%in, %window : tensor<1x5x12x40xf32>, tensor<2x2xf32>)
      outs(%out : tensor<1x5x6x20xf32>) -> tensor<1x5x6x20xf32>
  return %r : tensor<1x5x6x20xf32>
}

func.func @byte_pooling(%in: tensor<1x8x8x40xi8>, %window: tensor<3x3xi8>,
                        %out: tensor<1x6x6x40xi32>) -> tensor<1x6x6x40xi32> {
  %r = linalg.pooling_nhwc_sum ins(%in, %window : tensor<1x8x8x40xi8>, tensor<3x3xi8>)
      outs(%out : tensor<1x6x6x40xi32>) -> tensor<1x6x6x40xi32>
  return %r : tensor<1x6x6x40xi32>
}

func.func @transposes(%in: memref<20x4x8xf32>, %out: memref<20x8x4xf32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  affine.for %i = 0 to 20 {
    %tile = vector.transfer_read %in[%i, %c0, %c0], %pad : memref<20x4x8xf32>, vector<4x8xf32>
    %turned = vector.transpose %tile, [1, 0] : vector<4x8xf32> to vector<8x4xf32>
    vector.transfer_write %turned, %out[%i, %c0, %c0] : vector<8x4xf32>, memref<20x8x4xf32>
  }
  return
}

func.func @masked_rows(%in: memref<9x300xf32>, %out: memref<9x150xf32>) {
  %pad = arith.constant 0.0 : f32
  affine.for %row = 0 to 9 {
    affine.for %w = 0 to 150 step 16 {
      %at = affine.apply affine_map<(w) -> (2 * w)>(%w)
      %both = vector.transfer_read %in[%row, %at], %pad : memref<9x300xf32>, vector<32xf32>
      %even, %odd = vector.deinterleave %both : vector<32xf32> -> vector<16xf32>
      %sum = arith.addf %even, %odd : vector<16xf32>
      vector.transfer_write %sum, %out[%row, %w] : vector<16xf32>, memref<9x150xf32>
    }
  }
  return
}

func.func @triangle(%a: memref<60x60xi32>, %sums: memref<60xi32>) {
  affine.for %i = 0 to 60 {
    affine.for %j = 0 to #each(%i) {
      %x = affine.load %a[%i, %j] : memref<60x60xi32>
      %y = affine.load %sums[%j] : memref<60xi32>
      %z = arith.addi %x, %y : i32
      affine.store %z, %sums[%j] : memref<60xi32>
    }
  }
  return
}

func.func @partial_tiles(%a: memref<?x?xf32>, %b: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %rows = memref.dim %a, %c0 : memref<?x?xf32>
  %columns = memref.dim %a, %c1 : memref<?x?xf32>
  scf.for %i = %c0 to %rows step %c6 {
    %height = affine.min affine_map<(i)[n] -> (6, n - i)>(%i)[%rows]
    %from = memref.subview %a[%i, 0] [%height, %columns] [1, 1]
        : memref<?x?xf32> to memref<?x?xf32, strided<[?, 1], offset: ?>>
    %to = memref.subview %b[%i, 0] [%height, %columns] [1, 1]
        : memref<?x?xf32> to memref<?x?xf32, strided<[?, 1], offset: ?>>
    memref.copy %from, %to : memref<?x?xf32, strided<[?, 1], offset: ?>> to memref<?x?xf32, strided<[?, 1], offset: ?>>
  }
  return
}

func.func private @halve(%a: memref<100xf32>) attributes {no_inline} {
  %half = arith.constant 0.5 : f32
  affine.for %i = 0 to 100 {
    %x = affine.load %a[%i] : memref<100xf32>
    %y = arith.mulf %x, %half : f32
    affine.store %y, %a[%i] : memref<100xf32>
  }
  return
}

// LLVM tests the remainder with a counter that wraps.
func.func @rare_call(%a: memref<100xf32>) {
  %c0 = arith.constant 0 : index
  %period = arith.constant 37 : index
  affine.for %i = 0 to 1800 {
    %phase = arith.remui %i, %period : index
    %now = arith.cmpi eq, %phase, %c0 : index
    scf.if %now {
      func.call @halve(%a) : (memref<100xf32>) -> ()
    }
  }
  return
}

func.func @collatz(%n: i64) -> i64 {
  %c0 = arith.constant 0 : i64
  %c1 = arith.constant 1 : i64
  %c3 = arith.constant 3 : i64
  %c33 = arith.constant 33 : i64
  %start = arith.addi %n, %c33 : i64
  %r:2 = scf.while (%x = %start, %steps = %c0) : (i64, i64) -> (i64, i64) {
    %go = arith.cmpi ne, %x, %c1 : i64
    scf.condition(%go) %x, %steps : i64, i64
  } do {
  ^bb0(%x: i64, %steps: i64):
    %odd = arith.trunci %x : i64 to i1
    %tripled = arith.muli %x, %c3 : i64
    %up = arith.addi %tripled, %c1 : i64
    %down = arith.shrui %x, %c1 : i64
    %next = arith.select %odd, %up, %down : i64
    %more = arith.addi %steps, %c1 : i64
    scf.yield %next, %more : i64, i64
  }
  return %r#1 : i64
}

// Long enough to be counted from samples.
func.func @long_triangle(%sums: memref<8xf32>) {
  affine.for %i = 0 to 8000 {
    affine.for %j = 0 to affine_map<(i) -> (i floordiv 800 + i mod 3)>(%i) {
      %old = affine.load %sums[%j mod 8] : memref<8xf32>
      %new = arith.mulf %old, %old : f32
      affine.store %new, %sums[%j mod 8] : memref<8xf32>
    }
  }
  return
}
