// The groups' property test drew this. Noise that only drifts up does not explain the difference of run 5.
#map = affine_map<(d0, d1, d2, d3, d4) -> (d1, d2, d0, d3, d4)>
#map1 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>
#map2 = affine_map<(d0, d1, d2, d3, d4) -> (d0, 0)>
#map3 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d2, d3, d4)>
module {
  func.func @brink(%arg0: tensor<1x35x46x2x24xf32>, %arg1: tensor<2x3x1x5x24xf32>, %arg2: tensor<1x35x38x2x3xf32>, %arg3: tensor<35x38x1x1x2x3xf32>, %arg4: tensor<1x1xf32>, %arg5: tensor<1x38x2x3xf32>) -> tensor<1x35x38x2x3xf16> {
    %0 = linalg.conv_2d_nhwgc_gfhwc {dilations = dense<2> : tensor<2xi64>, strides = dense<1> : tensor<2xi64>} ins(%arg0, %arg1 : tensor<1x35x46x2x24xf32>, tensor<2x3x1x5x24xf32>) outs(%arg2 : tensor<1x35x38x2x3xf32>) -> tensor<1x35x38x2x3xf32>
    %1 = tensor.empty() : tensor<1x35x38x2x3xf32>
    %collapsed = tensor.collapse_shape %arg3 [[0], [1, 2], [3], [4], [5]] : tensor<35x38x1x1x2x3xf32> into tensor<35x38x1x2x3xf32>
    %2 = tensor.empty() : tensor<1x35x38x2x3xf32>
    %3 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%collapsed : tensor<35x38x1x2x3xf32>) outs(%2 : tensor<1x35x38x2x3xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<1x35x38x2x3xf32>
    %4 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%3, %0 : tensor<1x35x38x2x3xf32>, tensor<1x35x38x2x3xf32>) outs(%1 : tensor<1x35x38x2x3xf32>) {
    ^bb0(%in: f32, %in_0: f32, %out: f32):
      %9 = arith.subf %in_0, %in : f32
      linalg.yield %9 : f32
    } -> tensor<1x35x38x2x3xf32>
    %cst = arith.constant 1.000000e+00 : f32
    %5 = linalg.generic {indexing_maps = [#map1, #map2, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%4, %arg4 : tensor<1x35x38x2x3xf32>, tensor<1x1xf32>) outs(%4 : tensor<1x35x38x2x3xf32>) {
    ^bb0(%in: f32, %in_0: f32, %out: f32):
      %9 = arith.mulf %in_0, %in_0 : f32
      %10 = arith.addf %9, %cst : f32
      %11 = math.rsqrt %10 : f32
      %12 = arith.mulf %in, %11 : f32
      linalg.yield %12 : f32
    } -> tensor<1x35x38x2x3xf32>
    %6 = tensor.empty() : tensor<1x38x2x3xf32>
    %transposed = linalg.transpose ins(%arg5 : tensor<1x38x2x3xf32>) outs(%6 : tensor<1x38x2x3xf32>) permutation = [0, 1, 2, 3] 
    %7 = tensor.empty() : tensor<1x35x38x2x3xf16>
    %8 = linalg.generic {indexing_maps = [#map1, #map3, #map1], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%5, %transposed : tensor<1x35x38x2x3xf32>, tensor<1x38x2x3xf32>) outs(%7 : tensor<1x35x38x2x3xf16>) {
    ^bb0(%in: f32, %in_0: f32, %out: f16):
      %9 = arith.truncf %in : f32 to f16
      linalg.yield %9 : f16
    } -> tensor<1x35x38x2x3xf16>
    return %8 : tensor<1x35x38x2x3xf16>
  }
}
