#include "engine/compare/DrawGraphs.h"

#include "engine/PackedJob.h"
#include "viz/layout/Layout.h"

namespace loupe::engine {
namespace {

using namespace mlir;

/// Starting a process takes longer than a small layout, and longer the larger the file.
constexpr size_t layoutsPerProcess = 64;

struct Drawing {
  const ComparedFunction *subject;
  const ComparedFunction::Match *match;
  Comparison *comparison;
  bool withInsides;

  llvm::Expected<Graph> layOut(llvm::ArrayRef<std::string> openGroups) const {
    return viz::layOut(
        analysis::dataflowOf(match->ops, *match->base, *subject->after.layering, subject->report->isModel),
        openGroups, withInsides);
  }
};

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

void drawGraphs(llvm::ArrayRef<ComparedFunction *> subjects, llvm::ArrayRef<std::string> openGroups,
                bool withInsides) {
  std::vector<Drawing> drawings;
  for (ComparedFunction *subject : subjects)
    for (auto [matching, comparison] : llvm::zip_equal(subject->matchings, subject->report->comparisons))
      drawings.push_back({subject, &matching, &comparison, withInsides});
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
            drawing.comparison->graphError =
                llvm::toString(std::move(graph).moveInto(drawing.comparison->graph));
          }));
  runInChildren(jobs);
}

} // namespace loupe::engine
