#include "engine/serve/Measure.h"

#include "analysis/check/CheckSame.h"
#include "analysis/cost/Estimate.h"
#include "analysis/lowering/Extract.h"
#include "passes/vector-index/VectorIndex.h"
#include "process/Packed.h"
#include "report/Limits.h"
#include "viz/layout/Layout.h"

namespace loupe::engine {
namespace {

using namespace mlir;

/// Starting a process takes longer than a small layout, and longer the larger the file.
constexpr size_t layoutsPerProcess = 64;

/// Changes the document, so it is only for a child process.
FunctionOpInterface prepare(const FunctionVersion &version) {
  const FileVersion &document = *version.document;
  auto symbols = analysis::symbolsUsedBy({version.function->op});
  for (Operation *symbol : symbols)
    symbol->walk<WalkOrder::PreOrder>([&](Operation *op) {
      const std::optional<Range> range = document.rangeOf(op);
      op->setLoc(range ? FileLineColLoc::get(op->getContext(), "input", range->line, range->column)
                       : op->getParentOp()->getLoc());
    });
  llvm::for_each(symbols, vector_index::lowerLaneByLane);
  return version.function->op;
}

/// Tells the work's own error, which is a whole reason, from the end of its process.
template <typename T>
ChildJob packedJob(const std::string &name, std::chrono::seconds timeLimit,
                   std::function<llvm::Expected<T>()> work, std::function<void(llvm::Expected<T>)> done) {
  constexpr char valueMark = '=';
  constexpr char errorMark = '!';
  return {[work = std::move(work)]() -> llvm::Expected<std::string> {
            llvm::Expected<T> result = work();
            return result ? pack(*result) + valueMark
                          : vector_index::swapOut(llvm::toString(result.takeError())) + errorMark;
          },
          timeLimit, limits::stageMemory,
          [name, done = std::move(done)](llvm::Expected<std::string> answer) {
            if (!answer)
              done(llvm::createStringError(name + " " + llvm::toString(answer.takeError())));
            else if (answer->ends_with(errorMark))
              done(llvm::createStringError(llvm::StringRef(*answer).drop_back()));
            else
              done(unpack<T>(llvm::StringRef(*answer).drop_back()));
          }};
}

template <typename T> void store(llvm::Expected<T> &result, std::optional<T> &value, std::string &error) {
  error = llvm::toString(std::move(result).moveInto(value));
}

struct Drawing {
  const analysis::Matching *matching;
  Comparison *comparison;

  llvm::Expected<Graph> layOut(llvm::ArrayRef<std::string> openGroups) const {
    return viz::layOut(analysis::dataflowOf(*matching), openGroups);
  }
};

/// Gives each drawing its graph, or none of them.
ChildJob batchJob(llvm::ArrayRef<Drawing> batch, llvm::ArrayRef<std::string> openGroups) {
  return packedJob<std::vector<Graph>>(
      "the layout", limits::layoutTime,
      [=]() -> llvm::Expected<std::vector<Graph>> {
        std::vector<Graph> graphs;
        for (const Drawing &drawing : batch)
          if (llvm::Error error = drawing.layOut(openGroups).moveInto(graphs.emplace_back()))
            return error;
        return graphs;
      },
      [=](llvm::Expected<std::vector<Graph>> graphs) {
        if (!graphs)
          return llvm::consumeError(graphs.takeError());
        for (auto [drawing, graph] : llvm::zip(batch, *graphs)) {
          drawing.comparison->graph = std::move(graph);
          drawing.comparison->graphError.clear();
        }
      });
}

} // namespace

void drawGraphs(llvm::ArrayRef<ComparedFunction *> subjects, llvm::ArrayRef<std::string> openGroups) {
  std::vector<Drawing> drawings;
  for (ComparedFunction *subject : subjects)
    for (auto [matching, comparison] : llvm::zip_equal(subject->matchings, subject->report->comparisons))
      drawings.push_back({&matching, &comparison});
  viz::warmUpLayout();

  std::vector<ChildJob> jobs;
  for (llvm::ArrayRef<Drawing> rest = drawings; rest.size() > layoutsPerProcess / 8;
       rest = rest.drop_front(std::min(rest.size(), layoutsPerProcess)))
    jobs.push_back(batchJob(rest.take_front(layoutsPerProcess), openGroups));
  runInChildren(jobs);

  jobs.clear();
  for (const Drawing &drawing : drawings)
    if (!drawing.comparison->graph)
      jobs.push_back(packedJob<Graph>(
          "the layout", limits::layoutTime, [=] { return drawing.layOut(openGroups); },
          [=](llvm::Expected<Graph> graph) {
            store(graph, drawing.comparison->graph, drawing.comparison->graphError);
          }));
  runInChildren(jobs);
}

ChildJob costJob(const FunctionVersion &version, const FunctionVersion &original, const CoreInfo &core,
                 const analysis::PinnedArguments &arguments, std::function<void(llvm::Expected<Cost>)> done) {
  return packedJob<Cost>(
      "the estimate", limits::costTime,
      [version, original, &core, &arguments] {
        const FunctionOpInterface function = prepare(version);
        return analysis::estimateCost(function, core, arguments,
                                      original.function->op == function ? function : prepare(original));
      },
      std::move(done));
}

void estimateCosts(llvm::ArrayRef<ComparedFunction *> subjects, const CoreInfo &core,
                   const analysis::PinnedArguments &arguments) {
  // One step's output is the next one's input. The slow stock sides start first.
  llvm::MapVector<Operation *, std::pair<FunctionVersion, std::vector<SideReport *>>> sides;
  auto want = [&](const FunctionVersion &version, SideReport &side) {
    auto &[known, reports] = sides[version.function->op];
    known = version;
    reports.push_back(&side);
  };
  for (ComparedFunction *subject : subjects)
    if (subject->stock)
      want(*subject->stock, *subject->report->stock);
  std::map<std::string, FunctionVersion> originals;
  for (ComparedFunction *subject : subjects) {
    originals.try_emplace(subject->after.function->key, subject->before);
    originals.try_emplace(subject->before.function->key, subject->before);
    want(subject->before, subject->report->before);
    want(subject->after, subject->report->after);
  }

  std::vector<ChildJob> jobs;
  for (const auto &[version, reports] : llvm::make_second_range(sides))
    jobs.push_back(costJob(version, originals.at(version.function->key), core, arguments,
                           [&reports](llvm::Expected<Cost> cost) {
                             store(cost, reports.front()->cost, reports.front()->costError);
                             for (SideReport *other : llvm::drop_begin(reports)) {
                               other->cost = reports.front()->cost;
                               other->costError = reports.front()->costError;
                             }
                           }));
  runInChildren(jobs);
}

void checkResults(llvm::MutableArrayRef<ComparedFunction> subjects, std::optional<double> tolerance,
                  const analysis::PinnedArguments &arguments) {
  std::vector<ChildJob> jobs;
  for (ComparedFunction &subject : subjects)
    jobs.push_back(packedJob<Check>(
        "the check", limits::checkTime,
        [&]() -> llvm::Expected<Check> {
          return analysis::checkSame(prepare(subject.before), prepare(subject.after),
                                     {tolerance.value_or(subject.tolerance), arguments});
        },
        [&](llvm::Expected<Check> check) {
          subject.report->check =
              check ? *check : Check{Verdict::Unchecked, llvm::toString(check.takeError())};
        }));
  runInChildren(jobs);
}

} // namespace loupe::engine
