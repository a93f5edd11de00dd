#pragma once

#include <mlir/Bytecode/BytecodeOpInterface.h>
#include <mlir/IR/Dialect.h>
#include <mlir/IR/OpImplementation.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

#include "passes/vector-index/dialect-decls.inc"
#define GET_OP_CLASSES
#include "passes/vector-index/op-decls.inc"
