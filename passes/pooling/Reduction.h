// The arithmetic of a pooling on 1-D vectors: the same bits as the op's body, from faster RVV code.
#pragma once

#include "passes/emit/Emitter.h"
#include "passes/pooling/PoolingOp.h"

namespace loupe::passes::pooling {

/// Some elements of a window, combined. Without a `value` there are none yet.
struct Partial {
  mlir::Value value;
  /// For a float maximum or minimum: NaN in just the lanes that met one. `value` is poison there.
  mlir::Value probe;
  /// A constant that is not NaN, and so needs no probe.
  bool isNumber = false;
};

/// `arith.maximumf` takes five RVV instructions, as `vfmax` drops a NaN. So a float maximum ignores NaN,
/// and a sum of squares runs beside it: that is NaN only if an element is, as it never subtracts infinities.
bool needsNanProbe(const PoolingOp &pooling);

/// A float sum must keep the op's order. All else may be regrouped.
bool isAssociative(const PoolingOp &pooling);

/// The type in which a window is combined. A sum of up to 256 bytes fits 16 bits, whatever the output's type.
mlir::Type workingElement(const PoolingOp &pooling);

class Reduction {
public:
  Reduction(Emitter &emitter, const PoolingOp &pooling);

  Partial fromInput(mlir::Value elements);
  /// Whether windows are combined in a narrower type, to which `outs` can only be added by `finish`.
  bool isNarrow() const { return element != pooling.outputElement(); }
  Partial combine(const Partial &sofar, const Partial &next);
  /// Returns the identity of the combiner.
  Partial neutral(int64_t lanes);
  Partial acrossLanes(const Partial &partial);
  /// Merges the probe's NaNs into the value.
  mlir::Value settle(const Partial &partial);
  /// The output elements. `start` is `outs`, unless `window` already holds that.
  mlir::Value finish(const Partial &window, const Partial &start);

  /// A loop carries the same values on every trip, so these give each partial its probe.
  Values pack(llvm::ArrayRef<Partial> partials);
  llvm::SmallVector<Partial> unpack(mlir::ValueRange carried) const;

private:
  /// `probe`, which may be null, extended by the elements of `partial`.
  mlir::Value addToProbe(mlir::Value probe, const Partial &partial);

  Emitter &emitter;
  const PoolingOp &pooling;
  mlir::Type element;
  bool probed;
};

} // namespace loupe::passes::pooling
