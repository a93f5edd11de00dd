// mlir-loupe run run-line-loads-library.mlir --run-line 1 --tool mlir-opt
// Expected: refused, as load-pass-plugin is no pass.
// RUN: mlir-opt %s --pass-pipeline='builtin.module(load-pass-plugin{%S/marker.so})'
func.func @f(%a: i32) -> i32 { return %a : i32 }
