// Decides in which pieces one version of a function is estimated: each layer alone, or the function whole.
#pragma once

#include "analysis/cost/Estimate.h"
#include "analysis/layers/Isolate.h"
#include "engine/cost/CostCache.h"
#include "engine/document/FunctionVersion.h"
#include "report/Arguments.h"

#include <set>

namespace loupe::engine {

/// All that an estimate depends on besides the code.
struct CostContext {
  CostCache &cache;
  const Core &core;
  const PinnedArguments &pins;
  /// The passes of `--lowering`, from `splitPipeline`.
  const std::vector<std::string> &lowering;
  /// Told how many of a batch of estimates are done. May be null.
  std::function<void(StageProgress)> count;

  /// These go into keys: all that the instructions depend on, and all that their cycles do.
  std::string describeCompiler() const;
  std::string describe() const;
};

/// Prints all that the estimate can see of the code.
void printForKey(llvm::raw_ostream &out, llvm::ArrayRef<mlir::Operation *> code);

/// Code that is compiled and estimated by itself.
struct CostUnit {
  /// Units with equal keys cost the same. It is empty for a layer that is not wanted.
  std::string key;
  /// Units with equal code keys compile to the same instructions.
  std::string codeKey;
  /// The line of each of its ops, as in `CachedCost::lines`.
  std::vector<int> lines;
  /// Null where the unit is the whole function.
  mlir::OwningOpRef<mlir::func::FuncOp> layer;
  analysis::Surroundings surroundings;
  /// It is a layer that uses no symbol, so its estimate changes no IR but a copy.
  bool isSelfContained = false;
  /// Its estimate has only the peak bytes of the whole function.
  bool isMemoryOnly = false;
};

/// A unit's estimate, or why it has none. Both are empty while it is still to come.
struct UnitResult {
  const CachedCost *cached = nullptr;
  std::string error;
};

/// The rows whose layers are to be estimated, if not all are. Then the function gets no cost of its own.
using WantedRows = std::optional<std::set<int>>;

class CostUnits {
public:
  /// Unknown sizes are solved on `original`. The versions must outlive this.
  CostUnits(const FunctionVersion &version, const FunctionVersion &original, const CostContext &context,
            WantedRows rows = std::nullopt)
      : version(version), original(original), context(context), rows(std::move(rows)),
        compiler(context.describeCompiler()), machine(context.describe()) {}

  /// Whether its layers are large and self-contained enough to cost alone what they cost together.
  bool suitsLayers();
  bool hasLayers() const;
  void splitIntoLayers();
  /// `size` is assumed for what no op constrains.
  void keepWhole(int64_t size);
  /// Layers share buffers, so their own peaks only approximate the function's. This adds a unit that finds
  /// it.
  void addMemoryUnit();
  /// This replaces the units.
  CodeKeys codeKeys(int64_t size);

  bool isSplit() const { return !inContext.empty(); }
  llvm::ArrayRef<CostUnit> units() const { return parts; }
  /// This changes the IR and may crash, so call it in a child process.
  llvm::Expected<Cost> estimate(const CostUnit &unit) const;

  /// Fills in the cycles of each layer that has a result, and the function's cost once all have.
  void fill(FunctionCost &side, llvm::function_ref<UnitResult(const CostUnit &)> resultOf) const;
  /// Call this once, after the last `fill`.
  void addLimits(FunctionCost &side) const;

private:
  /// Whether each layer runs once, so that their sum is the function's cost.
  bool isStraightLine() const;
  /// What decides the sizes and the integers that the whole function is given.
  std::string assumedArguments() const;
  /// `salt` is whatever else belongs in the key.
  CostUnit unitOf(llvm::ArrayRef<mlir::Operation *> code,
                  const llvm::DenseMap<mlir::Operation *, mlir::Operation *> &originals,
                  llvm::StringRef salt) const;

  const FunctionVersion &version;
  const FunctionVersion &original;
  const CostContext &context;
  WantedRows rows;
  /// The context's two descriptions, which go into the keys of every unit.
  std::string compiler, machine;
  int64_t assumedSize = 0;
  std::vector<CostUnit> parts;
  /// For each layer, whether it takes integers or sizes from outside itself.
  std::vector<bool> inContext;
  std::vector<int64_t> heldBytes;
};

} // namespace loupe::engine
