// The JSON of a report. Each key is the name of its field; enums are lower camel case.
#pragma once

#include "report/Report.h"

namespace loupe {

/// Defined for `Report` and `Graph`.
/// An `indent` of 0 gives one line.
template <typename T> std::string toJson(const T &value, unsigned indent = 0);

/// What `mlir-loupe list` writes: only `version` and `sites`.
std::string sitesToJson(const Report &report, unsigned indent);

/// An enum's spelling in the JSON.
std::string_view nameOf(UseKind kind);
std::string_view nameOf(Stage stage);
std::string_view nameOf(DiffKind kind);
std::string_view nameOf(Change change);
std::string_view nameOf(Severity severity);

} // namespace loupe
