// RUN: mlir-loupe list %s | FileCheck %s
// RUN: mlir-loupe run %s -t cancel-transposes -o %t
// RUN: diff %s %t

// CHECK: no transpose would disappear: func.return needs the elements in this order
func.func @alone(%a: vector<2x3xf32>) -> vector<3x2xf32> {
  %t = vector.transpose %a, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %r = arith.negf %t : vector<3x2xf32>
  return %r : vector<3x2xf32>
}

// CHECK: no transpose would disappear: vector.shape_cast needs the elements in this order
func.func @mixing_shape_cast(%a: vector<2x3xf32>) -> vector<3x2xf32> {
  %t = vector.transpose %a, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %mixed = vector.shape_cast %t : vector<3x2xf32> to vector<2x3xf32>
  %r = vector.transpose %mixed, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  return %r : vector<3x2xf32>
}

// CHECK: no transpose would disappear: this one meets no inverse
func.func @no_inverse(%a: vector<2x2x2xf32>) -> vector<2x2x2xf32> {
  %t = vector.transpose %a, [1, 2, 0] : vector<2x2x2xf32> to vector<2x2x2xf32>
  %negated = arith.negf %t : vector<2x2x2xf32>
  %r = vector.transpose %negated, [1, 2, 0] : vector<2x2x2xf32> to vector<2x2x2xf32>
  return %r : vector<2x2x2xf32>
}

// One transpose of the source would replace two, but it would move more elements than both.
func.func @small_parts(%a: vector<8x8xf32>) -> (vector<2x2xf32>, vector<2x2xf32>) {
  %first = vector.extract_strided_slice %a {offsets = [0, 0], sizes = [2, 2], strides = [1, 1]}
      : vector<8x8xf32> to vector<2x2xf32>
  %second = vector.extract_strided_slice %a {offsets = [4, 4], sizes = [2, 2], strides = [1, 1]}
      : vector<8x8xf32> to vector<2x2xf32>
  %t = vector.transpose %first, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  %u = vector.transpose %second, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  return %t, %u : vector<2x2xf32>, vector<2x2xf32>
}

// CHECK: scalable, 0-D and masked transposes are left as they are
func.func @scalable(%a: vector<2x[4]xf32>) -> vector<[4]x2xf32> {
  %r = vector.transpose %a, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
  return %r : vector<[4]x2xf32>
}
