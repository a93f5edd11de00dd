// A small network: two convolutions, a pooling and a classifier. Its profile shows where the cycles go.
#each = affine_map<(n, c, h, w) -> (n, c, h, w)>
func.func @network(%image: tensor<1x3x37x37xf32>, %w1: tensor<16x3x3x3xf32>, %w2: tensor<16x16x3x3xf32>,
                   %w3: tensor<1024x10xf32>) -> tensor<1x10xf32> {
  %zero = arith.constant 0.0 : f32
  %lowest = arith.constant 0xFF800000 : f32

  %stem_room = tensor.empty() : tensor<1x16x18x18xf32>
  %stem_start = linalg.fill ins(%zero : f32) outs(%stem_room : tensor<1x16x18x18xf32>) -> tensor<1x16x18x18xf32> loc("stem.fill")
  %stem = linalg.conv_2d_nchw_fchw {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>}
      ins(%image, %w1 : tensor<1x3x37x37xf32>, tensor<16x3x3x3xf32>) outs(%stem_start : tensor<1x16x18x18xf32>) -> tensor<1x16x18x18xf32> loc("stem")
  %relu1 = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%stem : tensor<1x16x18x18xf32>) outs(%stem_room : tensor<1x16x18x18xf32>) {
  ^bb0(%x: f32, %unused: f32):
    %y = arith.maximumf %x, %zero : f32
    linalg.yield %y : f32
  } -> tensor<1x16x18x18xf32> loc("relu1")

  %conv_room = tensor.empty() : tensor<1x16x16x16xf32>
  %conv_start = linalg.fill ins(%zero : f32) outs(%conv_room : tensor<1x16x16x16xf32>) -> tensor<1x16x16x16xf32> loc("conv.fill")
  %conv = linalg.conv_2d_nchw_fchw {dilations = dense<1> : tensor<2xi64>, strides = dense<1> : tensor<2xi64>}
      ins(%relu1, %w2 : tensor<1x16x18x18xf32>, tensor<16x16x3x3xf32>) outs(%conv_start : tensor<1x16x16x16xf32>) -> tensor<1x16x16x16xf32> loc("conv")
  %relu2 = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%conv : tensor<1x16x16x16xf32>) outs(%conv_room : tensor<1x16x16x16xf32>) {
  ^bb0(%x: f32, %unused: f32):
    %y = arith.maximumf %x, %zero : f32
    linalg.yield %y : f32
  } -> tensor<1x16x16x16xf32> loc("relu2")

  %window = tensor.empty() : tensor<2x2xf32>
  %pool_room = tensor.empty() : tensor<1x16x8x8xf32>
  %pool_start = linalg.fill ins(%lowest : f32) outs(%pool_room : tensor<1x16x8x8xf32>) -> tensor<1x16x8x8xf32> loc("pool.fill")
  %pool = linalg.pooling_nchw_max {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>}
      ins(%relu2, %window : tensor<1x16x16x16xf32>, tensor<2x2xf32>) outs(%pool_start : tensor<1x16x8x8xf32>) -> tensor<1x16x8x8xf32> loc("pool")

  %flat = tensor.collapse_shape %pool [[0], [1, 2, 3]] : tensor<1x16x8x8xf32> into tensor<1x1024xf32>
  %scores_room = tensor.empty() : tensor<1x10xf32>
  %scores_start = linalg.fill ins(%zero : f32) outs(%scores_room : tensor<1x10xf32>) -> tensor<1x10xf32> loc("scores.fill")
  %scores = linalg.matmul ins(%flat, %w3 : tensor<1x1024xf32>, tensor<1024x10xf32>)
      outs(%scores_start : tensor<1x10xf32>) -> tensor<1x10xf32> loc("scores")
  return %scores : tensor<1x10xf32>
}
