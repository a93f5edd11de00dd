// Every core that Loupe estimates for, and all that it knows of each.
#pragma once

#include "cores/Memory.h"

#include <llvm/ADT/ArrayRef.h>

#include <string>

namespace loupe {

/// Registers for one vector of outputs (LMUL), and for all those of a step. More in flight, and LLVM spills.
struct RegisterBudget {
  int64_t vector = 1;
  int64_t step = 1;
};

struct PoolingTuning {
  RegisterBudget contiguous;
  /// Contiguous, where neighbouring windows share loads: more vectors pay better than longer ones.
  RegisterBudget overlapping;
  RegisterBudget deinterleaved;
  RegisterBudget strided;
  /// Up to this output width, gathers across channels beat rows.
  int64_t planeWidth = 0;
  bool hasFastSegmentLoads = false;
  /// Where not, combining rows first pays only for integers, which need no probe.
  bool hasSlowPicks = false;
};

struct MatmulTuning {
  /// For one vector of a block (LMUL), and for all its sums. The others hold what is loaded.
  int64_t registersPerGroup = 4;
  int64_t registersForSums = 24;
  /// Trips of the reduction in one pass. An in-order core needs several to hide its loads.
  int64_t unroll = 1;
};

struct Tuning {
  /// The core on whose cost model these values were searched for.
  std::string searchedOn;
  PoolingTuning pooling;
  MatmulTuning matmul;
};

/// The throughput of some instructions on silicon, where LLVM's model is over 25% off.
struct Correction {
  /// A pattern for the whole of LLVM's names of them.
  std::string opcodes;
  /// Cycles for each register of the group, and the fewest.
  double perRegister = 0;
  double least = 1;
};

struct Core {
  /// As for `llc -mcpu`.
  std::string name;
  /// The least that LLVM's description of the core promises.
  int vectorBits = 0;
  /// One of the three that variants are compared on.
  bool featured = false;
  Tuning tuning;
  Memory memory;
  std::vector<Correction> corrections;
  /// What is wrong with LLVM's model of it, where that is so much that its figures are not to be trusted.
  std::string flaw;
};

/// Those whose vector unit LLVM has a scheduling model for, the featured ones first.
llvm::ArrayRef<Core> cores();

/// An error lists the valid names.
llvm::Expected<const Core &> coreNamed(llvm::StringRef name);

/// Its figures in a line, with where they are from.
std::string describe(const Core &core);

} // namespace loupe
