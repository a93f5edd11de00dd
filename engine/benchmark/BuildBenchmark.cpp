#include "engine/benchmark/BuildBenchmark.h"

#include "analysis/benchmark/CompileProgram.h"
#include "analysis/benchmark/Link.h"
#include "engine/PackedJob.h"
#include "engine/cost/EstimateCosts.h"
#include "engine/steps/Pipeline.h"

#include <deque>

namespace loupe::engine {
namespace {

struct TimedSide {
  std::string name;
  const FunctionVersion *version;
  SideReport *report;
};

/// A model's baseline differs from its after side in a few layers only, so its total is never shown.
std::vector<TimedSide> timedSidesOf(const ComparedFunction &subject) {
  FunctionReport &report = *subject.report;
  std::vector<TimedSide> sides = {{beforeSide, &subject.before, &report.before}};
  for (auto [version, baseline] : llvm::zip_equal(subject.baselines, report.baselines))
    if (baseline.side && !report.isModel)
      sides.push_back({baseline.name, &version, &*baseline.side});
  if (!report.profiled)
    sides.push_back({afterSide, &subject.after, &report.after});
  return sides;
}

/// The size that the estimate of these sides assumes.
int64_t assumedSizeOf(const ComparedFunction &subject) {
  CostQuery query{.versions = {{&subject.before, nullptr}}};
  for (const FunctionVersion &version :
       llvm::concat<const FunctionVersion>(subject.baselines, llvm::ArrayRef(subject.after)))
    if (version.function)
      query.versions.emplace_back(&version, nullptr);
  return query.assumedSize();
}

llvm::Expected<EmittedCode> compileSide(const analysis::BenchmarkProgram &program,
                                        const FunctionVersion &version, const ComparedFunction &subject,
                                        const CostContext &context) {
  const int64_t assumedSize = assumedSizeOf(subject);
  if (program.layers.size() > 1)
    analysis::markLayers(version.function->op, *version.layering);
  const mlir::FunctionOpInterface function = prepareToCompile(version);
  return analysis::compileProgram(program, function, context.core, context.pins,
                                  subject.before.function->op == function ? function
                                                                          : prepareToCompile(subject.before),
                                  {asFirstPasses(context.lowering), assumedSize});
}

} // namespace

void addCodeKeys(llvm::ArrayRef<ComparedFunction> subjects, const CostContext &context) {
  for (const ComparedFunction &subject : subjects) {
    const int64_t assumedSize = assumedSizeOf(subject);
    for (const TimedSide &side : timedSidesOf(subject))
      side.report->keys = CostUnits(*side.version, subject.before, context).codeKeys(assumedSize);
  }
}

llvm::Expected<EmittedCode> buildBenchmark(llvm::ArrayRef<ComparedFunction> subjects, const Request &request,
                                           const CostContext &context) {
  if (subjects.empty())
    return llvm::createStringError(
        "no function changed, so there is nothing to time; `profile` times each as it stands");
  llvm::Expected<analysis::Toolchain> toolchain = analysis::findToolchain();
  if (!toolchain)
    return toolchain.takeError();

  struct Compiled {
    int function;
    std::string side;
    std::string object, error;
  };
  std::deque<Compiled> programs;
  std::vector<ChildJob> jobs;
  for (const auto &[number, subject] : llvm::enumerate(subjects))
    for (const TimedSide &side : timedSidesOf(subject)) {
      const auto add = [&](size_t layers) {
        const analysis::BenchmarkProgram program{
            subject.report->name,
            static_cast<int>(number),
            side.name,
            side.report->keys.whole,
            llvm::ArrayRef(side.version->layering->layers).take_front(layers),
            llvm::ArrayRef(side.report->keys.layers).take_front(layers),
            request.tolerance,
            request.benchmarkSeconds};
        Compiled &compiled = programs.emplace_back(program.functionNumber, side.name);
        jobs.push_back(packedJob<EmittedCode>(
            "code generation", limits::codeTime,
            [program, version = side.version, &subject, &context] {
              return compileSide(program, *version, subject, context);
            },
            [&compiled](llvm::Expected<EmittedCode> code) {
              if (code)
                compiled.object = std::move(code->object);
              else
                compiled.error = llvm::toString(code.takeError());
            }));
      };
      // The whole is timed in the code that would be shipped. Marks between layers need a second copy.
      const size_t layers = side.report->keys.layers.size();
      add(layers == 1 ? 1 : 0);
      if (layers > 1)
        add(layers);
    }
  runInChildren(jobs);

  EmittedCode benchmark;
  std::set<int> failed;
  for (const Compiled &program : programs)
    if (!program.error.empty() && (program.side == beforeSide || program.side == afterSide) &&
        failed.insert(program.function).second)
      benchmark.warnings.push_back("@" + subjects[program.function].report->name +
                                   " can't be timed: " + program.error);
  std::vector<std::string> objects;
  for (Compiled &program : programs)
    if (!failed.contains(program.function) && llvm::none_of(programs, [&](const Compiled &it) {
          return it.function == program.function && it.side == program.side && !it.error.empty();
        }))
      objects.push_back(std::move(program.object));
  if (objects.empty())
    return llvm::createStringError(benchmark.warnings.front());
  if (llvm::Error error = analysis::linkBenchmark(objects, *toolchain).moveInto(benchmark.object))
    return error;
  return benchmark;
}

} // namespace loupe::engine
