// Every core that Loupe estimates for, and all that it knows of each.
#pragma once

#include "cores/Memory.h"

#include <llvm/ADT/ArrayRef.h>

#include <optional>
#include <string>

namespace loupe {

/// The registers for one output vector (LMUL), and for all vectors of a step. With more, LLVM spills.
struct RegisterBudget {
  int64_t vector = 1;
  int64_t step = 1;
};

struct PoolingTuning {
  RegisterBudget contiguous;
  /// Where neighbouring windows share loads, more vectors are faster than longer ones.
  RegisterBudget overlapping;
  RegisterBudget deinterleaved;
  RegisterBudget strided;
  /// The LMUL for overlapping windows whose lanes hold channels of 32 bits or more.
  int64_t wideChannels = 4;
  /// Up to this output width, gathers across channels beat rows.
  int64_t planeWidth = 0;
  bool hasFastSegmentLoads = false;
  /// Shuffles are slow. On other cores, combining rows first helps only integers, which need no NaN probe.
  bool hasSlowPicks = false;
};

/// The block of a convolution's or a matmul's sums that stays in registers.
struct BlockTuning {
  /// The registers for one vector, and for all sums. The others hold what is loaded.
  int64_t lmul = 4;
  int64_t registers = 24;
  /// The vectors in one row of the block.
  int64_t vectors = 1;
  /// Trips of the reduction in one pass. An in-order core needs several to hide its loads.
  int64_t unroll = 1;
};

struct Tuning {
  /// The core on whose cost model these values were searched for.
  std::string searchedOn;
  PoolingTuning pooling;
  /// A plain run estimates each block. Without an estimate, the first is taken.
  std::vector<BlockTuning> dense;
  std::vector<BlockTuning> depthwise;
};

/// The throughput or the latency of some instructions on silicon, where LLVM's model is over 25% off.
struct Correction {
  /// A regular expression that matches whole LLVM opcode names.
  std::string opcodes;
  /// The cycles per register of the register group, and their minimum.
  double perRegister = 0;
  double least = 1;
  /// If set, the throughput stays. The result is ready after this many cycles more than those of the
  /// registers, but not before `least`.
  std::optional<double> latency;
};

struct Core {
  /// As for `llc -mcpu`.
  std::string name;
  /// The minimum VLEN that LLVM's description of the core guarantees.
  int vectorBits = 0;
  /// The most bits of vector results in a cycle, and the most that loads and stores move together.
  int arithmeticBits = 256;
  int transferBits = 256;
  /// The clock of the measured chip, if it is known.
  std::optional<double> megahertz;
  /// `--compare` estimates variants on the three featured cores.
  bool featured = false;
  Tuning tuning;
  Memory memory;
  std::vector<Correction> corrections;
  /// Names a defect of LLVM's scheduling model that makes the core's estimates unreliable. May be empty.
  std::string flaw;
  /// The user's changes to its extensions, as for `llc -mattr`.
  std::string features;
};

/// Returns the cores whose vector unit LLVM has a scheduling model for, the featured ones first.
llvm::ArrayRef<Core> cores();

/// An error lists the valid names.
llvm::Expected<const Core &> coreNamed(llvm::StringRef name);

/// Describes the core's parameters and their source in one line.
std::string describe(const Core &core);

} // namespace loupe
