#pragma once

#include <mlir/IR/BuiltinOps.h>
#include <mlir/InitAllDialects.h>
#include <mlir/InitAllExtensions.h>
#include <mlir/Parser/Parser.h>

namespace loupe::test {

inline mlir::MLIRContext &context() {
  static mlir::MLIRContext *const shared = [] {
    mlir::DialectRegistry registry;
    mlir::registerAllDialects(registry);
    mlir::registerAllExtensions(registry);
    auto *made = new mlir::MLIRContext(registry, mlir::MLIRContext::Threading::DISABLED);
    made->allowUnregisteredDialects();
    return made;
  }();
  return *shared;
}

inline mlir::OwningOpRef<mlir::ModuleOp> parseInput(const std::string &name) {
  const char *source = std::getenv("LOUPE_SOURCE_DIR");
  return mlir::parseSourceFile<mlir::ModuleOp>(
      std::string(source ? source : ".") + "/test/analysis/cost/Inputs/" + name, &context());
}

} // namespace loupe::test
