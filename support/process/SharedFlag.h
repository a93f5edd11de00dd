// A flag that a forked child can set, and that its parent can read even if the child is then killed.
#pragma once

#include <memory>

namespace loupe {

std::shared_ptr<bool> makeSharedFlag();

} // namespace loupe
