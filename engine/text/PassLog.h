// Finds the dumps in what `--mlir-print-ir-after-all` and similar flags print, among any other output.
#pragma once

#include "engine/text/Outline.h"

#include <string>

namespace loupe::text {

struct Dump {
  enum Moment { Before, After, AfterFailure };

  /// As a pipeline spells it, where the log tells.
  std::string pass;
  Moment moment = After;
  /// The log lines of the dump's header and of its IR, from 1.
  int line = 0;
  int irLine = 0;
  /// Line for line as in the log, but with LF, and with maps in place of their aliases, as a dump of one
  /// function has them. Empty if the log has no whole op here.
  std::string ir;
  /// Of the op that was dumped: `module` or `func.func`, and its name, if it has one.
  std::string op;
  std::string symbol;

  bool isModule() const { return op == "module" || op == "builtin.module"; }
};

std::vector<Dump> dumpsIn(std::string_view log);

/// A text with a single dump does not count as a log.
bool isPassLog(std::string_view text);

} // namespace loupe::text
