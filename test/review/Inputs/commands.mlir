// DEFINE: %{passes} = --cse
// DEFINE: %{opt} = ./named-opt %s -split-input-file \
// DEFINE:   %{passes}
// RUN: %{opt} -o %t 2>&1 | FileCheck %s
// REDEFINE: %{passes} = -canonicalize="max-iterations=2 top-down=false"
// RUN: not %{opt} -verify-diagnostics\
// RUN:   --symbol-dce|mlir-opt --pass-pipeline='builtin.module(func.func(cse))' | FileCheck %s; touch ran
// RUN: env A=1 mlir-opt < %s --cse > $(touch ran) && touch ran
// RUN: mlir-translate %s --mlir-to-llvmir
// RUN: mlir-opt %t --cse
// RUN: mlir-opt %s | FileCheck %s
// RUN: mlir-opt %s --test-unheard-of
// RUN: mlir-opt %s --snapshot-op-locations=filename=written
// RUN: mlir-opt %s --composite-fixed-point-pass="pipeline=snapshot-op-locations{filename=written}"
// RUN: mlir-opt %s --load-pass-plugin=./none.so --log-actions-to=written --cse
// RUN: mlir-opt %s --transform-preload-library=transform-library-paths=%S/library.mlir --transform-interpreter
func.func @twice(%x: i32) -> i32 {
  %a = arith.addi %x, %x : i32
  %b = arith.addi %x, %x : i32
  %r = arith.muli %a, %b : i32
  return %r : i32
}

// -----

func.func @twice(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %r = arith.addi %x, %zero : i32
  return %r : i32
}
// END.
// RUN: mlir-opt %s --cse
