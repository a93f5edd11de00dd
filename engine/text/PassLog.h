// Finds the dumps in what `--mlir-print-ir-after-all` and similar flags print, among any other output.
#pragma once

#include "engine/text/PrintedOp.h"

#include <map>
#include <memory>

namespace loupe::text {

/// The value of each resource, by its dialect and its key.
using Resources = std::map<std::pair<std::string, std::string>, std::string>;

struct Dump {
  enum Moment { Before, After, AfterFailure };

  /// As a pipeline spells it, where the log tells.
  std::string pass;
  Moment moment = After;
  /// The log line of the dump's header, from 1.
  int line = 0;
  /// The header names no pass, so `pass` only says where it stands.
  bool hasBadHeader = false;
  /// With `--mlir-print-ir-module-scope`, the header names the symbol that the pass ran on.
  std::string subject;
  /// Line for line as in the log, but without any prefix, and with maps and locations in place of their
  /// aliases, as a dump of one function has them. Null if the log has no whole op here.
  std::unique_ptr<const std::string> ir;
  PrintedOp op;
  Resources resources;
  /// It shows the module that holds all else.
  bool isOutermost = false;
  /// Other output stands between its lines, and may have swallowed one.
  bool isInterrupted = false;
  /// A module with no header comes after it, as `opt` prints one when it ends.
  bool precedesOutput = false;
};

std::vector<Dump> dumpsIn(std::string_view log);

/// A text with a single dump does not count as a log.
bool isPassLog(std::string_view text);

} // namespace loupe::text
