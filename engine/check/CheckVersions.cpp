#include "engine/check/CheckVersions.h"

#include "engine/PackedJob.h"
#include "support/process/SharedFlag.h"

#include <mlir/Interfaces/CallInterfaces.h>

namespace loupe::engine {
namespace {

using namespace mlir;

/// A rewrite keeps the origin of each op. Without origins, layers are paired by their likeness.
analysis::LayerNumbers layerNumbersOf(const VersionPair &pair) {
  analysis::LayerNumbers numbers;
  if (pair.before.document->originOf(pair.before.function->op) &&
      pair.after.document->originOf(pair.after.function->op)) {
    for (const FunctionVersion *version : {&pair.before, &pair.after})
      for (Operation &op : version->text().function.getFunctionBody().getOps())
        if (const std::optional<int64_t> origin = version->document->originOf(&op))
          numbers[&op] = pair.after.document->fusedInto(pair.after.function->op, *origin).value_or(*origin);
    return numbers;
  }
  const analysis::Layering before = analysis::layersOf(pair.before.text());
  const analysis::Layering after = analysis::layersByLikeness(pair.after.text(), before);
  const DenseMap<int, int> hosts = after.hostRows();
  for (const analysis::Layering &side : {before, after})
    for (const auto &[layer, ops] : llvm::zip_equal(side.layers, side.ops))
      for (Operation *op : ops)
        numbers[op] = hosts.lookup_or(layer.row, layer.row);
  return numbers;
}

int64_t elementsOf(Type type) {
  const auto shaped = dyn_cast<ShapedType>(type);
  return shaped && shaped.hasStaticShape() ? shaped.getNumElements() : 1;
}

/// The slices of one pair, of which equal ones share a verdict.
struct SlicedCheck {
  SlicedCheck(const VersionPair &pair, bool byLayers, std::vector<ChildJob> &jobs) {
    const auto restoreNames = pair.weightNames.apply();
    slices = llvm::expectedToOptional(
                 analysis::slicesOf(pair.before.function->op, pair.after.function->op,
                                    byLayers ? layerNumbersOf(pair) : analysis::LayerNumbers()))
                 .value_or(std::vector<analysis::Slice>());
    // Pins are for the function's arguments, and a slice has its own.
    analysis::CheckSettings settings = pair.settings;
    settings.arguments.clear();
    std::multimap<int64_t, ChildJob, std::greater<>> largestFirst;
    for (const analysis::Slice &slice : slices) {
      const auto [verdict, isNew] = verdicts.try_emplace(slice.hash());
      verdictOf.push_back(&verdict->second);
      if (isNew)
        largestFirst.emplace(llvm::sum_of(llvm::map_range(slice.argumentTypes, elementsOf)),
                             checkJob(pair, &slice, settings, verdict->second));
    }
    // A slow job that starts last leaves the other cores idle.
    llvm::append_range(jobs, llvm::make_second_range(largestFirst));
  }

  /// Sets `merged` and `differing`, once the jobs are done.
  void finish() {
    merged = {slices.empty() ? Verdict::Unchecked : Verdict::Same, ""};
    for (const auto &[slice, verdict] : llvm::zip_equal(slices, verdictOf)) {
      if (verdict->verdict == Verdict::Different && !differing)
        differing = &slice;
      merged.merge(*verdict);
    }
  }

  std::vector<analysis::Slice> slices;
  std::map<uint64_t, Check> verdicts;
  std::vector<const Check *> verdictOf;
  Check merged;
  /// The first slice that differs.
  const analysis::Slice *differing = nullptr;
};

/// A slice inside a branch does not show that a pass has moved a division out of it.
bool hasFenceUnderControl(FunctionOpInterface function) {
  const auto isNestedFence = [&](Operation *op) {
    return WalkResult(
        failure(op->getNumSuccessors() > 0 || (isa<CallOpInterface>(op) && op->getParentOp() != function)));
  };
  return function->walk(isNestedFence).wasInterrupted();
}

/// The user's tolerance and arrays are about the function, and say nothing of its layers.
bool isCheckedByLayers(const VersionPair &pair) {
  return !pair.usesChanged && pair.settings.tolerance.value_or(0) == 0 && pair.settings.arguments.empty() &&
         !pair.before.text().function.isExternal() && !pair.after.text().function.isExternal() &&
         (pair.keepsLayers || !hasFenceUnderControl(pair.before.function->op)) &&
         analysis::layersOf(pair.before.text()).isModel();
}

/// The function has been run whole, as its layers did not all agree.
void weighLayers(VersionPair &pair, const SlicedCheck &layers) {
  Check alone = layers.merged, &whole = pair.check;
  if (!alone.disagrees() || whole.verdict == Verdict::Different)
    return;
  const std::optional<Range> place =
      layers.differing ? pair.before.document->rangeOf(layers.differing->subject) : std::nullopt;
  alone.cause = (place ? "the layer on line " + std::to_string(place->line) : "a layer") +
                " differs when run by itself: " + alone.cause;
  if (pair.keepsLayers && !(layers.differing && layers.differing->mayRelyOnContext)) {
    whole = alone;
  } else if (whole.verdict == Verdict::Same) {
    whole.add({Caveat::Kind::LayerDiffers, llvm::count_if(layers.verdictOf, std::mem_fn(&Check::disagrees)),
               alone.cause});
  } else {
    whole.sawDifference = true;
    whole.cause += "; " + alone.cause;
  }
}

/// The function can't be run, so only the code between its fences has been.
void weighSlices(VersionPair &pair, const SlicedCheck &slices) {
  Check alone = slices.merged;
  if (alone.verdict == Verdict::Unchecked || (slices.differing && slices.differing->mayRelyOnContext)) {
    if (alone.disagrees() && !std::exchange(pair.check.sawDifference, true))
      pair.check.cause = "the sides disagree, and " + pair.check.cause;
    return;
  }
  alone.add({Caveat::Kind::RunAlone, std::ssize(slices.slices), pair.check.cause});
  pair.check = alone;
}

} // namespace

ChildJob checkJob(const VersionPair &pair, const analysis::Slice *slice, analysis::CheckSettings settings,
                  Check &result) {
  settings.hasOpenDifference = makeSharedFlag();
  const auto work = [&pair, slice, settings]() mutable -> llvm::Expected<Check> {
    const auto restoreNames = pair.weightNames.apply();
    std::array<FunctionOpInterface, 2> sides;
    for (const auto &[side, version] : llvm::enumerate(std::array{&pair.before, &pair.after})) {
      if (!slice) {
        sides[side] = prepareToCompile(*version);
        continue;
      }
      placeOps(*version, slice->ops[side]);
      IRMapping copies;
      sides[side] = slice->build(static_cast<int>(side), copies);
      settings.probed[side] = copies.lookupOrNull(settings.probed[side]);
      // Beside its function, it finds the same symbols.
      SymbolTable(version->function->op->getParentOp()).insert(sides[side]);
      vector_index::lowerLaneByLane(sides[side]);
    }
    return analysis::checkSame(sides[0], sides[1], settings);
  };
  return packedJob<Check>(
      "the check", limits::checkTime, work, [&result, settings](llvm::Expected<Check> check) {
        result = check ? *check : Check{Verdict::Unchecked, llvm::toString(check.takeError())};
        result.sawDifference = *settings.hasOpenDifference && result.verdict == Verdict::Unchecked;
        if (result.sawDifference)
          result.cause = "the sides disagree, and " + result.cause;
      });
}

void checkVersions(ArrayRef<VersionPair *> pairs, CheckProgress progress) {
  std::vector<ChildJob> jobs;
  int done = 0;
  const auto finishJobs = [&] {
    const int total = done + static_cast<int>(jobs.size());
    for (ChildJob &job : jobs)
      job.done = [&, own = job.done](llvm::Expected<std::string> answer) {
        own(std::move(answer));
        if (++done; progress)
          progress(done, total);
      };
    runInChildren(std::exchange(jobs, {}));
  };

  std::map<VersionPair *, SlicedCheck> layers, slices;
  for (VersionPair *pair : pairs)
    if (isCheckedByLayers(*pair))
      layers.try_emplace(pair, *pair, /*byLayers=*/true, jobs);
    else
      jobs.push_back(checkJob(*pair, nullptr, pair->settings, pair->check));
  finishJobs();

  for (auto &[pair, sliced] : layers) {
    sliced.finish();
    pair->check = sliced.merged;
    pair->check.layers = static_cast<int>(sliced.slices.size());
    pair->check.distinctLayers = static_cast<int>(sliced.verdicts.size());
    if (pair->check.verdict != Verdict::Same)
      jobs.push_back(checkJob(*pair, nullptr, pair->settings, pair->check));
  }
  finishJobs();

  for (VersionPair *pair : pairs)
    if (pair->check.isUnrunnable && !pair->usesChanged)
      slices.try_emplace(pair, *pair, /*byLayers=*/false, jobs);
  finishJobs();

  for (auto &[pair, sliced] : slices) {
    sliced.finish();
    weighSlices(*pair, sliced);
  }
  for (const auto &[pair, sliced] : layers)
    weighLayers(*pair, sliced);
  for (const auto &[pair, sliced] : llvm::concat<decltype(layers)::value_type>(layers, slices))
    if (sliced.differing && !pair->differingSlice) {
      pair->differingSlice = *sliced.differing;
      pair->differingRun = sliced.merged.run;
    }
  for (VersionPair *pair : pairs)
    if (const int64_t merged = pair->weightNames.mergedCount();
        merged && pair->check.verdict == Verdict::Same)
      pair->check.add({Caveat::Kind::MergedWeights, merged});
}

} // namespace loupe::engine
