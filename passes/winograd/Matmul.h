#pragma once

#include "cores/Cores.h"
#include "passes/winograd/Emitter.h"

namespace loupe::passes::winograd {

/// The part of the result that is held in vector registers.
struct RegisterBlock {
  int64_t rows = 1;
  int64_t lanes = 1;
};

RegisterBlock registerBlockFor(int64_t rows, int64_t columns, int64_t lanesPerRegister, MatmulTuning tuning);

/// What `linalg.batch_matmul` gives on zeros, as vector code that overwrites `result`.
mlir::Value emitVectorMatmul(Emitter &emitter, mlir::Value left, mlir::Value right, mlir::Value result,
                             int64_t lanesPerRegister, MatmulTuning tuning);

} // namespace loupe::passes::winograd
