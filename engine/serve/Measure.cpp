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

ChildJob costJob(std::function<llvm::Expected<FunctionVersion>()> make, const FunctionVersion &original,
                 const Core &core, const PinnedArguments &arguments,
                 std::function<void(llvm::Expected<Cost>)> done) {
  return packedJob<Cost>(
      "the estimate", limits::costTime,
      [make = std::move(make), original, &core, &arguments]() -> llvm::Expected<Cost> {
        llvm::Expected<FunctionVersion> version = make();
        if (!version)
          return version.takeError();
        const FunctionOpInterface function = prepare(*version);
        return analysis::estimateCost(function, core, arguments,
                                      original.function->op == function ? function : prepare(original));
      },
      std::move(done));
}

void estimateCosts(llvm::ArrayRef<ComparedFunction *> subjects, const Core &core,
                   const PinnedArguments &arguments) {
  // One step's output is the next one's input, and is estimated once.
  struct Wish {
    FunctionVersion version;
    FunctionVersion original;
    std::vector<SideReport *> sides;
  };
  llvm::MapVector<Operation *, Wish> wishes;
  std::map<FunctionId, FunctionVersion> originals;
  auto want = [&](const ComparedFunction &subject, const FunctionVersion &version, SideReport &side) {
    const FunctionVersion &original = originals.at(subject.report->id);
    wishes.try_emplace(version.function->op, version, original).first->second.sides.push_back(&side);
  };
  for (ComparedFunction *subject : subjects)
    originals.try_emplace(subject->report->id, subject->before);
  // Baselines tend to be slow, so they start first.
  for (ComparedFunction *subject : subjects)
    for (auto [version, baseline] : llvm::zip_equal(subject->baselines, subject->report->baselines))
      if (baseline.side)
        want(*subject, version, *baseline.side);
  for (ComparedFunction *subject : subjects) {
    want(*subject, subject->before, subject->report->before);
    want(*subject, subject->after, subject->report->after);
  }

  std::vector<ChildJob> jobs;
  for (const Wish &wish : llvm::make_second_range(wishes))
    jobs.push_back(costJob([&wish] { return wish.version; }, wish.original, core, arguments,
                           [&wish](llvm::Expected<Cost> cost) {
                             SideReport &first = *wish.sides.front();
                             store(cost, first.cost, first.costError);
                             for (SideReport *other : llvm::drop_begin(wish.sides)) {
                               other->cost = first.cost;
                               other->costError = first.costError;
                             }
                           }));
  runInChildren(jobs);
}

void checkResults(llvm::MutableArrayRef<ComparedFunction> subjects, std::optional<double> tolerance,
                  const PinnedArguments &arguments) {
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
