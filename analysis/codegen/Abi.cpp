#include "analysis/codegen/Abi.h"

#include <llvm/IR/Constants.h>
#include <mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/LLVMIR/LLVMDialect.h>

using namespace mlir;

namespace loupe::analysis::cost {
namespace {

constexpr StringLiteral writableMark = bufferization::BufferizationDialect::kWritableAttrName;

FunctionOpInterface functionOf(BlockArgument argument) {
  return cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
}

/// The attribute that extends a value of this type, unless it needs none or already has one.
std::optional<StringRef> extensionOf(Type type, DictionaryAttr attributes) {
  const StringRef sign = LLVM::LLVMDialect::getSExtAttrName(), zero = LLVM::LLVMDialect::getZExtAttrName();
  if (!type.isInteger() || type.getIntOrFloatBitWidth() >= 64 ||
      (attributes && (attributes.contains(sign) || attributes.contains(zero))))
    return std::nullopt;
  // Even an unsigned 32-bit value is extended by its top bit.
  return type.isInteger(1) || (type.isUnsignedInteger() && !type.isInteger(32)) ? zero : sign;
}

} // namespace

bool mayBeOverwritten(Value tensor) {
  const bufferization::BufferizationOptions options;
  const bufferization::AnalysisState state(options);
  SetVector<Value> aliases;
  aliases.insert(tensor);
  for (size_t next = 0; next < aliases.size(); ++next)
    for (OpOperand &use : aliases[next].getUses()) {
      // An op that can't be bufferized as it stands counts as a write.
      if (isa<CallOpInterface>(use.getOwner()) || state.bufferizesToMemoryWrite(use))
        return true;
      for (const bufferization::AliasingValue &alias : state.getAliasingValues(use))
        aliases.insert(alias.value);
    }
  return false;
}

bool isWritable(FunctionOpInterface function, size_t argument) {
  const auto mark = function.getArgAttrOfType<BoolAttr>(static_cast<unsigned>(argument), writableMark);
  return mark && mark.getValue();
}

void setWritable(BlockArgument argument, bool writable) {
  argument.getContext()->loadDialect<bufferization::BufferizationDialect>();
  functionOf(argument).setArgAttr(argument.getArgNumber(), writableMark,
                                  BoolAttr::get(argument.getContext(), writable));
}

bool lacksWritableMark(BlockArgument argument) {
  return isa<TensorType>(argument.getType()) &&
         !functionOf(argument).getArgAttr(argument.getArgNumber(), writableMark);
}

bool protectArguments(FunctionOpInterface function) {
  bool matters = false;
  for (const BlockArgument argument : function.getArguments())
    if (lacksWritableMark(argument)) {
      setWritable(argument, false);
      matters |= mayBeOverwritten(argument);
    }
  return matters;
}

void extendNarrowIntegers(FunctionOpInterface entry) {
  entry.getContext()->loadDialect<LLVM::LLVMDialect>();
  const auto unit = UnitAttr::get(entry.getContext());
  if (entry.getNumResults() == 1)
    if (const std::optional<StringRef> name =
            extensionOf(entry.getResultTypes()[0], entry.getResultAttrDict(0)))
      entry.setResultAttr(0, *name, unit);
  for (auto callee : entry->getBlock()->getOps<FunctionOpInterface>())
    for (const unsigned index : llvm::seq(callee.isExternal() ? callee.getNumArguments() : 0))
      if (const std::optional<StringRef> name =
              extensionOf(callee.getArgumentTypes()[index], callee.getArgAttrDict(index)))
        callee.setArgAttr(index, *name, unit);
}

void trapOnShortVectors(llvm::Function &function, int vectorBits) {
  // LLVM would fold a test in the IR, as it takes the length for granted. Prologue data also leaves the
  // function's own instructions exactly as they were estimated.
  const uint32_t shift = llvm::Log2_32(vectorBits / 8);
  const std::array<uint32_t, 4> instructions = {
      0xc22022f3,               // csrr t0, vlenb
      0x0002d293 | shift << 20, // srli t0, t0, shift
      0x00029463,               // bnez t0, . + 8
      0x00100073,               // ebreak
  };
  function.setPrologueData(llvm::ConstantDataArray::get(function.getContext(), instructions));
}

} // namespace loupe::analysis::cost
