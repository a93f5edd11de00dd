#include "report/Check.h"

#include <algorithm>

namespace loupe {

bool Check::isConclusive() const {
  return verdict == Verdict::Same && std::ranges::none_of(caveats, &Caveat::mayHideDifference);
}

const Caveat *Check::find(Caveat::Kind kind) const {
  const auto found = std::ranges::find(caveats, kind, &Caveat::kind);
  return found == caveats.end() ? nullptr : &*found;
}

void Check::add(const Caveat &caveat) {
  const auto place = std::ranges::lower_bound(caveats, caveat.kind, {}, &Caveat::kind);
  if (place != caveats.end() && place->kind == caveat.kind)
    place->count += caveat.count;
  else
    caveats.insert(place, caveat);
}

void Check::merge(const Check &part) {
  const auto severity = [](const Check &it) {
    return it.verdict == Verdict::Different ? 3 : it.sawDifference ? 2 : it.verdict == Verdict::Unchecked;
  };
  if (severity(part) > severity(*this))
    *this = part;
  if (verdict != Verdict::Same)
    return;
  runs = runs == 0 || part.runs == 0 ? runs + part.runs : std::min(runs, part.runs);
  layers += part.layers;
  distinctLayers += part.distinctLayers;
  changedBlocks += part.changedBlocks;
  reachedBlocks += part.reachedBlocks;
  if (part.largestError > largestError) {
    largestError = part.largestError;
    tolerance = part.tolerance;
  }
  for (const Caveat &caveat : part.caveats)
    add(caveat);
}

} // namespace loupe
