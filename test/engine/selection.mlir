// RUN: mlir-loupe run %s --no-cost --no-check --line 14 --json - | python3 %S/Inputs/query.py /dev/stdin '[(s["transform"], s["line"]) for s in sites]' | FileCheck %s --check-prefix=INNER
// RUN: mlir-loupe run %s --no-cost --no-check --line 12 --json - | python3 %S/Inputs/query.py /dev/stdin '[(s["transform"], s["line"]) for s in sites]' | FileCheck %s --check-prefix=OUTER
// RUN: mlir-loupe run %s --line 1 | FileCheck %s --check-prefix=NONE
// RUN: mlir-loupe list %s --function g --json - | python3 %S/Inputs/query.py /dev/stdin '[s["function"] for s in sites]' | FileCheck %s --check-prefix=G
// INNER: [('expand-index', 14)]
// OUTER: [('zero-trip-check', 11)]
// NONE: Nothing applied.
// G: ['g']

func.func @f(%x: index, %limit: index) -> index {
  %r = scf.while (%i = %x) : (index) -> index {
    %go = arith.cmpi ugt, %i, %limit : index
    scf.condition(%go) %i : index
  } do { ^bb0(%j: index): %a, %b = affine.delinearize_index %j into (4, 8) : index, index
    scf.yield %a : index
  }
  return %r : index
}
func.func @g(%x: index) -> index {
  %a, %b = affine.delinearize_index %x into (4, 8) : index, index
  return %b : index
}
