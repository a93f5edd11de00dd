// Keeps the values of weights and variables from LLVM, and gives each of them its symbol and its linkage.
#pragma once

#include <llvm/IR/Module.h>
#include <mlir/IR/BuiltinOps.h>

namespace loupe::analysis::cost {

/// Constants with more elements are hidden from LLVM, so layers that differ only in them cost the same.
inline constexpr int64_t largestVisibleConstant = 4096;

/// A weight that the file elides, or a global that it only declares. The user's program defines it.
struct AbsentGlobal {
  std::string symbol;
  mlir::MemRefType type;
  bool isConstant = true;
  int line = 0;
  /// The key of its resource as written, or else its own name. It is the same on every side.
  std::string source;
};

/// Folding would turn data into immediates of the assembly, which reports show. Nothing folds a resource.
void turnDataIntoResources(mlir::ModuleOp module);

/// Follows the globals of one module through its compilation. Call the members in order.
class Globals {
public:
  /// Gives each elided constant a resource of its own. As they look alike, passes would merge them.
  void separateElided(mlir::ModuleOp module);
  /// Hides weights, which may be huge or elided, and variables, which other functions may have written.
  /// Without `keepValues`, they all become declarations.
  void hideValues(mlir::ModuleOp bufferized, bool keepValues);
  bool keepsHiddenValues() const { return !hidden.empty(); }
  /// Runs `optimize` while the values that were kept are hidden too.
  void whileHidden(llvm::Module &module, llvm::function_ref<void()> optimize) const;
  /// Names the absent globals that the code uses. Those that had no public name start with `prefix`.
  std::vector<AbsentGlobal> nameAbsent(llvm::Module &module, llvm::StringRef prefix) const;

private:
  struct Absent {
    AbsentGlobal global;
    /// The end of its symbol, or empty if it keeps its name.
    std::string suffix;
  };
  llvm::DenseMap<mlir::Attribute, int> elidedNumbers;
  /// Each name, and whether other objects may share the global.
  std::vector<std::pair<std::string, bool>> hidden;
  std::vector<Absent> absent;
};

/// Replaces each character that a C identifier can't hold by `_`.
std::string asIdentifier(llvm::StringRef name);

} // namespace loupe::analysis::cost
