// Convolutions and matmuls as plain vector code.
#pragma once

#include "passes/Transform.h"

namespace loupe::passes {

Transform convolutionTransform();
Transform matmulTransform();

} // namespace loupe::passes
