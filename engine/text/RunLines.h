// Reads the RUN lines of a lit test, and the pipeline of a crash reproducer. Nothing here starts anything.
#pragma once

#include "engine/text/Outline.h"

#include <string>

namespace loupe::text {

struct RunCommand {
  /// From `RUN:` to the end of its last continuation.
  Span span;
  /// What each `opt` of the pipeline that reads this file is given, in order.
  std::vector<std::string> arguments;
  /// A clause that says why the command has no such pipeline.
  std::optional<std::string> obstacle;
  /// Its first `opt` has `--split-input-file`.
  bool splits = false;
  bool isReproducer = false;
};

/// What `%s` stands for.
std::string pathOfTest(std::string_view folder, std::string_view name);

/// `%S` stands for `folder`. A reproducer's pipeline comes last.
std::vector<RunCommand> runCommandsIn(std::string_view text, std::string_view folder, std::string_view name);

/// Splits and unquotes words as a shell does, but expands nothing.
std::vector<std::string> wordsOf(std::string_view flags);

} // namespace loupe::text
