#!/bin/sh
# Lowers tosa.mlir to the LLVM dialect, and logs each pass. $1 is one more pass, and the rest are flags.
extra=$1
shift
exec mlir-opt-22 "$(dirname "$0")/tosa.mlir" --mlir-print-ir-after-all "$@" --pass-pipeline="builtin.module(
  func.func(canonicalize,tosa-optional-decompositions,tosa-infer-shapes,tosa-make-broadcastable,tosa-to-linalg-named,canonicalize,
    tosa-layerwise-constant-fold,tosa-to-linalg,tosa-to-arith,tosa-to-tensor,cse,linalg-fuse-elementwise-ops,canonicalize),
  one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map},canonicalize,cse,
  func.func(convert-linalg-to-affine-loops,affine-loop-invariant-code-motion,affine-scalrep,$extra,canonicalize),
  expand-strided-metadata,lower-affine,loop-invariant-code-motion,cse,convert-scf-to-cf,convert-math-to-llvm,convert-arith-to-llvm,
  finalize-memref-to-llvm,convert-func-to-llvm,convert-cf-to-llvm,reconcile-unrealized-casts,canonicalize,cse,symbol-dce)"
