// RUN: mlir-opt %s --cse --canonicalize | FileCheck %s
func.func @square_twice(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  %1 = arith.muli %x, %x : i32
  %2 = arith.addi %0, %1 : i32
  return %2 : i32
}
