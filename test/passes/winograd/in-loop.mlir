// Each trip adds to the last one's result, and frees its own buffers.
// RUN: mlir-loupe run %s -t winograd --no-cost -o %t | FileCheck %s --check-prefix=SAME
// RUN: grep -v "^//" %t | FileCheck %s

// SAME: Same results
// CHECK:         scf.for %trip
// CHECK-COUNT-6:   memref.dealloc
// CHECK-NOT:       memref.alloc
// CHECK:         return
func.func @repeated(%input: memref<1x10x10x4xf32>, %filter: memref<3x3x4x4xf32>, %sums: memref<1x8x8x4xf32>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %trips = arith.constant 3 : index
  scf.for %trip = %zero to %trips step %one {
    linalg.conv_2d_nhwc_hwcf ins(%input, %filter : memref<1x10x10x4xf32>, memref<3x3x4x4xf32>)
        outs(%sums : memref<1x8x8x4xf32>)
  }
  return
}
