#include "passes/Registry.h"

#include "passes/groups/Tosa.h"
#include "passes/vector-index/Dialect.h"

#include <mlir/Dialect/Affine/IR/AffineOps.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Bufferization/IR/Bufferization.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Linalg/IR/Linalg.h>
#include <mlir/Dialect/Math/IR/Math.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Dialect/Tensor/IR/Tensor.h>
#include <mlir/Dialect/UB/IR/UBOps.h>
#include <mlir/Dialect/Vector/IR/VectorOps.h>
#include <mlir/InitAllDialects.h>
#include <mlir/InitAllExtensions.h>

namespace loupe::passes {

llvm::ArrayRef<Transform> transforms() {
  static const auto all = llvm::map_to_vector<0>(
      std::array{vectorMathTransform(), poolingTransform(), cancelTransposesTransform(), winogradTransform(),
                 convolutionTransform(), matmulTransform(), foldTransposesTransform(), expandIndexTransform(),
                 zeroTripCheckTransform()},
      withTosaSites);
  return all;
}

void addMadeDialects(mlir::DialectRegistry &registry) {
  using namespace mlir;
  registry.insert<affine::AffineDialect, arith::ArithDialect, bufferization::BufferizationDialect,
                  func::FuncDialect, linalg::LinalgDialect, math::MathDialect, memref::MemRefDialect,
                  scf::SCFDialect, tensor::TensorDialect, ub::UBDialect, vector::VectorDialect>();
}

void registerDialects(mlir::DialectRegistry &registry) {
  mlir::registerAllDialects(registry);
  mlir::registerAllExtensions(registry);
  registry.insert<vector_index::VectorIndexDialect>();
}

} // namespace loupe::passes
