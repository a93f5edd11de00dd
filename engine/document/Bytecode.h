// Bytecode is turned into text on the way in, and back on the way out. All else works on text.
#pragma once

#include <llvm/Support/Error.h>
#include <mlir/IR/MLIRContext.h>

namespace loupe::engine {

bool isBytecode(std::string_view bytes);
/// Keeps locations and resources.
llvm::Expected<std::string> decodeBytecode(mlir::MLIRContext &context, const std::string &bytes);
/// If `input` is bytecode, in its version: whoever reads that may know no later one.
llvm::Expected<std::string> encodeBytecode(mlir::MLIRContext &context, const std::string &name,
                                           std::string_view text, std::string_view input);

} // namespace loupe::engine
