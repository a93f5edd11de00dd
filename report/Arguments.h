// `--arg`: values and shapes that the user gives a function's arguments, for the cost and the check alike.
#pragma once

#include <llvm/Support/Error.h>

#include <map>

namespace loupe {

/// Each way in which the text can be read: `100` is a number, and also the shape of a 1-D tensor.
struct ArgumentPin {
  ArgumentPin() = default;
  ArgumentPin(const char *spelling);

  /// The integer, if it fits that many bits, signed or not.
  std::optional<int64_t> integerOfWidth(unsigned bits) const;

  std::string text;
  std::optional<int64_t> integer;
  std::optional<double> real;
  std::optional<std::vector<int64_t>> shape;

  bool operator==(const ArgumentPin &) const = default;
};

/// By the argument's index. A pin that does not fit its argument is ignored.
using PinnedArguments = std::map<unsigned, ArgumentPin>;

/// Reads `INDEX=VALUE`.
llvm::Error addPin(PinnedArguments &pins, llvm::StringRef assignment);

} // namespace loupe
