// The `pooling` transform: vectorizes `linalg.pooling_*`.
#pragma once

#include "passes/Transform.h"

namespace loupe::passes {

Transform poolingTransform();

} // namespace loupe::passes
