// Reads the RUN lines of a lit test. Nothing here starts anything.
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
};

/// `folder` stands for `%S` and `%p`.
std::vector<RunCommand> runCommandsIn(std::string_view text, std::string_view folder);

/// Splits and unquotes words as a shell does, but expands nothing.
std::vector<std::string> wordsOf(std::string_view flags);

} // namespace loupe::text
