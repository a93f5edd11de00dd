// mlir-loupe profile narrow-result.mlir --function low --emit-object low.o
// Expected: narrow results are extended as the RISC-V psABI demands.
func.func @low(%x: i64) -> i32 {
  %0 = arith.trunci %x : i64 to i32
  return %0 : i32
}
func.func @add8(%x: i8, %y: i8) -> i8 {
  %0 = arith.addi %x, %y : i8
  return %0 : i8
}
func.func @half(%x: i64) -> i32 {
  %c = arith.constant 32 : i64
  %1 = arith.shrui %x, %c : i64
  %0 = arith.trunci %1 : i64 to i32
  return %0 : i32
}
