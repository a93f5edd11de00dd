// Every site, the steps that the text suggests, and the functions.
#include "engine/serve/Job.h"
#include "engine/steps/Plan.h"
#include "report/RowCycles.h"
#include "report/SiteMark.h"

namespace loupe::engine {

void serveList(Job &job) {
  StepList list;
  if (!job.openInput(job.tool) || !job.plan(job.tool, list) || !job.select(list))
    return;
  const FileVersion &input = *job.input;
  Report &report = job.report;
  report.sites = listSites(input, list.invocations(), job.filter, job.request.wanted.variants);
  hashSites(report.sites, input.text());
  report.offers = Planner{input, job.request.folder, job.core, job.tool}.suggestSteps();
  hashCommands(report.offers, input.text());
  std::map<FunctionId, std::vector<Layer>> layersOfModels;
  for (const Function &function : input.functions()) {
    if (!job.filter.admits(function.id))
      continue;
    analysis::Layering layering = analysis::layersOf({function.op, &input});
    report.inventory.push_back(
        {function.name, function.id, input.rangeOf(function.op)->line, Change::Kept, layering.isModel()});
    if (report.inventory.back().isModel)
      layersOfModels[function.id] = std::move(layering.layers);
  }
  for (Site &site : report.sites)
    if (const std::vector<Layer> &layers = layersOfModels[site.functionId];
        const std::optional<int> row = rowAt(layers, site.range.begin))
      site.layer = layers[*row].label;
  Subjects none;
  job.finish(none, {});
}

} // namespace loupe::engine
