// Runs passes that a file chose, such as those of a RUN line or a transform script, so that they can't load a
// library, start a program, write a file or read one. A pass's name and options don't tell whether it would:
// it may run other passes, and a plugin may do anything. So the system calls of the real run are judged.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <map>
#include <string>
#include <vector>

namespace loupe::engine {

struct FileAccess {
  enum Kind { Read, Write, Execute };

  Kind kind = Read;
  /// Absolute, with its links unresolved.
  std::string path;

  auto operator<=>(const FileAccess &) const = default;
};

using AccessCounts = std::map<FileAccess, int>;

/// The exceptions to "nothing is allowed".
struct SandboxPolicy {
  /// A transform script may be read if it is one of these paths, or lies under one.
  std::vector<std::string> scriptPaths;
  /// What a program does by itself, whatever its input. Each access is allowed that many times.
  AccessCounts startup;
  /// The path of the input, which a RUN line may name in an option.
  std::string input;
};

/// Whether the path is a transform script, or a folder that holds one.
bool leadsToScript(llvm::StringRef path);

/// Runs `work`, and all that it starts, under the policy. A forbidden system call fails, and the error then
/// names the first one, as a clause such as "writes a file (out.txt), …".
llvm::Error runSandboxed(SandboxPolicy policy, llvm::function_ref<void()> work);

/// Runs `work` without limits, to learn its `SandboxPolicy::startup`.
llvm::Expected<AccessCounts> recordAccesses(llvm::function_ref<void()> work);

} // namespace loupe::engine
