#include "engine/serve/Pricing.h"

#include "analysis/cost/Emit.h"
#include "engine/serve/PackedJob.h"
#include "engine/steps/Pipeline.h"
#include "report/RowCycles.h"

#include <mlir/Support/DebugStringHelper.h>

#include <deque>

namespace loupe::engine {
namespace {

using Clock = std::chrono::steady_clock;

/// One that enters the main loop of every side.
int64_t assumedSizeFor(const ComparedFunction &subject) {
  int64_t size = std::max(analysis::cost::sizeToEnterLoops(subject.before.function->op),
                          analysis::cost::sizeToEnterLoops(subject.after.function->op));
  for (const FunctionVersion &baseline : subject.baselines)
    if (baseline.function)
      size = std::max(size, analysis::cost::sizeToEnterLoops(baseline.function->op));
  return size;
}

class Pricer {
public:
  Pricer(const Pricing &pricing, llvm::function_ref<void()> onProgress)
      : pricing(pricing), onProgress(onProgress) {}

  /// All sides of a function go one way, or the difference between the ways would pass for a gain.
  void add(ComparedFunction &subject) {
    const FunctionVersion &original =
        *originals.try_emplace(subject.report->id, &subject.before).first->second;
    const size_t first = sides.size();
    const int64_t size = assumedSizeFor(subject);
    const auto want = [&](const FunctionVersion &version, SideReport &report) {
      sides.push_back({Quote(version, original, pricing.terms, size), &report});
    };
    // Baselines tend to be slow, so they start first.
    for (auto [version, baseline] : llvm::zip_equal(subject.baselines, subject.report->baselines))
      if (baseline.side)
        want(version, *baseline.side);
    want(subject.before, subject.report->before);
    if (!subject.report->profiled)
      want(subject.after, subject.report->after);
    const auto own = llvm::drop_begin(sides, first);
    if (!llvm::all_of(own, [](Side &side) { return side.quote.suitsLayers(); }))
      for (Side &side : own)
        side.quote.keepWhole();
  }

  void run() {
    estimateMissing();
    // A function that fails in one piece has no cost, but its other layers have theirs.
    std::vector<std::pair<SideReport *, std::string>> failures;
    for (Side &side : sides) {
      side.done = side.report->cost || side.quote.pieces().front().layer || !side.quote.hasLayers();
      if (side.done)
        continue;
      failures.emplace_back(side.report, side.report->costError);
      side.quote.splitIntoLayers();
      for (Layer &layer : side.report->layers)
        layer.error.clear();
    }
    nextProgress = Clock::time_point::max();
    estimateMissing();
    for (auto &[report, error] : failures) {
      report->cost.reset();
      report->costError = error;
    }
    for (const Side &side : sides)
      if (side.report->cost)
        finish(*side.report->cost);
  }

private:
  struct Side {
    Quote quote;
    SideReport *report;
    bool done = false;
  };

  void finish(Cost &cost) const {
    if (const Core &core = pricing.terms.core; !core.flaw.empty())
      cost.assumptions.push_back("LLVM's model of " + core.name + " is not to be trusted: " + core.flaw +
                                 ".");
    if (!pricing.withAssembly)
      cost.assembly.clear();
  }

  void estimateMissing() {
    std::vector<ChildJob> jobs;
    llvm::StringSet<> started;
    for (const Side &side : sides)
      for (const Piece &piece : side.done ? llvm::ArrayRef<Piece>() : side.quote.pieces())
        if (!pricing.book.find(piece.key) && started.insert(piece.key).second)
          jobs.push_back(packedJob<Cost>(
              "the estimate", limits::costTime, [&] { return side.quote.estimate(piece); },
              [&](llvm::Expected<Cost> cost) { take(piece, std::move(cost)); }));
    runInChildren(jobs);
    fillAll();
  }

  void take(const Piece &piece, llvm::Expected<Cost> cost) {
    if (cost)
      pricing.book.add({piece.key, std::move(*cost), piece.lines});
    else
      failed[piece.key] = {piece.lines, llvm::toString(cost.takeError())};
    // Telling takes time too, and gets at most a tenth of it.
    if (const Clock::time_point now = Clock::now(); piece.layer && now > nextProgress) {
      fillAll();
      onProgress();
      nextProgress = Clock::now() + std::max<Clock::duration>(firstPause, 10 * (Clock::now() - now));
    }
  }

  void fillAll() {
    for (Side &side : sides)
      if (!side.done && !side.report->cost)
        side.quote.fill(*side.report, [&](const Piece &piece) -> Answer {
          const auto failure = failed.find(piece.key);
          if (failure == failed.end())
            return {pricing.book.find(piece.key)};
          const auto &[lines, message] = failure->second;
          return {.error = lines == piece.lines ? message : message + " (found in equal code)"};
        });
  }

  static constexpr std::chrono::milliseconds firstPause{300};

  const Pricing &pricing;
  llvm::function_ref<void()> onProgress;
  Clock::time_point nextProgress = Clock::now() + firstPause;
  std::map<FunctionId, const FunctionVersion *> originals;
  std::deque<Side> sides;
  /// Not kept in the book, as a limit may be passed by chance. Each has the lines of the code that it is
  /// about.
  llvm::StringMap<std::pair<std::vector<int>, std::string>> failed;
};

} // namespace

void estimateCosts(llvm::ArrayRef<ComparedFunction *> subjects, const Pricing &pricing,
                   llvm::function_ref<void()> onProgress) {
  pricing.book.refresh();
  Pricer pricer(pricing, onProgress);
  for (ComparedFunction *subject : subjects)
    pricer.add(*subject);
  pricer.run();
}

llvm::Expected<EmittedCode> emitCode(const ComparedFunction &subject, const Terms &terms) {
  const auto emit = [&] {
    std::vector<std::string> ownSteps;
    const std::string written = mlir::debugString(*subject.after.function->op);
    const mlir::FunctionOpInterface function = prepare(subject.after);
    if (mlir::debugString(*function) != written)
      ownSteps.emplace_back("lower index ops on vectors lane by lane");
    return analysis::emitCode(function, terms.core, asFirstPasses(terms.lowering), std::move(ownSteps));
  };
  std::optional<llvm::Expected<EmittedCode>> result;
  runInChildren(
      {packedJob<EmittedCode>("code generation", limits::costTime, emit,
                              [&](llvm::Expected<EmittedCode> code) { result.emplace(std::move(code)); })});
  return std::move(*result);
}

void priceSites(llvm::MutableArrayRef<Site> sites, llvm::ArrayRef<FunctionReport> functions) {
  std::map<FunctionId, const FunctionReport *> byId;
  for (const FunctionReport &function : functions)
    byId[function.id] = &function;
  for (Site &site : sites) {
    if (!site.applies || !byId.contains(site.functionId))
      continue;
    const FunctionReport &function = *byId[site.functionId];
    if (const std::optional<int> row = rowAt(function.before.layers, site.range.begin))
      site.cycles = ownCycles(function.before, function.after, *row);
  }
}

} // namespace loupe::engine
