// mlir-loupe profile leak.mlir --emit-object leak.o
// Expected: malloc and free.
func.func @f(%a: memref<4096xf32>, %b: memref<4096xf32>) {
  %t = memref.alloc() : memref<4096xf32>
  linalg.add ins(%a, %a : memref<4096xf32>, memref<4096xf32>) outs(%t : memref<4096xf32>)
  linalg.mul ins(%t, %b : memref<4096xf32>, memref<4096xf32>) outs(%b : memref<4096xf32>)
  memref.dealloc %t : memref<4096xf32>
  return
}
