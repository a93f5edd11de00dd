// What every transform declares. A new one is one file or folder, and one line in Registry.cpp.
#pragma once

#include "cores/Cores.h"
#include "report/Steps.h"

#include <llvm/Support/Error.h>
#include <mlir/IR/PatternMatch.h>

#include <any>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace loupe::passes {

struct Option {
  std::string name;
  std::string description;
  std::string defaultValue;
  /// Empty for a whole number.
  std::vector<std::string> choices;
  /// Whether its choices are the variants that `--compare` and the editor offer.
  bool isVariant = false;
};

/// The value of each of a transform's options, and the core to aim at.
struct Settings {
  std::map<std::string, std::string, std::less<>> options;
  const Core *core = nullptr;

  llvm::StringRef text(llvm::StringRef name) const {
    assert(options.contains(name) && "a transform reads only the options that it declares");
    return options.find(name)->second;
  }
  bool flag(llvm::StringRef name) const { return text(name) == "true"; }
  int64_t number(llvm::StringRef name) const { return std::stoll(text(name).str()); }
};

struct Outcome {
  /// For a reviewer, on what the op became.
  std::vector<std::string> sentences;
  /// The float error to allow, as a share of the largest result. 0 is bit-exact, NaN included.
  double tolerance = 0;

  struct Count {
    int64_t before = 0;
    int64_t after = 0;
  };
  /// By the name in `Transform::metrics`.
  std::map<std::string, Count> metrics;
};

/// A rival that the report shows as a side of its own: the same transform with other options.
struct Baseline {
  std::string name;
  /// A sentence.
  std::string description;
  std::vector<StepOption> options;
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

private:
  std::any value;
};

/// Why a transform does not apply, in the user's words; nothing where it does.
using Refusal = std::optional<std::string>;

struct Transform {
  std::string name;
  /// A command, such as "Vectorize pooling".
  std::string title;
  std::string description;
  std::vector<Option> options;
  std::vector<Baseline> baselines;
  /// What it counts at each site, each as a plural noun. Every front end shows them.
  std::vector<std::string> metrics;

  /// Whether the op is of the kind that this transform is for. Called on every op.
  bool (*isSite)(mlir::Operation *op);
  /// Cheap, and changes nothing.
  Refusal (*match)(mlir::Operation *op, const Settings &settings, Memo &memo);
  /// Called only where `match` had no refusal, with the insertion point just before `op`.
  /// It erases and replaces through the rewriter, gives new ops the location of the op that they come
  /// from, leaves no dead op, and touches nothing else: whatever it touches loses the user's spelling.
  /// A `NameLoc` around that location names the stage that an op belongs to, for the graph.
  llvm::Expected<Outcome> (*apply)(mlir::RewriterBase &rewriter, mlir::Operation *op,
                                   const Settings &settings, Memo &memo);
};

} // namespace loupe::passes
