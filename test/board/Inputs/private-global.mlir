// mlir-loupe profile private-global.mlir --emit-object two.o
// Expected: @state is a local symbol.
memref.global "private" @state : memref<i32> = dense<20>
func.func @two() -> i32 {
  %g = memref.get_global @state : memref<i32>
  %v = memref.load %g[] : memref<i32>
  return %v : i32
}
