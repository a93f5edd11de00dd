// Runs a program of the user's to its end, without a shell.
#pragma once

#include <llvm/Support/Error.h>

#include <chrono>
#include <string>

namespace loupe {

struct ProgramRun {
  /// The first is the program's path.
  std::vector<std::string> arguments;
  std::string_view input;
  std::chrono::seconds timeLimit;
  int64_t outputLimit = 0;
};

struct ProgramOutput {
  int exitStatus = 0;
  std::string output;
  std::string errors;
};

/// An error is a clause such as "crashed (Segmentation fault)". The program has this process's environment
/// and memory limit.
llvm::Expected<ProgramOutput> runProgram(const ProgramRun &run);

} // namespace loupe
