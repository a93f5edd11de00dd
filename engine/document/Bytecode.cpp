#include "engine/document/Bytecode.h"

#include "engine/document/Part.h"

#include <mlir/Bytecode/BytecodeReader.h>
#include <mlir/Bytecode/BytecodeWriter.h>
#include <mlir/Parser/Parser.h>

namespace loupe::engine {
namespace {

using namespace mlir;

/// Parses, and lets `write` put the module in another form.
llvm::Expected<std::string>
recode(MLIRContext &context, llvm::StringRef name, llvm::StringRef bytes, llvm::StringRef purpose,
       llvm::function_ref<LogicalResult(ModuleOp, FallbackAsmResourceMap &, llvm::raw_ostream &)> write) {
  std::string problem;
  const ScopedDiagnosticHandler handler(&context, [&](mlir::Diagnostic &diagnostic) {
    if (problem.empty())
      problem = diagnostic.str();
  });
  const auto resources = startResources(context);
  FallbackAsmResourceMap foreignResources;
  const ParserConfig config(&context, /*verifyAfterParse=*/true, &foreignResources);
  // The reader wants the alignment that a buffer's own copy has.
  llvm::SourceMgr sources;
  auto buffer = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(bytes.size(), name, llvm::Align(4096));
  llvm::copy(bytes, buffer->getBufferStart());
  sources.AddNewSourceBuffer(std::move(buffer), SMLoc());

  std::string result;
  llvm::raw_string_ostream out(result);
  const OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, config);
  if (!module || failed(write(*module, foreignResources, out)))
    return llvm::createStringError("cannot " + purpose + ": " + problem);
  return result;
}

} // namespace

bool isBytecode(std::string_view bytes) { return mlir::isBytecode(llvm::MemoryBufferRef(bytes, "")); }

llvm::Expected<std::string> decodeBytecode(MLIRContext &context, const std::string &bytes) {
  return recode(context, "bytecode", bytes, "read the bytecode",
                [](ModuleOp module, FallbackAsmResourceMap &resources, llvm::raw_ostream &out) {
                  AsmState state(module, OpPrintingFlags().enableDebugInfo().assumeVerified(), nullptr,
                                 &resources);
                  module->print(out, state);
                  return success();
                });
}

llvm::Expected<std::string> encodeBytecode(MLIRContext &context, const std::string &name,
                                           std::string_view text, std::string_view input) {
  if (text::outline(text).parts.size() > 1)
    return llvm::createStringError("cannot write bytecode: it can't hold the parts of a split file");
  if (text.starts_with(byteOrderMark))
    text.remove_prefix(byteOrderMark.size());
  // Vector index ops stay as typed, and so are refused: no other program could read our private dialect.
  return recode(context, name, text, "write bytecode",
                [&](ModuleOp module, FallbackAsmResourceMap &resources, llvm::raw_ostream &out) {
                  BytecodeWriterConfig config(resources);
                  // After the magic number. Up to 127, it is one byte whose lowest bit is set.
                  if (isBytecode(input))
                    config.setDesiredBytecodeVersion(static_cast<unsigned char>(input[4]) >> 1);
                  return writeBytecodeToFile(module, out, config);
                });
}

} // namespace loupe::engine
