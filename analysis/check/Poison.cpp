#include "analysis/check/Poison.h"

#include "analysis/check/Hooks.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <cmath>

using namespace llvm;

namespace loupe::analysis::check {
namespace {

/// Whether a shift stays below the width, or a float fits the integer that it is converted to.
Value *isInRange(IRBuilder<> &builder, Instruction &instruction, Value *operand) {
  const int bits = static_cast<int>(instruction.getType()->getScalarSizeInBits());
  if (instruction.isShift())
    return builder.CreateICmpULT(operand, ConstantInt::get(operand->getType(), bits));
  const bool isSigned = isa<FPToSIInst>(instruction);
  const double end = std::ldexp(1.0, bits - isSigned);
  auto constant = [&](double value) { return ConstantFP::get(operand->getType(), value); };
  Value *excess = builder.CreateFSub(constant(isSigned ? -end : 0), operand);
  Value *notTooLow = builder.CreateFCmpOLT(excess, constant(1));
  return builder.CreateAnd(notTooLow, builder.CreateFCmpOLT(operand, constant(end)));
}

/// Which elements the instruction itself poisons. Null if it can poison none.
Value *poisonMadeBy(IRBuilder<> &builder, Instruction &instruction) {
  if (instruction.isShift() || isa<FPToSIInst, FPToUIInst>(instruction)) {
    Value *operand = instruction.getOperand(instruction.isShift() ? 1 : 0);
    Value *made = builder.CreateNot(isInRange(builder, instruction, operand));
    return isa<Constant>(made) && cast<Constant>(made)->isNullValue() ? nullptr : made;
  }
  if (!isa<BinaryOperator, CallInst>(instruction) || !instruction.getType()->isFPOrFPVectorTy() ||
      !instruction.hasNoNaNs())
    return nullptr;
  Value *hasNaN = builder.CreateFCmpUNO(&instruction, &instruction);
  for (Value *operand : instruction.operands())
    if (operand->getType() == instruction.getType())
      hasNaN = builder.CreateOr(hasNaN, builder.CreateFCmpUNO(operand, operand));
  return hasNaN;
}

Value *junkOfType(IRBuilder<> &builder, Type *type) {
  Module &module = *builder.GetInsertBlock()->getModule();
  Type *element = type->getScalarType();
  Value *junk =
      element->isIntegerTy()
          ? builder.CreateSExtOrTrunc(
                builder.CreateCall(module.getOrInsertFunction(hooks::junkInteger, builder.getInt64Ty())),
                element)
          : builder.CreateFPCast(
                builder.CreateCall(module.getOrInsertFunction(hooks::junkFloat, builder.getFloatTy())),
                element);
  auto *vector = dyn_cast<VectorType>(type);
  return vector ? builder.CreateVectorSplat(vector->getElementCount(), junk) : junk;
}

Type *maskTypeOf(const Value &value) { return CmpInst::makeCmpResultType(value.getType()); }

/// Whether poison in this operand can be followed, element by element, into the user's result.
bool isFollowed(const Use &use) {
  auto *user = cast<Instruction>(use.getUser());
  if (isa<ShuffleVectorInst, InsertElementInst, ExtractElementInst>(user))
    return isa<ShuffleVectorInst>(user) || use.getOperandNo() + 1 < user->getNumOperands();
  const bool isElementwise = isa<SelectInst>(user) || (propagatesPoison(use) && !user->isIntDivRem());
  return isElementwise && !user->getType()->isAggregateType() && maskTypeOf(*use) == maskTypeOf(*user);
}

/// For each value that may be poison, which of its elements are.
class PoisonMasks {
public:
  /// `made` may be null. `builder` stands after the instruction, whose users now use `result`.
  void follow(IRBuilder<> &builder, Instruction &instruction, Value *made, Value *result,
              ArrayRef<Use *> uses) {
    Value *mask = either(builder, made, inherited(builder, instruction));
    if (!mask)
      return;
    if (all_of(uses, [](const Use *use) { return isFollowed(*use); })) {
      masks[result] = mask;
      return;
    }
    Value *any = mask->getType()->isVectorTy() ? builder.CreateOrReduce(mask) : mask;
    builder.CreateCall(instruction.getModule()->getOrInsertFunction(hooks::poison, builder.getVoidTy(),
                                                                    builder.getInt64Ty()),
                       builder.CreateZExt(any, builder.getInt64Ty()));
  }

private:
  static Value *either(IRBuilder<> &builder, Value *first, Value *second) {
    if (first && second)
      return builder.CreateOr(first, second);
    return first ? first : second;
  }

  Value *maskOrClear(Value *value) const {
    Value *mask = masks.lookup(value);
    return mask ? mask : Constant::getNullValue(maskTypeOf(*value));
  }

  Value *inherited(IRBuilder<> &builder, Instruction &instruction) const {
    if (none_of(instruction.operands(), [&](Value *operand) { return masks.contains(operand); }))
      return nullptr;
    if (auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
      return builder.CreateFreeze(builder.CreateShuffleVector(maskOrClear(shuffle->getOperand(0)),
                                                              maskOrClear(shuffle->getOperand(1)),
                                                              shuffle->getShuffleMask()));
    if (auto *insert = dyn_cast<InsertElementInst>(&instruction))
      return builder.CreateFreeze(builder.CreateInsertElement(
          maskOrClear(insert->getOperand(0)), maskOrClear(insert->getOperand(1)), insert->getOperand(2)));
    if (auto *extract = dyn_cast<ExtractElementInst>(&instruction))
      return builder.CreateFreeze(
          builder.CreateExtractElement(maskOrClear(extract->getVectorOperand()), extract->getIndexOperand()));
    if (auto *select = dyn_cast<SelectInst>(&instruction))
      return either(builder, masks.lookup(select->getCondition()),
                    builder.CreateSelect(select->getCondition(), maskOrClear(select->getTrueValue()),
                                         maskOrClear(select->getFalseValue())));
    Value *mask = nullptr;
    for (Value *operand : instruction.operands())
      mask = either(builder, mask, masks.lookup(operand));
    return mask;
  }

  DenseMap<Value *, Value *> masks;
};

/// A vector of several dimensions is an array of rows between any two ops, which poison is not followed
/// through.
void passRowsDirectly(Function &function) {
  for (Instruction &instruction : instructions(function))
    if (auto *extract = dyn_cast<ExtractValueInst>(&instruction))
      if (Value *row = FindInsertedValue(extract->getAggregateOperand(), extract->getIndices()))
        extract->replaceAllUsesWith(row);
  for (BasicBlock &block : reverse(function))
    for (Instruction &instruction : make_early_inc_range(reverse(block)))
      if (isa<InsertValueInst, ExtractValueInst>(instruction) && instruction.use_empty())
        instruction.eraseFromParent();
}

} // namespace

void junkPoison(Function &function, bool reports) {
  if (function.isDeclaration())
    return;
  if (reports)
    passRowsDirectly(function);
  // In this order an operand comes before its user, unless that is a phi.
  std::vector<Instruction *> instructions;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
    append_range(instructions, make_pointer_range(make_range(block->getFirstInsertionPt(),
                                                             block->getTerminator()->getIterator())));
  PoisonMasks masks;
  for (Instruction *instruction : instructions) {
    IRBuilder<> builder(instruction->getNextNode());
    const SmallVector<Use *> uses(make_pointer_range(instruction->uses()));
    Value *made = poisonMadeBy(builder, *instruction), *result = instruction;
    if (made) {
      result = builder.CreateSelect(made, junkOfType(builder, instruction->getType()), instruction);
      for (Use *use : uses)
        use->set(result);
    }
    if (reports)
      masks.follow(builder, *instruction, made, result, uses);
  }
}

} // namespace loupe::analysis::check
