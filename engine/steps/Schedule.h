// A transform script in a file of its own.
#pragma once

#include "engine/document/FileVersion.h"
#include "engine/steps/Pipeline.h"

namespace loupe::engine {

/// From the disk, each time, so that a request sees the file as it is then. An error has its place.
llvm::Expected<FileVersionPtr> readSchedule(const std::string &path, const FileVersion::Reading &how);

std::optional<PassFailure> runSchedule(Draft &draft, const FileVersion &schedule,
                                       const SandboxPolicy &sandbox);

} // namespace loupe::engine
