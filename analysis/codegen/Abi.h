// What compiled code owes to a caller in C.
#pragma once

#include <llvm/IR/Module.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

namespace loupe::analysis::cost {

/// Whether bufferization could write to the tensor's buffer, if it were allowed to.
bool mayBeOverwritten(mlir::Value tensor);

/// Whether the IR says that the function may write to this tensor argument.
bool isWritable(mlir::FunctionOpInterface function, size_t argument);
void setWritable(mlir::BlockArgument argument, bool writable);
/// Whether it is a tensor argument of which the IR says neither.
bool lacksWritableMark(mlir::BlockArgument argument);

/// Marks each tensor argument as read-only, unless the IR says whether it may be written. Returns whether
/// that may cost a copy.
bool protectArguments(mlir::FunctionOpInterface function);

/// The RISC-V psABI has a narrow integer extended by whoever passes it. This marks the results of `entry` and
/// the arguments of the functions that are only declared. A signless integer counts as signed.
void extendNarrowIntegers(mlir::FunctionOpInterface entry);

/// Makes the function stop at an `ebreak`, before all else, where VLEN is below `vectorBits`.
void trapOnShortVectors(llvm::Function &function, int vectorBits);

} // namespace loupe::analysis::cost
