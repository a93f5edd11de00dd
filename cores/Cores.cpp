#include "cores/Cores.h"

#include <llvm/Support/FormatVariadic.h>

namespace loupe {

llvm::ArrayRef<Core> cores() {
  // Not searched for: five groups of four leave LLVM twelve of RVV's 32 registers.
  constexpr MatmulTuning fourByFour{.rows = 4, .registersPerGroup = 4};

  // The pooling values are from searches on the benchmark's layers, and as many others.
  static const Tuning x60{.searchedOn = "spacemit-x60",
                          .pooling = {.contiguous = {.vector = 4, .step = 8},
                                      .overlapping = {.vector = 2, .step = 8},
                                      .deinterleaved = {.vector = 2, .step = 4},
                                      .strided = {.vector = 4, .step = 4},
                                      .planeWidth = 6,
                                      .hasSlowPicks = true},
                          .matmul = fourByFour};
  static const Tuning x280{.searchedOn = "sifive-x280",
                           .pooling = {.contiguous = {.vector = 4, .step = 16},
                                       .overlapping = {.vector = 4, .step = 16},
                                       .deinterleaved = {.vector = 2, .step = 8},
                                       .strided = {.vector = 4, .step = 4},
                                       .planeWidth = 4,
                                       .hasFastSegmentLoads = true},
                           .matmul = fourByFour};
  static const Tuning p670{.searchedOn = "sifive-p670",
                           .pooling = {.contiguous = {.vector = 4, .step = 8},
                                       .overlapping = {.vector = 2, .step = 8},
                                       .deinterleaved = {.vector = 4, .step = 4},
                                       .strided = {.vector = 4, .step = 4},
                                       .planeWidth = 2},
                           .matmul = fourByFour};

  static const std::vector<Core> all = {
      {.name = "spacemit-x60",
       .vectorBits = 256,
       .featured = true,
       .tuning = x60,
       .memory = CoreMemory{.firstCacheBytes = 32 << 10, .lineBytes = 64, .source = "the K1's device tree"}},
      {.name = "sifive-x280", .vectorBits = 512, .featured = true, .tuning = x280},
      {.name = "sifive-p670", .vectorBits = 128, .featured = true, .tuning = p670},
      {.name = "andes-ax45mpv",
       .vectorBits = 128,
       .tuning = x60,
       .flaw = "it gives every vector instruction one cycle, at any LMUL"},
      {.name = "sifive-p470", .vectorBits = 128, .tuning = p670},
      {.name = "sifive-p870", .vectorBits = 128, .tuning = p670},
      {.name = "sifive-x390", .vectorBits = 1024, .tuning = x280},
      {.name = "tt-ascalon-d8",
       .vectorBits = 256,
       .tuning = x60,
       .flaw = "it issues three strided loads of eight registers in a cycle"},
  };
  return all;
}

std::string describe(const Core &core) {
  std::string text = llvm::formatv("{0}-bit vectors", core.vectorBits);
  if (core.tuning.searchedOn != core.name)
    text += "; tuned as " + core.tuning.searchedOn;
  if (core.memory)
    text += llvm::formatv("; {0} KiB of {1}-byte cache lines ({2})", core.memory->firstCacheBytes >> 10,
                          core.memory->lineBytes, core.memory->source);
  if (!core.flaw.empty())
    text += "; its figures are not to be trusted";
  return text;
}

} // namespace loupe
