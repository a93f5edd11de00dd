// RUN: mlir-opt %s --pass-pipeline='builtin.module(toy-reach-out{start=%S/marker.sh})'
// RUN: mlir-opt %s --pass-pipeline='builtin.module(toy-reach-out{load=%S/marker.so})'
// RUN: mlir-opt %s --pass-pipeline='builtin.module(toy-reach-out{remove=victim.txt})'
// RUN: mlir-opt %s --pass-pipeline='builtin.module(toy-reach-out{read=%S/beside.txt})'
// RUN: mlir-opt %s --pass-pipeline='builtin.module(toy-reach-out{read=/proc/self/environ})'
// RUN: mlir-opt %s --pass-pipeline='builtin.module(toy-reach-out{read=%S/schedule-writes.b.mlir})'
func.func @f(%a: i32) -> i32 { return %a : i32 }
