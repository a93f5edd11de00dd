// One version of a file: its text and its IR. It never changes; a rewrite makes another.
#pragma once

#include "analysis/compare/FunctionText.h"
#include "engine/document/Part.h"

namespace loupe::engine {

struct Function {
  std::string name;
  /// The same in every version of the file.
  FunctionId id;
  /// The op may belong to its part's func form; see FuncForm.h.
  mlir::FunctionOpInterface op;
};

class FileVersion final : public analysis::SourceMap {
public:
  struct PlacedPart {
    Span span;
    std::shared_ptr<const Part> part;
  };

  struct Reading {
    mlir::MLIRContext &context;
    bool isolateCrashes = false;
    ToolPtr tool;
    /// The text is another version of this one, though not by our edits. Ops have no origin, and equal
    /// resources are shared.
    const FileVersion *like = nullptr;
    /// Otherwise the text is one part, as it is to an `opt` without `--split-input-file`.
    bool splits = true;
  };

  /// `bytes` may be bytecode. An error means that nothing could be read; otherwise see `diagnostics`.
  static llvm::Expected<std::shared_ptr<const FileVersion>>
  read(const std::string &name, std::shared_ptr<const std::string> bytes, const Reading &how);
  /// One part of a text, still without its func form.
  static llvm::Expected<Part> readOne(std::string_view text, const text::Part &piece, const Reading &how);

  FileVersion(std::string name, std::shared_ptr<const std::string> text, std::vector<PlacedPart> parts);

  const std::string &name() const { return fileName; }
  bool wasBytecode() const { return decoded; }
  /// Where the `{-# … #-}` that ends the text starts, or else the text's end. A later version lacks it.
  int64_t resourcesBegin() const { return trailer.value_or(std::ssize(*content)); }
  llvm::ArrayRef<PlacedPart> parts() const { return placedParts; }
  /// Lists the functions that have a body, in text order. A later version lacks those that were set aside.
  llvm::ArrayRef<Function> functions() const { return functionList; }
  const Function *function(const FunctionId &id) const;
  /// Includes a warning for each skipped part or function, but no error that `expected-error` announces.
  std::vector<Diagnostic> diagnostics() const;

  std::optional<Span> originSpanOf(mlir::Operation *op) const;

  std::string_view text() const override { return *content; }
  const LineIndex &lines() const override { return lineIndex; }
  bool isWritten(mlir::Operation *op) const override { return partOf(op).part->find(op); }
  std::optional<Range> rangeOf(mlir::Operation *op) const override;
  std::string nameOf(mlir::Value value) const override;
  std::optional<int64_t> originOf(mlir::Operation *op) const override;
  std::optional<int64_t> fusedInto(mlir::Operation *function, int64_t origin) const override;
  llvm::StringRef labelOf(mlir::Operation *op) const override;
  llvm::StringRef stageOf(mlir::Operation *op) const override;
  llvm::StringRef spellingOf(mlir::Operation *op) const override;

  /// Maps an op of a function to the op in the text. Returns null for an op that only the func form has.
  mlir::Operation *writtenOp(mlir::Operation *op) const;
  const PlacedPart &partOf(mlir::Operation *op) const;
  std::string_view textOf(mlir::Operation *op) const;

private:
  void addFunctions(mlir::Operation *holder, FunctionId scope);

  std::string fileName;
  bool decoded = false;
  std::optional<int64_t> trailer;
  std::shared_ptr<const std::string> content;
  LineIndex lineIndex;
  std::vector<PlacedPart> placedParts;
  llvm::DenseMap<mlir::Operation *, size_t> partByRoot;
  std::vector<Function> functionList;
  std::map<FunctionId, size_t> functionById;
};

using FileVersionPtr = std::shared_ptr<const FileVersion>;

/// `%sum` or `%r#1`, from the text of the name's part.
std::string spell(const WrittenName &name, std::string_view partText);

} // namespace loupe::engine
