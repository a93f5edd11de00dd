// LeNet-5, with ReLU and max pooling. The file names its weights but lacks their values, as exporters often write it.
#image = affine_map<(n, c, h, w) -> (n, c, h, w)>
#channel = affine_map<(n, c, h, w) -> (c)>
#row = affine_map<(n, k) -> (n, k)>
#column = affine_map<(n, k) -> (k)>
func.func @main(%image: tensor<1x1x32x32xf32>) -> tensor<1x10xf32> {
  %conv1_weight = arith.constant dense_resource<conv1_weight> : tensor<6x1x5x5xf32>
  %conv1_bias = arith.constant dense_resource<conv1_bias> : tensor<6xf32>
  %conv2_weight = arith.constant dense_resource<conv2_weight> : tensor<16x6x5x5xf32>
  %conv2_bias = arith.constant dense_resource<conv2_bias> : tensor<16xf32>
  %fc1_weight = arith.constant dense_resource<fc1_weight> : tensor<400x120xf32>
  %fc1_bias = arith.constant dense_resource<fc1_bias> : tensor<120xf32>
  %fc2_weight = arith.constant dense_resource<fc2_weight> : tensor<120x84xf32>
  %fc2_bias = arith.constant dense_resource<fc2_bias> : tensor<84xf32>
  %fc3_weight = arith.constant dense_resource<fc3_weight> : tensor<84x10xf32>
  %fc3_bias = arith.constant dense_resource<fc3_bias> : tensor<10xf32>
  %zero = arith.constant 0.0 : f32
  %lowest = arith.constant 0xFF800000 : f32
  %window = tensor.empty() : tensor<2x2xf32>

  %conv1_room = tensor.empty() : tensor<1x6x28x28xf32>
  %conv1_start = linalg.fill ins(%zero : f32) outs(%conv1_room : tensor<1x6x28x28xf32>) -> tensor<1x6x28x28xf32> loc("conv1.fill")
  %conv1 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : tensor<2xi64>, strides = dense<1> : tensor<2xi64>}
      ins(%image, %conv1_weight : tensor<1x1x32x32xf32>, tensor<6x1x5x5xf32>) outs(%conv1_start : tensor<1x6x28x28xf32>) -> tensor<1x6x28x28xf32> loc("conv1")
  %conv1_out = linalg.generic {indexing_maps = [#image, #channel, #image], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%conv1, %conv1_bias : tensor<1x6x28x28xf32>, tensor<6xf32>) outs(%conv1_room : tensor<1x6x28x28xf32>) {
  ^bb0(%x: f32, %bias: f32, %unused: f32):
    %sum = arith.addf %x, %bias : f32
    %y = arith.maximumf %sum, %zero : f32
    linalg.yield %y : f32
  } -> tensor<1x6x28x28xf32> loc("conv1.relu")

  %pool1_room = tensor.empty() : tensor<1x6x14x14xf32>
  %pool1_start = linalg.fill ins(%lowest : f32) outs(%pool1_room : tensor<1x6x14x14xf32>) -> tensor<1x6x14x14xf32> loc("pool1.fill")
  %pool1 = linalg.pooling_nchw_max {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>}
      ins(%conv1_out, %window : tensor<1x6x28x28xf32>, tensor<2x2xf32>) outs(%pool1_start : tensor<1x6x14x14xf32>) -> tensor<1x6x14x14xf32> loc("pool1")

  %conv2_room = tensor.empty() : tensor<1x16x10x10xf32>
  %conv2_start = linalg.fill ins(%zero : f32) outs(%conv2_room : tensor<1x16x10x10xf32>) -> tensor<1x16x10x10xf32> loc("conv2.fill")
  %conv2 = linalg.conv_2d_nchw_fchw {dilations = dense<1> : tensor<2xi64>, strides = dense<1> : tensor<2xi64>}
      ins(%pool1, %conv2_weight : tensor<1x6x14x14xf32>, tensor<16x6x5x5xf32>) outs(%conv2_start : tensor<1x16x10x10xf32>) -> tensor<1x16x10x10xf32> loc("conv2")
  %conv2_out = linalg.generic {indexing_maps = [#image, #channel, #image], iterator_types = ["parallel", "parallel", "parallel", "parallel"]}
      ins(%conv2, %conv2_bias : tensor<1x16x10x10xf32>, tensor<16xf32>) outs(%conv2_room : tensor<1x16x10x10xf32>) {
  ^bb0(%x: f32, %bias: f32, %unused: f32):
    %sum = arith.addf %x, %bias : f32
    %y = arith.maximumf %sum, %zero : f32
    linalg.yield %y : f32
  } -> tensor<1x16x10x10xf32> loc("conv2.relu")

  %pool2_room = tensor.empty() : tensor<1x16x5x5xf32>
  %pool2_start = linalg.fill ins(%lowest : f32) outs(%pool2_room : tensor<1x16x5x5xf32>) -> tensor<1x16x5x5xf32> loc("pool2.fill")
  %pool2 = linalg.pooling_nchw_max {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>}
      ins(%conv2_out, %window : tensor<1x16x10x10xf32>, tensor<2x2xf32>) outs(%pool2_start : tensor<1x16x5x5xf32>) -> tensor<1x16x5x5xf32> loc("pool2")
  %flat = tensor.collapse_shape %pool2 [[0], [1, 2, 3]] : tensor<1x16x5x5xf32> into tensor<1x400xf32>

  %fc1_room = tensor.empty() : tensor<1x120xf32>
  %fc1_start = linalg.fill ins(%zero : f32) outs(%fc1_room : tensor<1x120xf32>) -> tensor<1x120xf32> loc("fc1.fill")
  %fc1 = linalg.matmul ins(%flat, %fc1_weight : tensor<1x400xf32>, tensor<400x120xf32>)
      outs(%fc1_start : tensor<1x120xf32>) -> tensor<1x120xf32> loc("fc1")
  %fc1_out = linalg.generic {indexing_maps = [#row, #column, #row], iterator_types = ["parallel", "parallel"]}
      ins(%fc1, %fc1_bias : tensor<1x120xf32>, tensor<120xf32>) outs(%fc1_room : tensor<1x120xf32>) {
  ^bb0(%x: f32, %bias: f32, %unused: f32):
    %sum = arith.addf %x, %bias : f32
    %y = arith.maximumf %sum, %zero : f32
    linalg.yield %y : f32
  } -> tensor<1x120xf32> loc("fc1.relu")

  %fc2_room = tensor.empty() : tensor<1x84xf32>
  %fc2_start = linalg.fill ins(%zero : f32) outs(%fc2_room : tensor<1x84xf32>) -> tensor<1x84xf32> loc("fc2.fill")
  %fc2 = linalg.matmul ins(%fc1_out, %fc2_weight : tensor<1x120xf32>, tensor<120x84xf32>)
      outs(%fc2_start : tensor<1x84xf32>) -> tensor<1x84xf32> loc("fc2")
  %fc2_out = linalg.generic {indexing_maps = [#row, #column, #row], iterator_types = ["parallel", "parallel"]}
      ins(%fc2, %fc2_bias : tensor<1x84xf32>, tensor<84xf32>) outs(%fc2_room : tensor<1x84xf32>) {
  ^bb0(%x: f32, %bias: f32, %unused: f32):
    %sum = arith.addf %x, %bias : f32
    %y = arith.maximumf %sum, %zero : f32
    linalg.yield %y : f32
  } -> tensor<1x84xf32> loc("fc2.relu")

  %fc3_room = tensor.empty() : tensor<1x10xf32>
  %fc3_start = linalg.fill ins(%zero : f32) outs(%fc3_room : tensor<1x10xf32>) -> tensor<1x10xf32> loc("fc3.fill")
  %fc3 = linalg.matmul ins(%fc2_out, %fc3_weight : tensor<1x84xf32>, tensor<84x10xf32>)
      outs(%fc3_start : tensor<1x10xf32>) -> tensor<1x10xf32> loc("fc3")
  %fc3_out = linalg.generic {indexing_maps = [#row, #column, #row], iterator_types = ["parallel", "parallel"]}
      ins(%fc3, %fc3_bias : tensor<1x10xf32>, tensor<10xf32>) outs(%fc3_room : tensor<1x10xf32>) {
  ^bb0(%x: f32, %bias: f32, %unused: f32):
    %sum = arith.addf %x, %bias : f32
    linalg.yield %sum : f32
  } -> tensor<1x10xf32> loc("fc3.bias")
  return %fc3_out : tensor<1x10xf32>
}
