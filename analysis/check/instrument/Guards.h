// Makes undefined behaviour visible: a run that would meet it ends with a fault, and undefined values
// become the run's junk value.
#pragma once

#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinOps.h>

#include <map>
#include <string>
#include <vector>

namespace loupe::analysis::check {

/// Inclusive.
struct Interval {
  int64_t low;
  int64_t high;
};

struct Guards {
  /// Clauses such as "goes out of bounds in 'memref.store' on line 4".
  std::vector<std::string> faults;
  /// By argument: values that are likely to pass the guards on it.
  std::map<unsigned, Interval> safeValues;
};

/// For a module from `extractFunction`. `while` loops and branches always count their steps;
/// `countForLoops` adds the other loops whose bounds are not constants.
Guards addGuards(mlir::ModuleOp module, bool countForLoops);

/// Calls one of `hooks`, declaring it if need be. Null without a `resultType`.
mlir::Value callHook(mlir::OpBuilder &builder, mlir::Location location, llvm::StringRef name,
                     mlir::ValueRange operands = {}, mlir::Type resultType = {});
/// The run's junk value as a scalar of a type that `elementOf` knows.
mlir::Value createJunk(mlir::OpBuilder &builder, mlir::Location location, mlir::Type type);

} // namespace loupe::analysis::check
