// `profile` must give cycles. MLIR's buffer-deallocation-simplification crashes here, unless canonicalize runs first.
#map = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
module {
  func.func @twice(%arg0: tensor<1x32x1xf64>) -> (tensor<1x1x32xf64>, tensor<1x1x32xf64>) {
    %collapsed = tensor.collapse_shape %arg0 [[0, 1, 2]] : tensor<1x32x1xf64> into tensor<32xf64>
    %expanded = tensor.expand_shape %collapsed [[0, 1, 2]] output_shape [1, 1, 32] : tensor<32xf64> into tensor<1x1x32xf64>
    %cst = arith.constant -1.000000e+02 : f64
    %0 = tensor.empty() : tensor<2xf64>
    %cst_0 = arith.constant 0.000000e+00 : f64
    %1 = tensor.empty() : tensor<1x1x32xf64>
    %cst_1 = arith.constant dense<-1.000000e+02> : vector<64xf64>
    %c0 = arith.constant 0 : index
    %c32 = arith.constant 32 : index
    %c16 = arith.constant 16 : index
    %cst_2 = arith.constant 0.000000e+00 : f64
    %c1 = arith.constant 1 : index
    %2 = tensor.empty() : tensor<1x2x32xf64>
    %collapsed_3 = tensor.collapse_shape %2 [[0], [1, 2]] : tensor<1x2x32xf64> into tensor<1x64xf64>
    %3 = vector.transfer_write %cst_1, %collapsed_3[%c0, %c0] {in_bounds = [true], loupe.layer = {detail = "2 /2", fused = ["pad"], kind = "sum pool", name = "%v10", shapes = "1*2*32, 2 -> 1*1*32 f64"}} : vector<64xf64>, tensor<1x64xf64>
    %expanded_4 = tensor.expand_shape %3 [[0], [1, 2]] output_shape [1, 2, 32] : tensor<1x64xf64> into tensor<1x2x32xf64>
    %4 = scf.for %arg1 = %c0 to %c32 step %c16 iter_args(%arg2 = %expanded_4) -> (tensor<1x2x32xf64>) {
      %15 = vector.transfer_read %expanded[%c0, %c0, %arg1], %cst_2 {in_bounds = [true]} : tensor<1x1x32xf64>, vector<16xf64>
      %16 = vector.transfer_write %15, %arg2[%c0, %c1, %arg1] {in_bounds = [true]} : vector<16xf64>, tensor<1x2x32xf64>
      scf.yield %16 : tensor<1x2x32xf64>
    }
    %5 = tensor.empty() : tensor<1x1x32xf64>
    %c0_5 = arith.constant 0 : index
    %c32_6 = arith.constant 32 : index
    %c8 = arith.constant 8 : index
    %cst_7 = arith.constant dense<0.000000e+00> : vector<8xf64>
    %cst_8 = arith.constant 0.000000e+00 : f64
    %c1_9 = arith.constant 1 : index
    %6 = scf.for %arg1 = %c0_5 to %c32_6 step %c8 iter_args(%arg2 = %5) -> (tensor<1x1x32xf64>) {
      %15 = vector.transfer_read %4[%c0_5, %c0_5, %arg1], %cst_8 {in_bounds = [true]} : tensor<1x2x32xf64>, vector<8xf64>
      %16 = arith.addf %cst_7, %15 : vector<8xf64>
      %17 = vector.transfer_read %4[%c0_5, %c1_9, %arg1], %cst_8 {in_bounds = [true]} : tensor<1x2x32xf64>, vector<8xf64>
      %18 = arith.addf %16, %17 : vector<8xf64>
      %19 = vector.transfer_write %18, %arg2[%c0_5, %c0_5, %arg1] {in_bounds = [true]} : vector<8xf64>, tensor<1x1x32xf64>
      scf.yield %19 : tensor<1x1x32xf64>
    }
    %7 = scf.for %arg1 = %c0 to %c32 step %c16 iter_args(%arg2 = %1) -> (tensor<1x1x32xf64>) {
      %15 = vector.transfer_read %6[%c0, %c0, %arg1], %cst_2 {in_bounds = [true]} : tensor<1x1x32xf64>, vector<16xf64>
      %16 = vector.transfer_write %15, %arg2[%c0, %c0, %arg1] {in_bounds = [true]} : vector<16xf64>, tensor<1x1x32xf64>
      scf.yield %16 : tensor<1x1x32xf64>
    }
    %8 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%7 : tensor<1x1x32xf64>) outs(%7 : tensor<1x1x32xf64>) {
    ^bb0(%in: f64, %out: f64):
      %15 = math.tanh %in : f64
      linalg.yield %15 : f64
    } -> tensor<1x1x32xf64>
    %9 = tensor.empty() : tensor<1x1x32xf64>
    %cst_10 = arith.constant 0.000000e+00 : f64
    %10 = tensor.empty() : tensor<1x1x32xf64>
    %11 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%8 : tensor<1x1x32xf64>) outs(%10 : tensor<1x1x32xf64>) {
    ^bb0(%in: f64, %out: f64):
      %15 = arith.cmpf ugt, %in, %cst_10 : f64
      %16 = arith.select %15, %in, %cst_10 : f64
      linalg.yield %16 : f64
    } -> tensor<1x1x32xf64>
    %12 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%8, %11 : tensor<1x1x32xf64>, tensor<1x1x32xf64>) outs(%9 : tensor<1x1x32xf64>) {
    ^bb0(%in: f64, %in_13: f64, %out: f64):
      %15 = arith.addf %in, %in_13 : f64
      linalg.yield %15 : f64
    } -> tensor<1x1x32xf64>
    %13 = tensor.empty() : tensor<1x1x32xf64>
    %cst_11 = arith.constant dense<[[-5.000000e-01, -2.500000e-01, 6.875000e-01, -1.875000e-01, 1.406250e+00, 1.281250e+00, -1.531250e+00, 4.687500e-01, -1.718750e+00, -1.343750e+00, 7.500000e-01, -1.312500e+00, -6.875000e-01, -3.125000e-02, -1.875000e-01, -1.375000e+00, -9.687500e-01, 1.281250e+00, 5.312500e-01, 6.250000e-02, 1.625000e+00, 8.125000e-01, 1.312500e+00, -1.125000e+00, -1.281250e+00, -1.468750e+00, 1.437500e+00, 4.062500e-01, -1.875000e-01, 8.437500e-01, -8.750000e-01, -1.531250e+00]]> : tensor<1x32xf64>
    %expanded_12 = tensor.expand_shape %cst_11 [[0, 1], [2]] output_shape [1, 1, 32] : tensor<1x32xf64> into tensor<1x1x32xf64>
    %14 = linalg.generic {indexing_maps = [#map, #map, #map], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_12, %12 : tensor<1x1x32xf64>, tensor<1x1x32xf64>) outs(%13 : tensor<1x1x32xf64>) {
    ^bb0(%in: f64, %in_13: f64, %out: f64):
      %15 = arith.subf %in_13, %in : f64
      linalg.yield %15 : f64
    } -> tensor<1x1x32xf64>
    return %14, %14 : tensor<1x1x32xf64>, tensor<1x1x32xf64>
  }
}
