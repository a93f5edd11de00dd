// The command line, read and checked.
#pragma once

#include "client/Board.h"
#include "report/Catalog.h"
#include "report/Request.h"

#include <llvm/Support/Error.h>

namespace loupe::cli {

enum ExitStatus { Done = 0, BadInput = 1, BadUsage = 2, ResultsDiffer = 3, Regression = 4, Unchecked = 5 };

/// A path of `-` is a standard stream, and an empty one is an output that was not asked for.
struct Options {
  bool help = false;
  bool version = false;
  bool all = false;
  bool noCache = false;
  std::vector<std::string> files;
  /// The request is complete but for its sources.
  Request request;
  /// These two hold the flags' text, and `request` their parsed form.
  std::string pipeline;

  std::vector<std::string> pins;

  std::string output;
  /// This is also set if `output` is the input file.
  bool inPlace = false;
  bool emitBytecode = false;
  std::string json;
  std::string svg;
  std::string dot;
  std::string assembly;
  std::string html;
  std::string markdown;
  std::string llvmIr;
  std::string object;
  std::string header;
  std::string benchmark;
  std::string failingInputs;
  /// Only ever standard output.
  std::string commands;
  std::optional<double> allowedRegression;
  std::string timings;
  /// Its destination is empty without `--board`.
  Board board{.mayPrompt = true};

  bool writesToStandardOutput() const;
};

/// Whether two paths name one file, also through links.
bool sameFile(llvm::StringRef a, llvm::StringRef b);

llvm::Expected<Options> readOptions(int argc, char **argv);

std::string helpText(const Catalog &catalog);

} // namespace loupe::cli
