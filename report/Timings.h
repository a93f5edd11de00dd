// Reads the JSON that a benchmark prints, and gives each timing to the code that it is of.
#pragma once

#include "report/Report.h"

#include <llvm/Support/Error.h>

namespace loupe {

struct Timings {
  struct Layer {
    /// As `CodeKeys::layers`.
    std::string key;
    Measurement time;
  };
  struct Side {
    std::string name;
    /// As `CodeKeys::whole`.
    std::string key;
    Measurement time;
    std::vector<Layer> layers;
  };
  struct Function {
    std::vector<Side> sides;
    Verdict verdict = Verdict::Unchecked;
    std::string detail;
  };

  Chip chip;
  std::vector<Function> functions;
};

/// An error is a clause that names the place in the JSON.
llvm::Expected<Timings> parseTimings(llvm::StringRef json);
/// An error names the file.
llvm::Expected<Timings> readTimings(const std::string &path);

/// The report must have its `CodeKeys`. Only code whose key is among the timings gets one. If the sides
/// differed on the board, that becomes the function's verdict.
void applyTimings(Report &report, const Timings &timings);

} // namespace loupe
