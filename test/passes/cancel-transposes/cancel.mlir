// RUN: mlir-loupe run %s --no-cost -t cancel-transposes -o %t | FileCheck %s --check-prefix=SAME
// RUN: mlir-opt %t | FileCheck %s --implicit-check-not=vector.transpose

// SAME-COUNT-8: Same results

// CHECK-LABEL: @lane_by_lane
// CHECK: arith.constant dense<2> : vector<2x3x4xi32>
// CHECK: arith.sitofp {{.*}} vector<2x3x4xf32>
func.func @lane_by_lane(%a: vector<2x3x4xi8>, %floor: i32) -> vector<2x3x4xf32> {
  %two = arith.constant dense<2> : vector<3x4x2xi32>
  %floors = vector.broadcast %floor : i32 to vector<3x4x2xi32>
  %t = vector.transpose %a, [1, 2, 0] : vector<2x3x4xi8> to vector<3x4x2xi8>
  %wide = arith.extsi %t : vector<3x4x2xi8> to vector<3x4x2xi32>
  %doubled = arith.muli %wide, %two : vector<3x4x2xi32>
  %low = arith.cmpi slt, %doubled, %floors : vector<3x4x2xi32>
  %clamped = arith.select %low, %floors, %doubled : vector<3x4x2xi1>, vector<3x4x2xi32>
  %real = arith.sitofp %clamped : vector<3x4x2xi32> to vector<3x4x2xf32>
  %r = vector.transpose %real, [2, 0, 1] : vector<3x4x2xf32> to vector<2x3x4xf32>
  return %r : vector<2x3x4xf32>
}

// CHECK-LABEL: @slices
// CHECK: offsets = [0, 1], sizes = [3, 2]
// CHECK: offsets = [1, 2], strides
func.func @slices(%a: vector<3x4xi32>, %b: vector<4x5xi32>) -> vector<4x5xi32> {
  %ta = vector.transpose %a, [1, 0] : vector<3x4xi32> to vector<4x3xi32>
  %tb = vector.transpose %b, [1, 0] : vector<4x5xi32> to vector<5x4xi32>
  %part = vector.extract_strided_slice %ta {offsets = [1], sizes = [2], strides = [1]}
      : vector<4x3xi32> to vector<2x3xi32>
  %whole = vector.insert_strided_slice %part, %tb {offsets = [2, 1], strides = [1, 1]}
      : vector<2x3xi32> into vector<5x4xi32>
  %r = vector.transpose %whole, [1, 0] : vector<5x4xi32> to vector<4x5xi32>
  return %r : vector<4x5xi32>
}

// CHECK-LABEL: @extracts_and_inserts
func.func @extracts_and_inserts(%a: vector<2x3x4xi32>) -> (vector<2x3x4xi32>, i32) {
  %t = vector.transpose %a, [2, 1, 0] : vector<2x3x4xi32> to vector<4x3x2xi32>
  %plane = vector.extract %t[1] : vector<3x2xi32> from vector<4x3x2xi32>
  %element = vector.extract %t[3, 2, 1] : i32 from vector<4x3x2xi32>
  %copied = vector.insert %plane, %t[2] : vector<3x2xi32> into vector<4x3x2xi32>
  %r = vector.transpose %copied, [2, 1, 0] : vector<4x3x2xi32> to vector<2x3x4xi32>
  return %r, %element : vector<2x3x4xi32>, i32
}

// MLIR has no lowering for such an extract, so only this function is not executed.
// CHECK-LABEL: @position_at_run_time
// CHECK: vector.extract %arg0[%{{.*}}] : vector<3x4xi32>
func.func @position_at_run_time(%a: vector<2x3x4xi32>, %second: i1) -> vector<3x4xi32> {
  %position = arith.index_castui %second : i1 to index
  %t = vector.transpose %a, [0, 2, 1] : vector<2x3x4xi32> to vector<2x4x3xi32>
  %plane = vector.extract %t[%position] : vector<4x3xi32> from vector<2x4x3xi32>
  %r = vector.transpose %plane, [1, 0] : vector<4x3xi32> to vector<3x4xi32>
  return %r : vector<3x4xi32>
}

// CHECK-LABEL: @shape_cast
// CHECK: vector.shape_cast %arg0 : vector<5x2x3xi32> to vector<5x6xi32>
func.func @shape_cast(%a: vector<5x2x3xi32>) -> vector<5x6xi32> {
  %t = vector.transpose %a, [1, 2, 0] : vector<5x2x3xi32> to vector<2x3x5xi32>
  %joined = vector.shape_cast %t : vector<2x3x5xi32> to vector<6x5xi32>
  %r = vector.transpose %joined, [1, 0] : vector<6x5xi32> to vector<5x6xi32>
  return %r : vector<5x6xi32>
}

// The product leaves transposed, so it and its transpose are left alone.
// CHECK-LABEL: @still_needed
// CHECK: vector.transpose %arg0
// CHECK: arith.addi %arg0, %arg0
// CHECK: arith.muli {{.*}} : vector<3x2xi32>
func.func @still_needed(%a: vector<2x3xi32>) -> (vector<2x3xi32>, vector<3x2xi32>) {
  %t = vector.transpose %a, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  %sum = arith.addi %t, %t : vector<3x2xi32>
  %product = arith.muli %t, %t : vector<3x2xi32>
  %r = vector.transpose %sum, [1, 0] : vector<3x2xi32> to vector<2x3xi32>
  return %r, %product : vector<2x3xi32>, vector<3x2xi32>
}

// CHECK-LABEL: @two_become_one
// CHECK: arith.subi %arg0, %arg1
// CHECK: vector.transpose
func.func @two_become_one(%a: vector<2x3xi32>, %b: vector<2x3xi32>) -> vector<3x2xi32> {
  %ta = vector.transpose %a, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  %tb = vector.transpose %b, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  %r = arith.subi %ta, %tb : vector<3x2xi32>
  return %r : vector<3x2xi32>
}

// CHECK-LABEL: @into_a_region
func.func @into_a_region(%a: vector<2x3xf32>, %negate: i1) -> vector<2x3xf32> {
  %t = vector.transpose %a, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %r = scf.if %negate -> vector<2x3xf32> {
    %negated = arith.negf %t : vector<3x2xf32>
    %back = vector.transpose %negated, [1, 0] : vector<3x2xf32> to vector<2x3xf32>
    scf.yield %back : vector<2x3xf32>
  } else {
    scf.yield %a : vector<2x3xf32>
  }
  return %r : vector<2x3xf32>
}

// CHECK-LABEL: @unit_dimension
// CHECK: vector.shape_cast
func.func @unit_dimension(%a: vector<1x4xi32>) -> vector<4x1xi32> {
  %r = vector.transpose %a, [1, 0] : vector<1x4xi32> to vector<4x1xi32>
  return %r : vector<4x1xi32>
}
