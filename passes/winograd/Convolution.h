// Rewrites a whole convolution.
#pragma once

#include "cores/Cores.h"
#include "passes/nest/LoopNest.h"
#include "passes/nest/Weights.h"
#include "passes/winograd/Stage.h"

namespace loupe::passes::winograd {

/// The convolution has static shapes, and a stride and dilation of 1.
struct Convolution {
  Array filter;
  Array input;
  Array output;
  /// If set, `input` only gives the shape. A block of it starts at `inputOrigin`.
  std::optional<Padding> padding;
  ByDim<std::optional<Index>> inputOrigin{};
  /// If set, `output` only gives the shape, and the sums go through this nest's start and epilogue.
  std::optional<LoopNest> fused;
  ByDim<unsigned> loops{};

  const Array &pixels(Stage stage) const {
    return stage == Stage::Filter ? filter : stage == Stage::Input ? input : output;
  }
};

/// What the innermost loops run over.
enum class Lanes { Channels, Tiles };

struct WinogradPlan {
  Algorithm algorithm;
  Lanes lanes = Lanes::Channels;
  Form form;
  int64_t lanesPerRegister = 1;
  Scaling scaling = Scaling::Mlir;
  const Core *core = nullptr;

  Layout pointLayout(Stage stage) const;
  /// The sizes that a stage works on: pixels are rounded up to whole tiles.
  ByDim<int64_t> sizes(const Convolution &convolution, Stage stage) const;
  /// The dimension of the output to go through in blocks, so that buffers stay small, and their size.
  std::pair<std::optional<Dim>, int64_t> blockingFor(const Convolution &convolution, bool isFolded) const;
  /// Whether the last tile reaches past the output.
  bool isPadded(const Convolution &convolution) const;
};

struct Work {
  int64_t matmulMultiplications = 0;
  /// Counts only multiplications by constants other than 0, 1 and -1.
  int64_t transformMultiplications = 0;
  /// Rough, and only for choosing where there is no estimate.
  double time = 0;
  double directTime = 0;
};

Work workOf(const Convolution &convolution, const WinogradPlan &plan, bool isFolded = false);

/// Returns the output as written. `filterPoints` may be null.
mlir::Value emitConvolution(StageEmitter &emitter, const Convolution &convolution, const WinogradPlan &plan,
                            mlir::Value filterPoints, const WeightFolder &weights);

} // namespace loupe::passes::winograd
