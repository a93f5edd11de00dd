#include "cores/LibraryCalls.h"

#include <llvm/ADT/StringMap.h>

namespace loupe {

std::optional<LibraryCall> libraryCall(llvm::StringRef function, const Core &core) {
  // Timed on the SpacemiT K1 by Olaf Bernstein and contributors (rvv-bench, MIT).
  static const llvm::StringMap<double> measured = {
      {"exp", 100},   {"exp2", 92},   {"expm1", 153}, {"log", 85},     {"log10", 146},
      {"log2", 81},   {"log1p", 198}, {"sqrt", 38},   {"cbrt", 276},   {"sin", 136},
      {"cos", 131},   {"tan", 188},   {"asin", 158},  {"acos", 141},   {"atan", 153},
      {"sinh", 269},  {"cosh", 181},  {"tanh", 236},  {"asinh", 260},  {"acosh", 71},
      {"atanh", 301}, {"erf", 111},   {"erfc", 106},  {"tgamma", 470}, {"lgamma", 236}};
  // These were not timed, so they cost what their definitions do.
  static const llvm::StringMap<double> derived = {{"pow", measured.at("log") + measured.at("exp")},
                                                  {"exp10", measured.at("exp")},
                                                  {"atan2", measured.at("atan")},
                                                  {"sincos", measured.at("sin") + measured.at("cos")}};
  // The name of a function on floats ends in `f`, but so does `erf`.
  for (const llvm::StringRef name : {function, function.drop_back(function.ends_with("f") ? 1 : 0)}) {
    if (measured.contains(name))
      return LibraryCall{measured.at(name), name == function && core.name == "spacemit-x60"};
    if (derived.contains(name))
      return LibraryCall{derived.at(name)};
  }
  return std::nullopt;
}

} // namespace loupe
