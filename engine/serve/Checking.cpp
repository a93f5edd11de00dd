#include "engine/serve/Checking.h"

#include "analysis/check/CheckSame.h"
#include "analysis/layers/Probes.h"
#include "analysis/lowering/Extract.h"
#include "analysis/lowering/Lowering.h"
#include "engine/serve/PackedJob.h"
#include "engine/serve/Quote.h"
#include "report/CommandLine.h"

#include <deque>

namespace loupe::engine {
namespace {

using namespace mlir;

bool isPrivate(const Function &function) { return FunctionOpInterface(function.op).isPrivate(); }

class Checker {
public:
  Checker(const Chain &chain, const Request &request, const Core &core)
      : chain(chain), request(request), core(core) {}

  void run(MutableArrayRef<ComparedFunction> subjects) {
    for (ComparedFunction &subject : subjects)
      start(subject.before, subject.after, settingsFor(subject), subject.report->check);
    finishJobs();
    for (ComparedFunction &subject : subjects)
      if (subject.report->check.verdict != Verdict::Same && isPrivate(*subject.before.function))
        judgeByCallers(subject, subjects);
    for (ComparedFunction &subject : subjects) {
      Check &check = subject.report->check;
      if (check.verdict == Verdict::Same && subject.tolerance > 0)
        check.detail += blindSpot();
      if (check.verdict != Verdict::Different)
        continue;
      check.command = check.run ? commandToRepeat(request, *check.run) : "";
      blameStep(subject);
      blameLayer(subject);
      for (const Layer &layer : subject.report->before.layers)
        if (layer.line == check.line)
          check.layer = layer.label;
    }
  }

private:
  analysis::CheckSettings settingsFor(const ComparedFunction &subject) const {
    return {request.tolerance.value_or(subject.tolerance),
            request.tolerance.has_value(),
            subject.mayRound,
            request.arguments,
            core.vectorBits,
            request.onlyRun};
  }

  /// `adjust` may change both functions first.
  void start(const FunctionVersion &before, const FunctionVersion &after,
             const analysis::CheckSettings &settings, Check &result,
             const std::function<void()> &adjust = {}) {
    jobs.push_back(packedJob<Check>(
        "the check", limits::checkTime,
        [=]() -> llvm::Expected<Check> {
          if (adjust)
            adjust();
          return analysis::checkSame(prepare(before), prepare(after), settings);
        },
        [&result](llvm::Expected<Check> check) {
          result = check ? *check : Check{Verdict::Unchecked, llvm::toString(check.takeError())};
        }));
  }

  void finishJobs() { runInChildren(std::exchange(jobs, {})); }

  /// A pass may rely on what all the callers of a private function give it.
  void judgeByCallers(ComparedFunction &subject, ArrayRef<ComparedFunction> subjects) {
    std::vector<std::string> names;
    std::deque<Check> verdicts;
    for (const Function &caller : subject.before.document->functions()) {
      const Function *twin = subject.after.document->function(caller.id);
      if (isPrivate(caller) || !twin ||
          !llvm::is_contained(analysis::symbolsUsedBy({caller.op}), subject.before.function->op))
        continue;
      names.push_back("@" + caller.name);
      const auto *known =
          llvm::find_if(subjects, [&](const ComparedFunction &it) { return it.before.function == &caller; });
      if (known != subjects.end())
        verdicts.push_back(known->report->check);
      else
        start({subject.before.document, &caller}, {subject.after.document, twin}, settingsFor(subject),
              verdicts.emplace_back());
    }
    finishJobs();
    const auto count = [&](Verdict verdict) {
      return std::ranges::count(verdicts, verdict, &Check::verdict);
    };
    if (verdicts.empty() || count(Verdict::Different) > 0)
      return;
    Check &check = subject.report->check;
    const std::string alone =
        check.verdict == Verdict::Different ? "; on other inputs it differs: " + check.detail : "";
    if (count(Verdict::Unchecked) == 0)
      check = {Verdict::Same, "it is private, and the same as " + llvm::join(names, ", ") +
                                  (names.size() > 1 ? " use it" : " uses it") + alone};
    else if (!alone.empty() && hasForeignChanges())
      check = {Verdict::Unchecked, "it is private, and a caller of it can't be checked" + alone};
  }

  bool hasForeignChanges() const {
    return chain.links.empty() ||
           llvm::any_of(chain.links, [](const Chain::Link &it) { return it.step.kind == StepKind::Passes; });
  }

  std::string blindSpot() const {
    for (const Chain::Link &link : chain.links)
      if (const StringRef name = StringRef(link.step.spec).split('{').first.rtrim(')');
          link.step.kind == StepKind::Passes)
        if (const StringRef pass = name.substr(name.rfind('(') + 1); analysis::isPartOfLowering(pass))
          return "; the check lowers both sides with " + pass.str() +
                 " too, so it can't see a fault in that pass";
    return "";
  }

  /// Each step's output is set against the input, as a step may break what only a later one shows.
  void blameStep(const ComparedFunction &subject) {
    if (chain.links.empty())
      return;
    std::deque<Check> verdicts(chain.links.size() - 1);
    for (auto [link, verdict] : llvm::zip(chain.links, verdicts))
      if (const Function *function = link.output->function(subject.report->id))
        start(subject.before, {link.output, function}, settingsFor(subject), verdict);
    finishJobs();
    const size_t first = std::ranges::find(verdicts, Verdict::Different, &Check::verdict) - verdicts.begin();
    // Past a version that can't be run, any of the steps since the last good one may be at fault.
    if (first == 0 || verdicts[first - 1].verdict == Verdict::Same)
      subject.report->check.step = chain.links[first].step.spec;
  }

  void blameLayer(const ComparedFunction &subject) {
    Check &check = subject.report->check;
    const analysis::Probes probes(*subject.before.layering, *subject.after.layering,
                                  !subject.report->changedUses.empty());
    check.line = probes.onlySuspect();
    if (check.line || !probes.canProbe())
      return;
    analysis::CheckSettings settings = settingsFor(subject);
    settings.onlyRun = check.run;
    Check probed;
    start(subject.before, subject.after, settings, probed, [&] { probes.addToResults(); });
    finishJobs();
    if (probed.verdict == Verdict::Different)
      check.line = probes.suspectFor(probed.result);
  }

  const Chain &chain;
  const Request &request;
  const Core &core;
  std::vector<ChildJob> jobs;
};

} // namespace

void checkResults(MutableArrayRef<ComparedFunction> subjects, const Chain &chain, const Request &request,
                  const Core &core) {
  Checker(chain, request, core).run(subjects);
}

} // namespace loupe::engine
