#include "engine/serve/UnusedPins.h"

#include "analysis/shapes/AssumedArguments.h"

#include <llvm/Support/FormatVariadic.h>
#include <mlir/Support/DebugStringHelper.h>

namespace loupe::engine {

void warnOfUnusedPins(const PinnedArguments &pins, llvm::ArrayRef<ComparedFunction> subjects,
                      Report &report) {
  for (const auto &[index, pin] : pins) {
    const auto takesPin = [&](const ComparedFunction &subject) {
      mlir::FunctionOpInterface function = subject.before.function->op;
      return index < function.getNumArguments() && analysis::fitsArgument(pin, function.getArgument(index));
    };
    if (subjects.empty() || llvm::any_of(subjects, takesPin))
      continue;
    const FunctionVersion &first = subjects.front().before;
    mlir::FunctionOpInterface function = first.function->op;
    const std::string reason =
        subjects.size() > 1 ? "it fits no function's argument"
        : index < function.getNumArguments()
            ? "the argument is " + mlir::debugString(function.getArgumentTypes()[index])
            : "the function has no such argument";
    report.diagnostics.push_back(
        {Severity::Warning, report.file, first.document->rangeOf(function).value_or(Range()),
         llvm::formatv("--arg {0}={1} is ignored, as {2}", index, pin.text, reason)});
  }
}

} // namespace loupe::engine
