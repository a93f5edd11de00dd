// mlir-loupe profile named-main.mlir --emit-object m.o
// Expected: an object that links with a C main() and that the installed QEMU 7.2 can run, or flags for both.
func.func @main(%c: i1, %a: i64, %b: i64) -> i64 {
  %r = arith.select %c, %a, %b : i64
  return %r : i64
}
