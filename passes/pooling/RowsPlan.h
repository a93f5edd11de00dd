// The choices that fit `rows` to a pooling and a core. They change its speed, never its results.
#pragma once

#include "passes/Transform.h"
#include "passes/pooling/PoolingOp.h"

namespace loupe::passes::pooling {

/// How the elements of one window position get into the lanes of a vector.
enum class Access {
  Contiguous,
  /// A contiguous load, of which every stride-th element is picked.
  Deinterleaved,
  Strided,
  /// For very narrow channel-first rows: the lanes hold the whole output of several channels.
  Planes,
  /// For long windows that may be regrouped: the lanes hold one window, and are reduced at the end.
  AlongWindow,
};

struct RowsPlan {
  Access access = Access::Contiguous;
  /// Combines a window's rows first, then its columns by sliding, and de-interleaves only the result.
  /// Otherwise each window position is loaded.
  bool rowsFirst = false;
  /// The outputs of one step along each axis. The last axis gives the lanes; the one before it, how many
  /// vectors are in flight, which hides latency and lets overlapping windows share their work.
  /// For `Planes`: one step, over batch and channels together.
  llvm::SmallVector<int64_t, 5> outputSteps;
  /// The window positions that are unrolled along each axis.
  llvm::SmallVector<int64_t, 5> windowSteps;
  /// LLVM turns the picks from a load of 2^n whole groups into one segment load, which few cores do well.
  /// So loads are shaped either to be such, or not to be.
  bool segmentLoads = false;
  /// Strided loads read the input with all its dimensions joined, so that they can be lowered.
  bool flattensInput = false;
};

/// Where a channel-last row is one run of neighbours and its channels can't fill a vector: a view with
/// width and channels as one axis. Otherwise the op as it is.
PoolingOp withFewChannelsJoined(const PoolingOp &pooling, const Settings &settings);

RowsPlan planRows(const PoolingOp &pooling, const Settings &settings);

/// The outputs of one channel of a channel-first pooling, if that is known.
std::optional<int64_t> planeOutputs(const PoolingOp &pooling);

} // namespace loupe::passes::pooling
