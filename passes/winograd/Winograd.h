#pragma once

#include "passes/Transform.h"

namespace loupe::passes {

Transform winogradTransform();

} // namespace loupe::passes
