// What every transform declares. A new one is one file or folder, and is listed in Registry.h and .cpp.
#pragma once

#include "cores/Cores.h"
#include "report/Catalog.h"

#include <llvm/Support/Error.h>
#include <mlir/IR/PatternMatch.h>

#include <any>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace loupe::passes {

/// What a rewrite is made for. Only the output needs the values of folded weights.
enum class Purpose {
  Output,
  Estimate,
  /// The estimate tells what an option would gain, so even elided weights count as folded.
  Advice,
};

/// The value of each of a transform's options, and the core to tune for.
struct Settings {
  std::map<std::string, std::string, std::less<>> options;
  const Core *core = nullptr;
  Purpose purpose = Purpose::Output;

  llvm::StringRef text(llvm::StringRef name) const {
    assert(options.contains(name) && "a transform reads only the options that it declares");
    return options.find(name)->second;
  }
  bool flag(llvm::StringRef name) const { return text(name) == "true"; }
  int64_t number(llvm::StringRef name) const { return std::stoll(text(name).str()); }
};

struct Outcome {
  /// These tell a reviewer what the op became.
  std::vector<std::string> sentences;

  struct Count {
    int64_t before = 0;
    int64_t after = 0;
  };
  std::map<std::string, Count> metrics;
  /// Whether the transform's baselines are for this site.
  bool hasBaselines = true;
};

/// A reference implementation that the report shows as a side of its own.
struct Baseline {
  std::string name;
  std::string description;
  /// Names the transform that implements the baseline. Empty means the declaring transform.
  std::string transform;
  StepOptions options;
  /// The graphs first show the comparison with this baseline, not with the function as written.
  bool leads = false;
};

/// What a transform worked out at one site and can use at the next, so that its time grows with the file and
/// not with its square. It lasts for one walk over the sites, under any settings. No op made meanwhile is a
/// site.
class Memo {
public:
  template <typename T> T &get() {
    if (!value.has_value())
      value.emplace<T>();
    return *std::any_cast<T>(&value);
  }

  /// If set, no op outside this one may be read, as other threads may be changing it.
  mlir::Operation *scope = nullptr;

private:
  std::any value;
};

/// Why a transform does not apply, in the user's words; nothing where it does.
using Refusal = std::optional<std::string>;

/// A plain run decides the sites of one phase, and applies them, before it looks for those of the next.
enum class Phase { Math, Kernels, RemainingTransposes };

struct Transform {
  std::string name;
  /// A command, such as "Vectorize pooling".
  std::string title;
  std::string description;
  std::vector<OptionInfo> options;
  std::vector<Baseline> baselines;
  /// What it counts at each site, each as a plural noun. Every front end shows them.
  std::vector<std::string> metrics;
  FloatContract contract = FloatContract::Exact;

  /// Whether the op is of the kind that this transform is for. Called on every op.
  std::function<bool(mlir::Operation *op)> isSite;
  /// This must be fast, and must not change the IR.
  std::function<Refusal(mlir::Operation *op, const Settings &settings, Memo &memo)> match;
  /// Called only where `match` had no refusal, with the insertion point just before `op`.
  /// It erases and replaces through the rewriter, gives new ops the location of the op that they come
  /// from, leaves no dead op, and touches nothing else: whatever it touches loses the user's spelling.
  /// A `NameLoc` around that location names the stage that an op belongs to, for the graph.
  std::function<llvm::Expected<Outcome>(mlir::RewriterBase &rewriter, mlir::Operation *op,
                                        const Settings &settings, Memo &memo)>
      apply;

  /// The settings of its `auto` options that are worth estimating at a site. `match` may still refuse some.
  /// Null for a transform that is not about cycles, which a plain run always applies.
  std::function<std::vector<StepOptions>(mlir::Operation *op, const Settings &settings)> candidates;
  /// Without an estimate: why a plain run should leave a site that `match` took. May be null.
  std::function<Refusal(mlir::Operation *op, const Settings &settings)> advise;
  /// The TOSA ops that MLIR lowers to its sites. The functions above get only the lowered op.
  std::vector<std::string> tosaOps;
  Phase phase = Phase::Kernels;
  /// The estimate settles its `auto` options also where the user named it.
  bool estimatesAuto = false;
  /// The sites of a function gain only together.
  bool actsJointly = false;
};

/// `Transform::candidates` where there is nothing to settle.
inline std::vector<StepOptions> onlyCandidate(mlir::Operation *, const Settings &) { return {{}}; }

} // namespace loupe::passes
