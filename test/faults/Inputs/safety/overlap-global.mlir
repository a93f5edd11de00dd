// mlir-loupe run overlap-global.mlir -o out.mlir
// Expected: declined, as both get_globals are one buffer.
memref.global "private" @g : memref<16x16xf32> = dense<0.5>
func.func private @square(%b: memref<16x16xf32>) {
  %x = memref.get_global @g : memref<16x16xf32>
  %y = memref.get_global @g : memref<16x16xf32>
  linalg.matmul ins(%x, %b : memref<16x16xf32>, memref<16x16xf32>) outs(%y : memref<16x16xf32>)
  return
}
func.func @f(%b: memref<16x16xf32>, %k: i32) {
  %sq = arith.muli %k, %k : i32
  %c = arith.constant 1522756 : i32
  %hit = arith.cmpi eq, %sq, %c : i32
  scf.if %hit {
    func.call @square(%b) : (memref<16x16xf32>) -> ()
  }
  return
}
