// `--arg`: values and shapes that the user gives a function's arguments, for the cost and the check alike.
#pragma once

#include <llvm/Support/Error.h>

#include <map>

namespace loupe {

/// The elements of a `.npy` file, row-major and little-endian.
struct NumpyData {
  /// As NumPy spells it: 'f', 'c', 'i', 'u' or 'b'.
  char kind = 'f';
  /// The size of an element, in bytes.
  int width = 4;
  std::string bytes;

  bool operator==(const NumpyData &) const = default;
};

/// A value given with `--arg`, parsed in every way that fits: `100` is a number, and also the shape of a 1-D
/// tensor.
struct ArgumentPin {
  ArgumentPin() = default;
  ArgumentPin(const char *spelling);

  /// The integer, if it fits that many bits, signed or not.
  std::optional<int64_t> integerOfWidth(unsigned bits) const;

  std::string text;
  std::optional<int64_t> integer;
  std::optional<double> real;
  std::optional<std::vector<int64_t>> shape;
  /// For `@FILE.npy`, with its `shape`.
  std::optional<NumpyData> data;

  bool operator==(const ArgumentPin &) const = default;
};

/// By the argument's index. A pin that does not fit its argument is ignored.
using PinnedArguments = std::map<unsigned, ArgumentPin>;

/// Reads `INDEX=VALUE`, and the file of `INDEX=@FILE.npy`.
llvm::Error addPin(PinnedArguments &pins, llvm::StringRef assignment);

} // namespace loupe
