// Reads a part whose syntax only the user's own `opt` knows. The tool prints it in generic form, which we can
// parse, and the printed locations lead back to the user's text.
#pragma once

#include "engine/document/Part.h"

namespace loupe::engine {

/// In front of the name of an op that MLIR 22 has the dialect of, but lacks or defines otherwise.
inline constexpr llvm::StringLiteral foreignPrefix = "tool.";

/// Like `readPart`, but the tool decides whether the text is valid. An error means that the tool is at fault.
llvm::Expected<Part> readPartWith(const ToolPtr &tool, mlir::MLIRContext &context, std::string_view text,
                                  const text::Part &outline, const ReadOptions &options);

} // namespace loupe::engine
