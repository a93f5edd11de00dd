memref.global "private" @calls : memref<1xi32> = dense<41>
func.func @count() -> i32 {
  %i = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %calls = memref.get_global @calls : memref<1xi32>
  %old = memref.load %calls[%i] : memref<1xi32>
  %new = arith.addi %old, %one : i32
  memref.store %new, %calls[%i] : memref<1xi32>
  return %new : i32
}
