// What every transform declares. A new one is one file or folder, and one line in Registry.cpp.
#pragma once

#include <llvm/Support/Error.h>
#include <mlir/IR/PatternMatch.h>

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
  std::string cpu;
  unsigned vectorBits = 0;

  llvm::StringRef text(llvm::StringRef name) const { return options.find(name)->second; }
  bool flag(llvm::StringRef name) const { return text(name) == "true"; }
  int64_t number(llvm::StringRef name) const { return std::stoll(text(name).str()); }
};

struct Outcome {
  /// A sentence for a reviewer on what the op became.
  std::string summary;
  /// The float error to allow, as a share of the largest result. 0 is bit-exact, NaN included.
  double tolerance = 0;
  struct Multiplications {
    int64_t before = 0;
    int64_t after = 0;
  };
  std::optional<Multiplications> multiplications;
};

/// Why a transform does not apply, in the user's words; nothing where it does.
using Refusal = std::optional<std::string>;

struct Transform {
  std::string name;
  /// A command, such as "Vectorize pooling".
  std::string title;
  std::string description;
  std::vector<Option> options;
  /// `KEY=VALUE` that gives what MLIR would do by itself, for the report's stock side. May be empty.
  std::string stockOptions;

  /// Whether the op is of the kind that this transform is for. Called on every op.
  bool (*isSite)(mlir::Operation *op);
  /// Cheap, and changes nothing.
  Refusal (*match)(mlir::Operation *op, const Settings &settings);
  /// Called only where `match` had no refusal, with the insertion point just before `op`.
  /// It erases and replaces through the rewriter, gives new ops the location of the op that they come
  /// from, leaves no dead op, and touches nothing else: whatever it touches loses the user's spelling.
  llvm::Expected<Outcome> (*apply)(mlir::RewriterBase &rewriter, mlir::Operation *op,
                                   const Settings &settings);
};

} // namespace loupe::passes
