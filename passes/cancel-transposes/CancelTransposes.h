// The `cancel-transposes` transform.
//
//   %t = vector.transpose %a, [1, 0]
//   %n = arith.negf %t                     becomes     %n = arith.negf %a
//   %r = vector.transpose %n, [1, 0]
#pragma once

#include "passes/Transform.h"

namespace loupe::passes {

Transform cancelTransposesTransform();

} // namespace loupe::passes
