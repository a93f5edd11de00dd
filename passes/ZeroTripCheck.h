#pragma once

#include "passes/Transform.h"

namespace loupe::passes {

Transform zeroTripCheckTransform();

} // namespace loupe::passes
