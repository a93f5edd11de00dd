#pragma once

#include "passes/Transform.h"

namespace loupe::passes {

Transform expandIndexTransform();

} // namespace loupe::passes
