// Three tiles, images and channels, by two: every dimension has a remainder.
// RUN: mlir-loupe run %s --no-cost -t winograd:fmr=F_2_3,tile=2,lanes=channels | FileCheck %s --check-prefix=SAME
// RUN: mlir-loupe run %s --no-cost -t winograd:fmr=F_2_3,tile=1,decompose=false -o %t | FileCheck %s --check-prefix=SAME
// RUN: grep -v "^//" %t | FileCheck %s

// SAME: Same results

// The bias is sliced from what the innermost loop carries, not from the function's argument.
// CHECK:         = linalg.batch_matmul
// CHECK:         %r = scf.for {{.*}} = %bias)
// CHECK-NEXT:      scf.for
// CHECK-NEXT:      scf.for
// CHECK-NEXT:        scf.for {{.*}} iter_args([[CARRIED:%[a-z_0-9]+]] =
// CHECK:               [[SLICE:%[a-z_0-9]+]] = tensor.extract_slice [[CARRIED]][
// CHECK-NEXT:          linalg.winograd_output_transform {{.*}} outs([[SLICE]] : tensor<1x2x2x1xf32>)
// CHECK-NEXT:          tensor.insert_slice {{.*}} into [[CARRIED]][
func.func @remainders(%input: tensor<3x8x8x3xf32>, %filter: tensor<3x3x3x3xf32>,
    %bias: tensor<3x6x6x3xf32>) -> tensor<3x6x6x3xf32> {
  %r = linalg.conv_2d_nhwc_fhwc ins(%input, %filter : tensor<3x8x8x3xf32>, tensor<3x3x3x3xf32>)
      outs(%bias : tensor<3x6x6x3xf32>) -> tensor<3x6x6x3xf32>
  return %r : tensor<3x6x6x3xf32>
}
