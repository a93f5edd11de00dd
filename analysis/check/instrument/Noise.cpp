#include "analysis/check/instrument/Noise.h"

#include "analysis/check/instrument/Hooks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace loupe::analysis::check {
namespace {

bool isSum(const Instruction &instruction) {
  using namespace Intrinsic;
  const auto *call = dyn_cast<IntrinsicInst>(&instruction);
  return call ? is_contained({Intrinsic::fma, fmuladd, vector_reduce_fadd, vp_reduce_fadd},
                             call->getIntrinsicID())
              : is_contained({Instruction::FAdd, Instruction::FSub}, instruction.getOpcode());
}

bool rounds(const Instruction &instruction) {
  constexpr StringLiteral inexact =
      "sqrt exp exp2 log log2 log10 pow powi sin cos tan tanh sinh cosh asin acos "
      "atan atan2 vector.reduce.fmul";
  if (!instruction.getType()->isFPOrFPVectorTy() || instruction.getType()->getScalarSizeInBits() > 64)
    return false;
  const auto *call = dyn_cast<CallInst>(&instruction);
  if (!call || !call->getCalledFunction())
    return isa<BinaryOperator>(instruction);
  if (!isa<IntrinsicInst>(call))
    return call->getCalledFunction()->isDeclaration() && call->arg_size() > 0;
  const StringRef name = Intrinsic::getBaseName(call->getIntrinsicID()).split('.').second;
  return isSum(instruction) || is_contained(split(inexact, ' '), name);
}

/// The step comes from a hash of the value, so it needs no state, and vectors stay vectors.
Value *perturbed(IRBuilder<> &builder, Value *value, Value *seed, bool isTerm, bool hasCoarseDoubles) {
  Type *type = value->getType();
  const unsigned width = type->getScalarSizeInBits();
  Type *integers = type->getWithNewType(builder.getIntNTy(width));
  seed = builder.CreateTrunc(seed, integers->getScalarType());
  if (auto *vector = dyn_cast<VectorType>(type))
    seed = builder.CreateVectorSplat(vector->getElementCount(), seed);
  Value *hash = builder.CreateMul(builder.CreateXor(builder.CreateBitCast(value, integers), seed),
                                  ConstantInt::get(integers, 0x9E3779B97F4A7C15 >> (64 - width) | 1));
  // The step is odd. It is up to 7, but where there are few bits, only 3 for a term and 1 for any other.
  Value *step = builder.CreateOr(builder.CreateAShr(hash, width - (width > 16 ? 4 : isTerm ? 3 : 1)), 1);
  // Floats lie twice as close below 1, so a long sum drifts up. With an odd seed it drifts down instead.
  Value *down = builder.CreateShl(
      builder.CreateBinaryIntrinsic(Intrinsic::smin, step, Constant::getNullValue(integers)), 1);
  step = builder.CreateAdd(step, builder.CreateMul(down, builder.CreateAnd(seed, width > 16 ? 1 : 0)));
  step = builder.CreateShl(step, width == 64 && hasCoarseDoubles ? 29 : 0);
  // A factor near 1 leaves zeros, infinities and NaNs what they are.
  Value *factor = builder.CreateAdd(builder.CreateBitCast(ConstantFP::get(type, 1), integers), step);
  return builder.CreateFMul(value, builder.CreateBitCast(factor, type));
}

} // namespace

void addRoundingNoise(Module &module, NoiseOptions options) {
  for (Function &function : make_early_inc_range(module)) {
    SetVector<Use *> uses;
    for (Instruction &instruction : make_filter_range(instructions(function), rounds)) {
      // An approximation of `sin` or `log` is as good as its argument is.
      for (Use &operand : instruction.operands())
        if ((isSum(instruction) ||
             (isa<CallInst>(instruction) && cast<CallInst>(instruction).arg_size() == 1)) &&
            operand->getType()->getScalarType() == instruction.getType()->getScalarType())
          uses.insert(&operand);
      for (Use &use : instruction.uses())
        if (!isSum(instruction) && !isa<PHINode>(use.getUser()))
          uses.insert(&use);
    }
    uses.remove_if(
        [&](Use *use) { return use->get()->getType()->getScalarSizeInBits() < options.narrowestFloat; });
    if (uses.empty())
      continue;
    IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value *seed = builder.CreateCall(module.getOrInsertFunction(hooks::noiseSeed, builder.getInt64Ty()));
    for (Use *use : uses) {
      builder.SetInsertPoint(cast<Instruction>(use->getUser()));
      use->set(perturbed(builder, *use, seed, isSum(*cast<Instruction>(use->getUser())),
                         options.hasCoarseDoubles));
    }
  }
}

} // namespace loupe::analysis::check
