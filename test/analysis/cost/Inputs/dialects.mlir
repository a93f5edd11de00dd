// One function for each kind of op that needs a step of its own in the lowering.

func.func @tosa(%x: tensor<1x8x8x2xf32>, %w: tensor<4x3x3x2xf32>, %b: tensor<4xf32>) -> tensor<1x3x3x4xf32> {
  %zero = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %c = tosa.conv2d %x, %w, %b, %zero, %zero
      {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x8x8x2xf32>, tensor<4x3x3x2xf32>, tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x6x6x4xf32>
  %s = tosa.sigmoid %c : (tensor<1x6x6x4xf32>) -> tensor<1x6x6x4xf32>
  %p = tosa.max_pool2d %s {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}
      : (tensor<1x6x6x4xf32>) -> tensor<1x3x3x4xf32>
  return %p : tensor<1x3x3x4xf32>
}

func.func @tosa_reshape(%x: tensor<4x6xf32>) -> tensor<24xf32> {
  %shape = tosa.const_shape {values = dense<24> : tensor<1xindex>} : () -> !tosa.shape<1>
  %a = tosa.abs %x : (tensor<4x6xf32>) -> tensor<4x6xf32>
  %r = tosa.reshape %a, %shape : (tensor<4x6xf32>, !tosa.shape<1>) -> tensor<24xf32>
  return %r : tensor<24xf32>
}

func.func @softmax(%x: tensor<4x16xf32>, %y: tensor<4x16xf32>) -> tensor<4x16xf32> {
  %r = linalg.softmax dimension(1) ins(%x : tensor<4x16xf32>) outs(%y : tensor<4x16xf32>) -> tensor<4x16xf32>
  return %r : tensor<4x16xf32>
}

func.func @pack(%x: tensor<8x16xf32>, %y: tensor<2x4x4x4xf32>) -> tensor<8x16xf32> {
  %p = linalg.pack %x inner_dims_pos = [0, 1] inner_tiles = [4, 4] into %y : tensor<8x16xf32> -> tensor<2x4x4x4xf32>
  %n = arith.negf %p : tensor<2x4x4x4xf32>
  %r = linalg.unpack %n inner_dims_pos = [0, 1] inner_tiles = [4, 4] into %x : tensor<2x4x4x4xf32> -> tensor<8x16xf32>
  return %r : tensor<8x16xf32>
}

func.func @concat_and_reshape(%x: tensor<4x6xf32>, %shape: tensor<1xindex>) -> tensor<48xf32> {
  %c = tensor.concat dim(0) %x, %x : (tensor<4x6xf32>, tensor<4x6xf32>) -> tensor<8x6xf32>
  %r = tensor.reshape %c(%shape) : (tensor<8x6xf32>, tensor<1xindex>) -> tensor<48xf32>
  return %r : tensor<48xf32>
}

func.func @forall(%x: tensor<64xf32>, %y: tensor<64xf32>) -> tensor<64xf32> {
  %r = scf.forall (%i) = (0) to (64) step (8) shared_outs(%o = %y) -> tensor<64xf32> {
    %s = tensor.extract_slice %x[%i] [8] [1] : tensor<64xf32> to tensor<8xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[%i] [8] [1] : tensor<8xf32> into tensor<64xf32>
    }
  }
  return %r : tensor<64xf32>
}

func.func @contraction(%a: vector<4x8xf32>, %b: vector<8x4xf32>, %c: vector<4x4xf32>) -> vector<4x4xf32> {
  %r = vector.contract {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                                         affine_map<(i, j, k) -> (i, j)>],
                        iterator_types = ["parallel", "parallel", "reduction"]}
      %a, %b, %c : vector<4x8xf32>, vector<8x4xf32> into vector<4x4xf32>
  return %r : vector<4x4xf32>
}

func.func @masks(%x: tensor<?x?xf32>, %rows: index, %columns: index, %start: vector<4xf32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %mask = vector.create_mask %rows, %columns : vector<4x8xi1>
  %v = vector.mask %mask { vector.transfer_read %x[%c0, %c0], %pad : tensor<?x?xf32>, vector<4x8xf32> }
      : vector<4x8xi1> -> vector<4x8xf32>
  %r = vector.mask %mask { vector.multi_reduction <add>, %v, %start [1] : vector<4x8xf32> to vector<4xf32> }
      : vector<4x8xi1> -> vector<4xf32>
  return %r : vector<4xf32>
}

func.func @permuted_transfers(%x: memref<8x8xf32>, %y: memref<4x4x4xf32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %v = vector.transfer_read %x[%c0, %c0], %pad
      {permutation_map = affine_map<(i, j) -> (j, 0, i)>, in_bounds = [true, true, true]}
      : memref<8x8xf32>, vector<4x4x4xf32>
  vector.transfer_write %v, %y[%c0, %c0, %c0] : vector<4x4x4xf32>, memref<4x4x4xf32>
  return
}

func.func @gather(%x: tensor<64xf32>, %at: vector<2x8xindex>, %mask: vector<2x8xi1>,
                  %else: vector<2x8xf32>) -> (vector<2x4xf32>, vector<2x4xf32>) {
  %c0 = arith.constant 0 : index
  %v = vector.gather %x[%c0] [%at], %mask, %else
      : tensor<64xf32>, vector<2x8xindex>, vector<2x8xi1>, vector<2x8xf32> into vector<2x8xf32>
  %even, %odd = vector.deinterleave %v : vector<2x8xf32> -> vector<2x4xf32>
  return %even, %odd : vector<2x4xf32>, vector<2x4xf32>
}

func.func @wide_vector_loads(%x: memref<8x8xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %v = vector.load %x[%c0, %c0] : memref<8x8xf32>, vector<2x8xf32>
  vector.store %v, %x[%c4, %c0] : memref<8x8xf32>, vector<2x8xf32>
  return
}

func.func @scan(%x: vector<4x8xi32>, %start: vector<8xi32>) -> vector<4x8xi32> {
  %r:2 = vector.scan <add>, %x, %start {inclusive = true, reduction_dim = 0} : vector<4x8xi32>, vector<8xi32>
  return %r#0 : vector<4x8xi32>
}

func.func @scalable(%x: memref<1024xf32>) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %end = arith.constant 1024 : index
  %scale = vector.vscale
  %step = arith.muli %scale, %c4 : index
  scf.for %i = %c0 to %end step %step {
    %v = vector.load %x[%i] : memref<1024xf32>, vector<[4]xf32>
    %n = arith.negf %v : vector<[4]xf32>
    vector.store %n, %x[%i] : memref<1024xf32>, vector<[4]xf32>
  }
  return
}

func.func @printing(%x: vector<2x3xf32>) {
  vector.print str "values"
  vector.print %x : vector<2x3xf32>
  return
}

func.func @math(%x: vector<4xf32>, %h: f16, %n: i32) -> (vector<4xf32>, f16, i32) {
  %e = math.erf %x : vector<4xf32>
  %t = math.tanh %e : vector<4xf32>
  %c = math.clampf %t to [%x, %e] : vector<4xf32>
  %r = math.cbrt %h : f16
  %p = math.ipowi %n, %n : i32
  return %c, %r, %p : vector<4xf32>, f16, i32
}

func.func @complex(%a: complex<f32>, %b: complex<f32>) -> f32 {
  %p = complex.mul %a, %b : complex<f32>
  %r = complex.abs %p : complex<f32>
  return %r : f32
}

func.func @indices(%i: index, %n: index, %v: vector<2x4xindex>) -> (index, vector<2x4xindex>) {
  %r:2 = affine.delinearize_index %i into (4, %n) : index, index
  %l = affine.linearize_index [%r#1, %r#0] by (%n, 4) : index
  %c = index.ceildivs %l, %n
  %s = scf.index_switch %c -> index
  case 1 { scf.yield %i : index }
  default { scf.yield %l : index }
  %b = vector.broadcast %n : index to vector<2x4xindex>
  %f = arith.floordivsi %v, %b : vector<2x4xindex>
  return %s, %f : index, vector<2x4xindex>
}

func.func @realloc(%x: memref<4xf32>) -> memref<64xf32> {
  %r = memref.realloc %x : memref<4xf32> to memref<64xf32>
  return %r : memref<64xf32>
}

func.func @unranked(%x: tensor<*xf32>) -> tensor<*xf32> {
  %t = tensor.cast %x : tensor<*xf32> to tensor<16xf32>
  %n = arith.negf %t : tensor<16xf32>
  %r = tensor.cast %n : tensor<16xf32> to tensor<*xf32>
  return %r : tensor<*xf32>
}

func.func @half_floats(%x: tensor<40xf16>, %y: tensor<40xbf16>) -> (tensor<40xf16>, tensor<40xbf16>) {
  %a = arith.maximumf %x, %x : tensor<40xf16>
  %b = arith.mulf %y, %y : tensor<40xbf16>
  return %a, %b : tensor<40xf16>, tensor<40xbf16>
}

func.func private @elsewhere(tensor<4xf32>) -> tensor<4xf32>

func.func @external_call(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = call @elsewhere(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

func.func @branches(%x: tensor<4xf32>, %y: tensor<4xf32>, %which: i1) -> f32 {
  cf.cond_br %which, ^join(%x : tensor<4xf32>), ^other
^other:
  cf.br ^join(%y : tensor<4xf32>)
^join(%t: tensor<4xf32>):
  %c0 = arith.constant 0 : index
  %r = tensor.extract %t[%c0] : tensor<4xf32>
  return %r : f32
}

func.func @memory_spaces(%x: memref<32xf32, 1>, %y: memref<32xf32, affine_map<(i) -> (2 * i + 1)>>) {
  memref.copy %x, %y : memref<32xf32, 1> to memref<32xf32, affine_map<(i) -> (2 * i + 1)>>
  return
}

llvm.func @llvm_dialect(%p: !llvm.ptr, %n: i64) {
  llvm.store %n, %p : i64, !llvm.ptr
  llvm.return
}
