// A transform script in a file of its own.
#pragma once

#include "engine/document/FileVersion.h"
#include "engine/steps/Pipeline.h"

namespace loupe::engine {

/// Reads the file on every call, so that a request sees its current text. An error includes its position.
llvm::Expected<FileVersionPtr> readSchedule(const std::string &path, const FileVersion::Reading &how);

std::optional<PassFailure> runSchedule(Draft &draft, const FileVersion &schedule,
                                       const SandboxPolicy &sandbox);

} // namespace loupe::engine
