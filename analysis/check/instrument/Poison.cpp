#include "analysis/check/instrument/Poison.h"

#include "analysis/check/instrument/Hooks.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <cmath>

using namespace llvm;

namespace loupe::analysis::check {
namespace {

Type *maskTypeOf(const Value &value) { return CmpInst::makeCmpResultType(value.getType()); }

Value *either(IRBuilder<> &builder, Value *first, Value *second) {
  return !first ? second : second ? builder.CreateOr(first, second) : first;
}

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

/// Whether an `exact` division or shift loses bits.
Value *isInexact(IRBuilder<> &builder, Instruction &instruction) {
  Value *back = instruction.isShift() ? builder.CreateShl(&instruction, instruction.getOperand(1))
                                      : builder.CreateMul(&instruction, instruction.getOperand(1));
  return builder.CreateICmpNE(builder.CreateFreeze(back), instruction.getOperand(0));
}

/// Whether the instruction, done in twice the width, gives another number.
Value *overflows(IRBuilder<> &builder, Instruction &instruction, bool isSigned) {
  Type *narrow = instruction.getOperand(0)->getType();
  const auto widen = [&](Value *value) {
    return builder.CreateIntCast(value, narrow->getWithNewBitWidth(2 * narrow->getScalarSizeInBits()),
                                 isSigned);
  };
  Value *exact = widen(instruction.getOperand(0));
  if (auto *binary = dyn_cast<BinaryOperator>(&instruction))
    exact = builder.CreateBinOp(binary->getOpcode(), exact, widen(binary->getOperand(1)));
  return builder.CreateICmpNE(builder.CreateFreeze(exact), widen(&instruction));
}

/// Whether an operand or the result is a NaN or an infinity that the op's flags rule out.
Value *breaksFastMath(IRBuilder<> &builder, Instruction &instruction) {
  SmallVector<Value *> values(instruction.operand_values());
  values.push_back(&instruction);
  Value *broken = nullptr;
  for (Value *value : values) {
    if (!value->getType()->isFPOrFPVectorTy() || maskTypeOf(*value) != maskTypeOf(instruction))
      continue;
    if (instruction.hasNoNaNs())
      broken = either(builder, broken, builder.CreateFCmpUNO(value, value));
    if (instruction.hasNoInfs())
      broken = either(builder, broken,
                      builder.CreateFCmpOEQ(builder.CreateUnaryIntrinsic(Intrinsic::fabs, value),
                                            ConstantFP::getInfinity(value->getType())));
  }
  return broken;
}

/// Whether an element is taken from or put into a lane that the vector lacks.
Value *missesVector(IRBuilder<> &builder, Instruction &instruction) {
  auto *vector = dyn_cast<FixedVectorType>(instruction.getOperand(0)->getType());
  if (!vector)
    return nullptr;
  Value *lane = instruction.getOperand(instruction.getNumOperands() - 1);
  return builder.CreateICmpUGE(builder.CreateZExtOrTrunc(lane, builder.getInt64Ty()),
                               builder.getInt64(vector->getNumElements()));
}

/// Which elements the instruction itself poisons. Null if it can poison none.
Value *poisonMadeBy(IRBuilder<> &builder, Instruction &instruction) {
  Value *made = nullptr;
  if (instruction.isShift() || isa<FPToSIInst, FPToUIInst>(instruction))
    made = builder.CreateNot(isInRange(builder, instruction, instruction.getOperand(instruction.isShift())));
  else if (isa<ExtractElementInst>(instruction) && !instruction.getType()->isPointerTy())
    made = missesVector(builder, instruction);
  else if (isa<FPMathOperator>(instruction) && isa<BinaryOperator, CallInst, FCmpInst>(instruction) &&
           !instruction.getType()->isAggregateType())
    made = breaksFastMath(builder, instruction);
  else if (isa<PossiblyNonNegInst>(instruction) && instruction.hasNonNeg())
    made = builder.CreateIsNeg(instruction.getOperand(0));
  else if (auto *bitOr = dyn_cast<PossiblyDisjointInst>(&instruction); bitOr && bitOr->isDisjoint())
    made = builder.CreateIsNotNull(builder.CreateAnd(instruction.getOperand(0), instruction.getOperand(1)));
  if (isa<PossiblyExactOperator>(instruction) && instruction.isExact())
    made = either(builder, made, isInexact(builder, instruction));
  for (const bool isSigned : {true, false})
    if (isa<OverflowingBinaryOperator, TruncInst>(instruction) &&
        (isSigned ? instruction.hasNoSignedWrap() : instruction.hasNoUnsignedWrap()))
      made = either(builder, made, overflows(builder, instruction, isSigned));
  return isa_and_present<Constant>(made) && cast<Constant>(made)->isNullValue() ? nullptr : made;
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

/// Whether poison in this operand can be followed, element by element, into the user's result.
bool isFollowed(const Use &use) {
  auto *user = cast<Instruction>(use.getUser());
  if (isa<ShuffleVectorInst, InsertElementInst, ExtractElementInst>(user))
    return isa<ShuffleVectorInst>(user) || use.getOperandNo() + 1 < user->getNumOperands();
  const bool isElementwise = isa<SelectInst>(user) || (propagatesPoison(use) && !user->isIntDivRem());
  Type *element = user->getType()->getScalarType();
  return isElementwise && (element->isIntegerTy() || element->isFloatingPointTy()) &&
         maskTypeOf(*use) == maskTypeOf(*user);
}

/// For each value that may be poison, which of its elements are.
class PoisonMasks {
public:
  explicit PoisonMasks(bool reports) : reports(reports) {}

  /// Takes the instructions in an order in which an operand comes before its user, unless that is a phi.
  void follow(Instruction &instruction) {
    IRBuilder<> builder(instruction.getNextNode());
    const SmallVector<Use *> uses(make_pointer_range(instruction.uses()));
    Value *made = poisonMadeBy(builder, instruction);
    Value *mask = either(builder, made, inherited(builder, instruction));
    if (!mask)
      return;
    // Junk from where it was made may be gone by now, as in `false & junk`.
    const bool escapes = !all_of(uses, [](const Use *use) { return isFollowed(*use); });
    Value *result = &instruction;
    if (made || escapes)
      result = builder.CreateSelect(mask, junkOfType(builder, instruction.getType()), result);
    for (Use *use : uses)
      use->set(result);
    masks[result] = mask;
    if (escapes)
      report(builder, mask);
  }

  /// The whole vector would be poison, but a mask for each lane of a wide one takes minutes to compile. Junk
  /// in one lane shows as well.
  void guardLane(InsertElementInst &insert) {
    if (isa<Constant>(insert.getOperand(2)) || insert.getType()->isPtrOrPtrVectorTy())
      return;
    IRBuilder<> builder(&insert);
    Value *misses = missesVector(builder, insert), *element = insert.getOperand(1),
          *lane = insert.getOperand(2);
    if (!misses)
      return;
    Value *guarded = builder.CreateSelect(misses, junkOfType(builder, element->getType()), element);
    if (Value *mask = masks.lookup(element))
      masks[guarded] = mask;
    insert.setOperand(1, guarded);
    insert.setOperand(2, builder.CreateSelect(misses, Constant::getNullValue(lane->getType()), lane));
    report(builder, misses);
  }

private:
  void report(IRBuilder<> &builder, Value *mask) const {
    if (!reports)
      return;
    Module &module = *builder.GetInsertBlock()->getModule();
    Value *any = mask->getType()->isVectorTy() ? builder.CreateOrReduce(mask) : mask;
    builder.CreateCall(module.getOrInsertFunction(hooks::poison, builder.getVoidTy(), builder.getInt64Ty()),
                       builder.CreateZExt(any, builder.getInt64Ty()));
  }

  Value *maskOrClear(Value *value) const {
    Value *mask = masks.lookup(value);
    return mask ? mask : Constant::getNullValue(maskTypeOf(*value));
  }

  Value *inherited(IRBuilder<> &builder, Instruction &instruction) const {
    if (none_of(instruction.operands(),
                [&](const Use &use) { return masks.contains(use) && isFollowed(use); }))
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
    for (const Use &use : instruction.operands())
      mask = either(builder, mask, isFollowed(use) ? masks.lookup(use) : nullptr);
    return mask;
  }

  bool reports;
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
  passRowsDirectly(function);
  std::vector<Instruction *> instructions;
  for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&function))
    append_range(instructions, make_pointer_range(make_range(block->getFirstInsertionPt(),
                                                             block->getTerminator()->getIterator())));
  PoisonMasks masks(reports);
  for (Instruction *instruction : instructions) {
    if (auto *insert = dyn_cast<InsertElementInst>(instruction))
      masks.guardLane(*insert);
    masks.follow(*instruction);
  }
}

} // namespace loupe::analysis::check
