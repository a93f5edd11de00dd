#include "analysis/check/instrument/Noise.h"

#include "analysis/check/instrument/Hooks.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace loupe::analysis::check {
namespace {

bool rounds(const Instruction &instruction) {
  if (!instruction.getType()->isFPOrFPVectorTy() || instruction.getType()->getScalarSizeInBits() > 64)
    return false;
  const auto *call = dyn_cast<CallInst>(&instruction);
  if (!call || !call->getCalledFunction())
    return isa<BinaryOperator>(instruction);
  if (!isa<IntrinsicInst>(call))
    return call->getCalledFunction()->isDeclaration() && call->arg_size() > 0;
  using namespace Intrinsic;
  return is_contained({Intrinsic::fma,     fmuladd,
                       Intrinsic::sqrt,    Intrinsic::exp,
                       Intrinsic::exp2,    Intrinsic::log,
                       Intrinsic::log2,    Intrinsic::log10,
                       Intrinsic::pow,     powi,
                       Intrinsic::sin,     Intrinsic::cos,
                       Intrinsic::tan,     Intrinsic::tanh,
                       Intrinsic::sinh,    Intrinsic::cosh,
                       Intrinsic::asin,    Intrinsic::acos,
                       Intrinsic::atan,    Intrinsic::atan2,
                       vector_reduce_fadd, vector_reduce_fmul,
                       vp_reduce_fadd},
                      call->getIntrinsicID());
}

/// The step comes from a hash of the value, so it needs no state, and vectors stay vectors.
Value *shaken(IRBuilder<> &builder, Value *value, Value *seed) {
  Type *type = value->getType();
  const unsigned width = type->getScalarSizeInBits();
  Type *integers = type->getWithNewType(builder.getIntNTy(width));
  const auto constant = [&](uint64_t number) {
    return ConstantInt::get(integers, number & maskTrailingOnes<uint64_t>(width));
  };
  seed = builder.CreateTrunc(seed, integers->getScalarType());
  if (auto *vector = dyn_cast<VectorType>(type))
    seed = builder.CreateVectorSplat(vector->getElementCount(), seed);
  Value *bits = builder.CreateBitCast(value, integers);
  // An odd step of up to 7, or of up to 3 where there are few bits.
  const unsigned stepBits = width > 16 ? 4 : 3;
  Value *hash =
      builder.CreateMul(builder.CreateXor(bits, seed), constant(0x9E3779B97F4A7C15 >> (64 - width) | 1));
  // A double moves as a float does, since code for doubles often has a float's constants.
  const uint64_t unit = width == 64 ? 1 << 29 : 1;
  Value *step = builder.CreateOr(builder.CreateAShr(hash, width - stepBits), 1);
  Value *moved = builder.CreateAdd(bits, builder.CreateMul(step, constant(unit)));

  // Zeros, infinities and NaNs stay what they are.
  const uint64_t infinity =
      APFloat::getInf(type->getScalarType()->getFltSemantics()).bitcastToAPInt().getZExtValue();
  Value *size = builder.CreateAnd(bits, constant(maskTrailingOnes<uint64_t>(width - 1)));
  Value *isOrdinary =
      builder.CreateICmpULT(builder.CreateSub(size, constant(8 * unit)), constant(infinity - 16 * unit));
  return builder.CreateBitCast(builder.CreateSelect(isOrdinary, moved, bits), type);
}

void shakeResult(Instruction &instruction, Value *seed) {
  const SmallVector<Use *> uses(make_pointer_range(instruction.uses()));
  IRBuilder<> builder(instruction.getParent(), std::next(instruction.getIterator()));
  Value *result = shaken(builder, &instruction, seed);
  for (Use *use : uses)
    use->set(result);
}

} // namespace

void addRoundingNoise(Module &module) {
  for (Function &function : make_early_inc_range(module)) {
    const auto rounding = to_vector(make_pointer_range(make_filter_range(instructions(function), rounds)));
    if (rounding.empty())
      continue;
    IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value *seed = builder.CreateCall(module.getOrInsertFunction(hooks::noiseSeed, builder.getInt64Ty()));
    for (Instruction *instruction : rounding) {
      // An approximation of `sin` or `log` is as good as its argument is.
      if (isa<CallInst>(instruction) && cast<CallInst>(instruction)->arg_size() == 1 &&
          instruction->getOperand(0)->getType() == instruction->getType()) {
        builder.SetInsertPoint(instruction);
        instruction->setOperand(0, shaken(builder, instruction->getOperand(0), seed));
      }
      shakeResult(*instruction, seed);
    }
  }
}

} // namespace loupe::analysis::check
