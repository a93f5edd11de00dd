#include "cores/Cores.h"

#include <llvm/Support/FormatVariadic.h>

namespace loupe {

llvm::ArrayRef<Core> cores() {
  // test/bench/tune.py writes the register budgets and the blocks.
  static const Tuning x60{.searchedOn = "spacemit-x60",
                          .pooling = {.contiguous = {.vector = 4, .step = 8},
                                      .overlapping = {.vector = 2, .step = 16},
                                      .deinterleaved = {.vector = 2, .step = 4},
                                      .strided = {.vector = 2, .step = 4},
                                      .wideChannels = 2,
                                      .planeWidth = 6,
                                      .hasSlowPicks = true},
                          .dense = {{4, 24, 1, 4}, {2, 24, 1, 4}, {2, 24, 3, 4}},
                          .depthwise = {{2, 8, 1, 1}, {1, 16, 1, 1}, {2, 16, 1, 1}}};
  static const Tuning x280{.searchedOn = "sifive-x280",
                           .pooling = {.contiguous = {.vector = 4, .step = 8},
                                       .overlapping = {.vector = 2, .step = 16},
                                       .deinterleaved = {.vector = 4, .step = 8},
                                       .strided = {.vector = 2, .step = 8},
                                       .planeWidth = 4,
                                       .hasFastSegmentLoads = true},
                           .dense = {{4, 24, 1, 8}, {8, 16, 1, 8}},
                           .depthwise = {{4, 8, 1, 1}}};
  static const Tuning p670{.searchedOn = "sifive-p670",
                           .pooling = {.contiguous = {.vector = 4, .step = 4},
                                       .overlapping = {.vector = 2, .step = 16},
                                       .deinterleaved = {.vector = 4, .step = 4},
                                       .strided = {.vector = 2, .step = 16},
                                       .planeWidth = 2},
                           .dense = {{4, 24, 1, 4}, {2, 24, 1, 4}, {8, 16, 1, 4}},
                           .depthwise = {{2, 8, 1, 1}, {1, 16, 1, 1}, {4, 16, 1, 1}}};

  // Read from the timings in test/bench/silicon.csv, by Olaf Bernstein and contributors (rvv-bench, MIT).
  static const Memory k1{
      .source = "as measured on the SpacemiT K1",
      .caches = {{.bytes = 32 << 10, .ways = 4, .fetch = 11, .writeBack = 6.5, .latency = 22},
                 {.bytes = 512 << 10, .ways = 16, .fetch = 25, .writeBack = 14.5, .latency = 180}},
      .sharpness = 1,
      .storeMiss = 42,
      .streamsPastCaches = true,
      .prefetchesAcrossGaps = false};
  static const Memory blackhole{
      .source = "as measured on the Tenstorrent Blackhole",
      .caches = {{.bytes = 32 << 10, .ways = 4, .fetch = 2, .writeBack = 0.5, .latency = 4},
                 {.bytes = 80 << 10, .ways = 8, .fetch = 5, .writeBack = 1, .latency = 9},
                 {.bytes = 1792 << 10, .ways = 16, .fetch = 88, .writeBack = 12, .latency = 88}},
      .sharpness = 2.3,
      .storeMiss = 96};
  static const Memory typical{
      .source = "those of a typical chip, and not measured",
      .caches = {{.bytes = 64 << 10, .ways = 4, .fetch = 4, .writeBack = 2, .latency = 6},
                 {.bytes = 256 << 10, .ways = 8, .fetch = 6, .writeBack = 3, .latency = 15},
                 {.bytes = 4 << 20, .ways = 16, .fetch = 16, .writeBack = 8, .latency = 60}},
      .storeMiss = 4};
  // From the same source.
  static const std::vector<Correction> onK1 = {
      {"V(ADD|SUB|RSUB)_V[VXI]", 1},
      {"VFW(ADD|SUB)_V[VF]", 2},
      {"VLSEG2E[0-9]+_V", 12.2, 6.4},
      {"VLSEG3E[0-9]+_V", 20.3, 8.3},
      {"VLSEG4E[0-9]+_V", 24.3, 10.5},
      {"VSSEG2E[0-9]+_V", 6, 2.3},
      {"VSSEG[34]E[0-9]+_V", 12, 4},
      {"VMV_S_X|VFMV_S_F|VFMV_F_S", 0.5},
      {"VMV_X_S", 0.75, 2},
      {"VMV1R_V", 0, 2},
      {"VSLIDEUP_VI|VSLIDE1UP_VX|VFSLIDE1UP_VF", 2, 2},
      {"(C_)?MUL", 0, 3},
      // LLVM takes a load's throughput for its latency. See docs/benchmarks.md.
      {.opcodes = "VLE[0-9]+_V|VL[1248]RE[0-9]+_V", .perRegister = 3, .least = 2, .latency = -1},
      // A pointer chase takes two cycles a step (ThomasKaiser/sbc-bench).
      {.opcodes = "(C_)?F?L[BHWD]U?(SP)?", .latency = 2},
      // MCA finishes instructions in order, but a store has no result to wait for.
      {.opcodes = "(C_)?F?S[BHWD](SP)?", .latency = 1}};

  static const std::vector<Core> all = {
      {.name = "spacemit-x60",
       .vectorBits = 256,
       .transferBits = 128,
       .megahertz = 1600,
       .featured = true,
       .tuning = x60,
       .memory = k1,
       .corrections = onK1},
      {.name = "sifive-x280", .vectorBits = 512, .featured = true, .tuning = x280, .memory = blackhole},
      {.name = "sifive-p670", .vectorBits = 128, .featured = true, .tuning = p670, .memory = typical},
      {.name = "andes-ax45mpv",
       .vectorBits = 128,
       .arithmeticBits = 1024,
       .transferBits = 1024,
       .tuning = x60,
       .memory = typical,
       .flaw = "it gives every vector instruction one cycle, at any LMUL"},
      {.name = "sifive-p470", .vectorBits = 128, .arithmeticBits = 128, .tuning = p670, .memory = typical},
      {.name = "sifive-p870", .vectorBits = 128, .tuning = p670, .memory = typical},
      {.name = "sifive-x390",
       .vectorBits = 1024,
       .arithmeticBits = 1024,
       .transferBits = 1024,
       .tuning = x280,
       .memory = typical},
      {.name = "tt-ascalon-d8",
       .vectorBits = 256,
       .arithmeticBits = 512,
       .transferBits = 768,
       .tuning = x60,
       .memory = typical,
       .flaw = "it issues three strided loads of eight registers in a cycle"},
  };
  return all;
}

llvm::Expected<const Core &> coreNamed(llvm::StringRef name) {
  for (const Core &core : cores())
    if (core.name == name)
      return core;
  return llvm::createStringError("unknown core '" + name + "'; valid: " +
                                 llvm::join(llvm::map_range(cores(), std::mem_fn(&Core::name)), ", "));
}

std::string describe(const Core &core) {
  std::string text = llvm::formatv("{0}-bit vectors", core.vectorBits);
  if (core.tuning.searchedOn != core.name)
    text += "; tuned as " + core.tuning.searchedOn;
  text += "; waits for memory are " + core.memory.source;
  if (!core.flaw.empty())
    text += "; its figures are not to be trusted";
  return text;
}

} // namespace loupe
