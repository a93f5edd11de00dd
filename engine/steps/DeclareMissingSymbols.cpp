#include "engine/steps/DeclareMissingSymbols.h"

#include <llvm/ADT/TypeSwitch.h>
#include <llvm/Support/FormatVariadic.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>
#include <mlir/Dialect/MLProgram/IR/MLProgram.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Support/DebugStringHelper.h>

namespace loupe::engine {
namespace {

using namespace mlir;

std::string declareLlvmFunction(LLVM::CallOp call, Attribute name) {
  const std::optional<LLVM::LLVMFunctionType> variadic = call.getVarCalleeType();
  auto arguments =
      llvm::map_to_vector(variadic ? TypeRange(variadic->getParams()) : TypeRange(call.getOperands()),
                          [](Type it) { return debugString(it); });
  if (variadic)
    arguments.push_back("...");
  return llvm::formatv("llvm.func {0}({1}){2} attributes", name, llvm::join(arguments, ", "),
                       call.getResult() ? " -> " + debugString(call.getResult().getType()) : "");
}

/// Empty for a kind of use that does not tell what the symbol is.
std::string declarationFor(Operation *user, Attribute name) {
  const std::string mark = (" {" + notInLog + "}").str();
  const auto function = [&](Type type) {
    return llvm::formatv("func.func private {0}{1} attributes{2}", name, type, mark).str();
  };
  const auto variable = [&](StringRef prefix, Type type) {
    return llvm::formatv("ml_program.global private {0}{1}(#ml_program.extern<{2}>) : {2}{3}", prefix, name,
                         type, mark)
        .str();
  };
  return TypeSwitch<Operation *, std::string>(user)
      .Case([&](func::CallOp op) { return function(op.getCalleeType()); })
      .Case([&](func::ConstantOp op) { return function(op.getType()); })
      .Case([&](memref::GetGlobalOp op) {
        return llvm::formatv("memref.global \"private\" {0} : {1}{2}", name, op.getType(), mark);
      })
      .Case([&](LLVM::CallOp op) { return declareLlvmFunction(op, name) + mark; })
      .Case([&](LLVM::AddressOfOp op) {
        return llvm::formatv("llvm.mlir.global external {0}() {{addr_space = {1} : i32, {2}} : i8", name,
                             op.getType().getAddressSpace(), notInLog);
      })
      .Case([&](ml_program::GlobalLoadOp op) { return variable("mutable ", op.getType()); })
      .Case([&](ml_program::GlobalStoreOp op) { return variable("mutable ", op.getValue().getType()); })
      .Case([&](ml_program::GlobalLoadConstOp op) { return variable("", op.getType()); })
      .Default(std::string());
}

} // namespace

std::vector<Edit> declareMissingSymbols(std::string_view text, const FileVersion::Reading &how) {
  const text::Outline outline = text::outline(text);
  if (outline.tooDeep)
    return {};
  const Part part = readPart(how.context, text, outline.parts.front(),
                             {.isolateCrashes = how.isolateCrashes, .skips = false, .verifies = false});
  if (!part.root)
    return {};
  std::vector<Edit> edits;
  part.root.get()->walk([&](Operation *module) {
    if (!module->hasTrait<OpTrait::SymbolTable>() || module->getNumRegions() != 1)
      return;
    DenseSet<StringAttr> known;
    for (Operation &op : module->getRegion(0).getOps())
      known.insert(symbolOf(&op));
    std::string declarations;
    int64_t end = 0;
    for (Operation &op : module->getRegion(0).getOps()) {
      end = part.find(&op) ? part.find(&op)->span.end : end;
      if (!op.hasTrait<OpTrait::SymbolTable>())
        op.walk([&](Operation *user) {
          user->getAttrDictionary().walk([&](FlatSymbolRefAttr name) {
            if (const std::string declaration = declarationFor(user, name);
                !declaration.empty() && known.insert(name.getAttr()).second)
              declarations += "\n  " + declaration;
          });
        });
    }
    if (!declarations.empty())
      edits.push_back({end, end, declarations});
  });
  std::ranges::sort(edits, {}, &Edit::begin);
  return edits;
}

} // namespace loupe::engine
