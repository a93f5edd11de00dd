// RUN: mlir-loupe list %s | FileCheck %s
// RUN: mlir-loupe run %s -t winograd -o %t
// RUN: cmp %s %t

// CHECK: no: Winograd needs stride 1
func.func @strided(%input: tensor<1x5x5x1xf32>, %filter: tensor<1x3x3x1xf32>,
    %bias: tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32> {
  %r = linalg.conv_2d_nhwc_fhwc {strides = dense<2> : tensor<2xi64>}
      ins(%input, %filter : tensor<1x5x5x1xf32>, tensor<1x3x3x1xf32>)
      outs(%bias : tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
  return %r : tensor<1x2x2x1xf32>
}

// CHECK: no: Winograd needs dilation 1
func.func @dilated(%input: tensor<1x6x6x1xf32>, %filter: tensor<1x3x3x1xf32>,
    %bias: tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32> {
  %r = linalg.conv_2d_nhwc_fhwc {dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%input, %filter : tensor<1x6x6x1xf32>, tensor<1x3x3x1xf32>)
      outs(%bias : tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
  return %r : tensor<1x2x2x1xf32>
}

// CHECK: no: Winograd needs a 3×3, 5×5, 1×3, 3×1, 1×5 or 5×1 filter, not 1×1
func.func @pointwise(%input: tensor<1x1x2x2xf32>, %filter: tensor<1x1x1x1xf32>,
    %bias: tensor<1x1x2x2xf32>) -> tensor<1x1x2x2xf32> {
  %r = linalg.conv_2d_nchw_fchw ins(%input, %filter : tensor<1x1x2x2xf32>, tensor<1x1x1x1xf32>)
      outs(%bias : tensor<1x1x2x2xf32>) -> tensor<1x1x2x2xf32>
  return %r : tensor<1x1x2x2xf32>
}

// CHECK: no: {{.*}} filter, not 3×5
func.func @oblong(%input: tensor<1x4x6x1xf32>, %filter: tensor<3x5x1x1xf32>,
    %bias: tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32> {
  %r = linalg.conv_2d_nhwc_hwcf ins(%input, %filter : tensor<1x4x6x1xf32>, tensor<3x5x1x1xf32>)
      outs(%bias : tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
  return %r : tensor<1x2x2x1xf32>
}

// CHECK: no: in f16, {{.*}} allow-f16=true
func.func @half(%input: tensor<1x4x4x1xf16>, %filter: tensor<1x3x3x1xf16>,
    %bias: tensor<1x2x2x1xf16>) -> tensor<1x2x2x1xf16> {
  %r = linalg.conv_2d_nhwc_fhwc ins(%input, %filter : tensor<1x4x4x1xf16>, tensor<1x3x3x1xf16>)
      outs(%bias : tensor<1x2x2x1xf16>) -> tensor<1x2x2x1xf16>
  return %r : tensor<1x2x2x1xf16>
}

// CHECK: no: in bf16
func.func @brain_float(%input: tensor<1x4x4x1xbf16>, %filter: tensor<1x3x3x1xbf16>,
    %bias: tensor<1x2x2x1xbf16>) -> tensor<1x2x2x1xbf16> {
  %r = linalg.conv_2d_nhwc_fhwc ins(%input, %filter : tensor<1x4x4x1xbf16>, tensor<1x3x3x1xbf16>)
      outs(%bias : tensor<1x2x2x1xbf16>) -> tensor<1x2x2x1xbf16>
  return %r : tensor<1x2x2x1xbf16>
}

// CHECK: no: it rounds its f64 operands to f32
func.func @narrowing(%input: tensor<1x4x4x1xf64>, %filter: tensor<1x3x3x1xf64>,
    %bias: tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32> {
  %r = linalg.conv_2d_nhwc_fhwc ins(%input, %filter : tensor<1x4x4x1xf64>, tensor<1x3x3x1xf64>)
      outs(%bias : tensor<1x2x2x1xf32>) -> tensor<1x2x2x1xf32>
  return %r : tensor<1x2x2x1xf32>
}

// CHECK: no: it is empty
func.func @no_images(%input: tensor<0x4x4x1xf32>, %filter: tensor<1x3x3x1xf32>,
    %bias: tensor<0x2x2x1xf32>) -> tensor<0x2x2x1xf32> {
  %r = linalg.conv_2d_nhwc_fhwc ins(%input, %filter : tensor<0x4x4x1xf32>, tensor<1x3x3x1xf32>)
      outs(%bias : tensor<0x2x2x1xf32>) -> tensor<0x2x2x1xf32>
  return %r : tensor<0x2x2x1xf32>
}

// CHECK: no: it has more than 10^16 multiplications
func.func @vast(%input: tensor<1x100002x100002x100000xf32>, %filter: tensor<100000x3x3x100000xf32>,
    %bias: tensor<1x100000x100000x100000xf32>) -> tensor<1x100000x100000x100000xf32> {
  %r = linalg.conv_2d_nhwc_fhwc ins(%input, %filter : tensor<1x100002x100002x100000xf32>, tensor<100000x3x3x100000xf32>)
      outs(%bias : tensor<1x100000x100000x100000xf32>) -> tensor<1x100000x100000x100000xf32>
  return %r : tensor<1x100000x100000x100000xf32>
}

// CHECK: no: its shapes do not fit F_4_3
func.func @unknown_points(%source: tensor<1x3x3x1xf32>, %start: tensor<?x6x1x1xf32>) -> tensor<?x6x1x1xf32> {
  %r = linalg.winograd_filter_transform fmr(F_4_3) ins(%source : tensor<1x3x3x1xf32>)
      outs(%start : tensor<?x6x1x1xf32>) -> tensor<?x6x1x1xf32>
  return %r : tensor<?x6x1x1xf32>
}
