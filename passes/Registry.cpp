#include "passes/Registry.h"

#include "passes/ZeroTripCheck.h"
#include "passes/cancel-transposes/CancelTransposes.h"
#include "passes/expand-index/ExpandIndex.h"
#include "passes/pooling/Pooling.h"
#include "passes/products/Direct.h"
#include "passes/vector-index/Dialect.h"
#include "passes/winograd/Winograd.h"

#include <mlir/InitAllDialects.h>
#include <mlir/InitAllExtensions.h>

namespace loupe::passes {

llvm::ArrayRef<Transform> transforms() {
  static const std::vector<Transform> all = {
      poolingTransform(), cancelTransposesTransform(), winogradTransform(),      convolutionTransform(),
      matmulTransform(),  expandIndexTransform(),      zeroTripCheckTransform(),
  };
  return all;
}

void registerDialects(mlir::DialectRegistry &registry) {
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  registry.insert<vector_index::VectorIndexDialect>();
}

} // namespace loupe::passes
