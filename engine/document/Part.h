// The IR of one `// -----` part, and where each op and name stands in the part's text.
#pragma once

#include "engine/text/Outline.h"
#include "engine/tool/Tool.h"
#include "report/Report.h"

#include <llvm/ADT/DenseMap.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/DialectResourceBlobManager.h>
#include <mlir/IR/OwningOpRef.h>

namespace loupe::engine {

using text::Span;

/// The file in the location of each parsed op.
inline constexpr llvm::StringLiteral parsedBufferName = "part";

struct WrittenOp {
  Span span;
  /// The op of the first input that it is, or came from. In that input's whole text.
  std::optional<Span> origin;
  /// See `SourceMap::labelOf` and `stageOf`. Either may be null.
  mlir::StringAttr label;
  mlir::StringAttr stage;
};

struct WrittenName {
  Span span;
  /// The N of `%r#N`; -1 for a name that stands for one value.
  int index = -1;
};

/// `#map = …` or `!word = …`. It has one of the two values.
struct WrittenAlias {
  /// The alias's name, with its `#` or `!`.
  Span span;
  mlir::Attribute attribute;
  mlir::Type type;
  /// The offsets of its uses, in rising order.
  std::vector<int64_t> uses;
};

/// Offsets count from the part's start, so that versions of a text share the parts that did not change.
struct Part {
  /// Owns what `dense_resource` attributes point to, so it is declared first.
  std::shared_ptr<mlir::DialectResourceBlobManager> resources;
  /// Holds the top-level ops, and has no text itself. Null if the part can't be read. Each written op and
  /// block argument has a location of its own.
  mlir::OwningOpRef<mlir::ModuleOp> root;
  /// Null if `root` has only functions that MLIR knows. See FuncForm.h.
  mlir::OwningOpRef<mlir::ModuleOp> funcForm;
  /// Maps each op of `funcForm` to the op of `root` that it stands for, if any.
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> formOrigins;
  /// Set if only the user's `opt` could parse the text.
  ToolPtr tool;
  /// The original text was a single `module { … }`.
  bool wrapped = false;
  /// One of its skipped functions crashes MLIR, and will again when the part is read again.
  bool crashes = false;
  llvm::DenseMap<mlir::Operation *, WrittenOp> ops;
  llvm::DenseMap<mlir::Value, WrittenName> names;
  /// For each op of the first input whose work a rewrite of another op took over: the origins of the two.
  /// They are equal where the work was not needed at all.
  std::map<int64_t, int64_t> fusedInto;
  /// Location aliases are left out.
  std::vector<WrittenAlias> aliases;
  /// Only `range.begin` and the fix's edits are set, from the part's start.
  std::vector<Diagnostic> diagnostics;
  /// Functions that could not be read. They are declarations in the IR, or absent.
  std::vector<Span> skipped;
  /// Functions that were not read again, as no rewrite concerns them. In order.
  std::vector<Span> setAside;

  /// Of `root` or a copy of it: the module that passes run on, and that symbol paths start from.
  mlir::ModuleOp top(mlir::ModuleOp someRoot) const {
    return wrapped ? llvm::cast<mlir::ModuleOp>(someRoot.getBody()->front()) : someRoot;
  }

  const WrittenOp *find(mlir::Operation *op) const {
    const auto found = ops.find(op);
    return found == ops.end() ? nullptr : &found->second;
  }
};

struct ReadOptions {
  /// As `Request::isolateCrashes`: a crash of the parser or the verifier becomes an error at its place.
  bool isolateCrashes = false;
  /// A function with an error is left out. Otherwise the part is not read.
  bool skips = true;
  bool verifies = true;
  /// This field and the next are for parsing again after an edit.
  std::vector<Span> setAside;
  /// Resources and long constants are not read again either. Each stands as a `dense_resource` with no data
  /// until this is called, before the part is verified.
  llvm::function_ref<void(Part &)> restoreWeights;
};

/// Reads one part of `text`, skipping the functions that have errors.
Part readPart(mlir::MLIRContext &context, std::string_view text, const text::Part &outline,
              const ReadOptions &options = {});

/// From now on, resources that are parsed or made in this context go to a new, empty manager. Otherwise
/// MLIR would rename each key that it has seen before.
std::shared_ptr<mlir::DialectResourceBlobManager> startResources(mlir::MLIRContext &context);

/// From now on, new resources go to the part's manager, and so live as long as the part.
void resumeResources(mlir::MLIRContext &context, const Part &part);

/// Returns the op's symbol name, or null. The op need not be registered.
inline mlir::StringAttr symbolOf(mlir::Operation *op) {
  return op->getAttrOfType<mlir::StringAttr>(mlir::SymbolTable::getSymbolAttrName());
}

inline void forEachBlockArgument(mlir::Operation *op, llvm::function_ref<void(mlir::BlockArgument)> visit) {
  for (mlir::Region &region : op->getRegions())
    for (mlir::Block &block : region)
      llvm::for_each(block.getArguments(), visit);
}

/// Whether a part's text announces an error, as a lit test does. Its errors are then taken as meant.
bool expectsError(std::string_view partText);

} // namespace loupe::engine
