#include "engine/serve/ComparedFunctions.h"

#include "analysis/lowering/Extract.h"

#include <mlir/IR/OperationSupport.h>

namespace loupe::engine {
namespace {

using namespace mlir;

std::string_view textOf(const FunctionVersion &version) {
  const Range range = *version.document->rangeOf(version.function->op);
  return version.document->text().substr(range.begin, range.end - range.begin);
}

FunctionReport describe(ComparedFunction &subject) {
  FunctionReport report{.name = subject.before.function->name,
                        .line = subject.before.document->rangeOf(subject.before.function->op)->line};
  report.before.ops = analysis::countOps(subject.before.text());
  report.after.ops = analysis::countOps(subject.after.text());
  auto compare = [&](const FunctionVersion &base, Side side) {
    subject.matchings.push_back(analysis::matchOps(base.text(), subject.after.text()));
    Comparison &comparison = report.comparisons.emplace_back(analysis::summarize(subject.matchings.back()));
    comparison.base = side;
    report.removedTransposes = std::max(report.removedTransposes, comparison.removedTransposes);
  };
  if (subject.stock) {
    report.stock.emplace().ops = analysis::countOps(subject.stock->text());
    if (textOf(*subject.stock) != textOf(subject.after))
      compare(*subject.stock, Side::Stock);
  }
  compare(subject.before, Side::Before);
  return report;
}

void link(std::vector<ComparedFunction> &subjects, std::vector<FunctionReport> &reports) {
  for (auto [subject, report] : llvm::zip_equal(subjects, reports))
    subject.report = &report;
}

bool equivalent(Operation *a, Operation *b) {
  return OperationEquivalence::isEquivalentTo(a, b, OperationEquivalence::IgnoreLocations);
}

/// A function that only calls one that differs is not listed itself.
bool differ(const FunctionVersion &before, const FunctionVersion &after) {
  auto globalsOf = [](FunctionOpInterface function) {
    auto symbols = analysis::symbolsUsedBy({function});
    llvm::erase_if(symbols, llvm::IsaPred<FunctionOpInterface>);
    return symbols;
  };
  return !equivalent(before.function->op, after.function->op) ||
         !llvm::all_of_zip(globalsOf(before.function->op), globalsOf(after.function->op), equivalent);
}

} // namespace

std::vector<ComparedFunction> rewrittenFunctions(const FileVersionPtr &before, const FileVersionPtr &after,
                                                 const Stock &stock,
                                                 const std::map<std::string, Effects> &effects,
                                                 std::vector<FunctionReport> &reports) {
  double loosest = 0;
  for (const Effects &function : llvm::make_second_range(effects))
    loosest = std::max(loosest, function.tolerance);

  std::vector<ComparedFunction> subjects;
  for (const Function &function : before->functions()) {
    ComparedFunction subject{.before = {before, &function}, .after = {after, after->function(function.key)}};
    if (!subject.after.function || textOf(subject.before) == textOf(subject.after))
      continue;
    const auto stockError = stock.errors.find(function.key);
    if (stockError != stock.errors.end() && stockError->second.empty() &&
        stock.document->function(function.key))
      subject.stock = {stock.document, stock.document->function(function.key)};
    const auto found = effects.find(function.key);
    const Effects own = found == effects.end() ? Effects() : found->second;
    // What it calls may have been rewritten less exactly than it was.
    const bool calls =
        function.op->walk([](CallOpInterface) { return WalkResult::interrupt(); }).wasInterrupted();
    subject.tolerance = calls ? loosest : own.tolerance;

    FunctionReport &report = reports.emplace_back(describe(subject));
    if (stockError != stock.errors.end())
      report.stockError = stockError->second;
    if (own.multiplications) {
      report.before.multiplications = own.multiplications->before;
      report.after.multiplications = own.multiplications->after;
      if (report.stock)
        report.stock->multiplications = report.after.multiplications;
    }
    subjects.push_back(std::move(subject));
  }
  link(subjects, reports);
  return subjects;
}

std::vector<ComparedFunction> differingFunctions(const FileVersionPtr &before, const FileVersionPtr &after,
                                                 const std::optional<std::string> &only, Report &report) {
  // A file's only function may have been renamed.
  const bool lone = before->functions().size() == 1 && after->functions().size() == 1;
  auto twinOf = [&](const Function &function, const FileVersion &own,
                    const FileVersion &other) -> const Function * {
    if (only.value_or(function.name) != function.name)
      return nullptr;
    const Function *twin = lone ? &other.functions().front() : other.function(function.key);
    if (!twin) {
      const int64_t begin = own.rangeOf(function.op)->begin;
      report.diagnostics.push_back({Severity::Warning, own.name(), own.lines().range(begin, begin),
                                    "@" + function.name + " is not compared: " + other.name() + " lacks it"});
    }
    return twin;
  };

  std::vector<ComparedFunction> subjects;
  for (const Function &function : before->functions()) {
    ComparedFunction subject{.before = {before, &function},
                             .after = {after, twinOf(function, *before, *after)},
                             .tolerance = foreignTolerance};
    if (!subject.after.function || !differ(subject.before, subject.after))
      continue;
    report.functions.push_back(describe(subject));
    subjects.push_back(std::move(subject));
  }
  for (const Function &function : after->functions())
    twinOf(function, *after, *before);
  link(subjects, report.functions);
  return subjects;
}

} // namespace loupe::engine
