// The user's own `opt`. It gets text on its standard input, and answers with text.
#pragma once

#include "engine/tool/Sandbox.h"
#include "report/Report.h"
#include "support/process/RunProgram.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Chrono.h>
#include <llvm/Support/Error.h>

#include <memory>

namespace loupe::engine {

class Tool {
public:
  /// A path, or a name to find on `PATH`. An empty name gives null.
  static llvm::Expected<std::shared_ptr<const Tool>> find(const std::string &name);

  struct Output {
    /// Empty if it rejected the input.
    std::string text;
    /// These say why it was rejected. Only `range.begin` is set, as an offset in the input.
    std::vector<Diagnostic> diagnostics;
  };

  /// An error means that the tool itself is at fault, or its flags.
  llvm::Expected<Output> run(std::string_view input, llvm::ArrayRef<std::string> flags,
                             std::optional<SandboxPolicy> sandbox = std::nullopt) const;

  enum class Flag { Unknown, Pass, Option };
  /// Looks the flag up in the tool's `--help`.
  llvm::Expected<Flag> kindOf(llvm::StringRef flag) const;

  /// Whether both are the same file, with the same modification time.
  bool isSameAs(const Tool &other) const { return path == other.path && built == other.built; }

  std::string name;

private:
  llvm::Expected<ProgramOutput> start(const ProgramRun &run,
                                      const std::optional<SandboxPolicy> &sandbox) const;
  llvm::Expected<ProgramOutput> startSandboxed(const ProgramRun &run, SandboxPolicy sandbox) const;

  std::string path;
  llvm::sys::TimePoint<> built;
  mutable llvm::StringMap<Flag> flags;
  mutable std::optional<AccessCounts> startup;
  /// It is built with a sanitizer, and can't start under a limit on address space.
  mutable bool isSanitized = false;
};

using ToolPtr = std::shared_ptr<const Tool>;

} // namespace loupe::engine
