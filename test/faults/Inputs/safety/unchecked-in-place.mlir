// mlir-loupe run unchecked-in-place.mlir --passes canonicalize --in-place
// Expected: while the verdict is unchecked, exit 5 and nothing written.
func.func @f(%a: i64) -> i64 {
  %true = arith.constant true
  %r = scf.if %true -> i64 {
    %same = llvm.inline_asm "", "=r,0" %a : (i64) -> i64
    scf.yield %same : i64
  } else {
    scf.yield %a : i64
  }
  return %r : i64
}
