#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace loupe::analysis {

/// `--arg`: argument index to a scalar (`100`, `0.5`) or a shape (`1x8x64`). One that does not fit is
/// ignored.
using PinnedArguments = std::map<unsigned, std::string>;

} // namespace loupe::analysis
