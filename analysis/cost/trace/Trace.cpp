#include "analysis/cost/trace/Trace.h"

namespace loupe::analysis::cost {

int Trace::straight(int begin, int end, int vectorType) {
  auto [entry, isNew] = straights.try_emplace({begin, vectorType}, stretches.size());
  if (isNew)
    stretches.push_back({begin, end, vectorType, {}, static_cast<double>(end - begin)});
  return entry->second;
}

int Trace::sequence(const std::vector<Repeat> &parts) {
  if (parts.size() == 1 && parts.front().count == 1)
    return parts.front().stretch;
  auto [entry, isNew] = sequences.try_emplace(parts, stretches.size());
  if (isNew) {
    double length = 0;
    for (const Repeat &part : parts)
      length += stretches[part.stretch].length * part.count;
    stretches.push_back({.parts = parts, .length = length});
  }
  return entry->second;
}

void Trace::append(std::vector<Repeat> &parts, Repeat part) {
  if (!parts.empty() && parts.back().stretch == part.stretch)
    parts.back().count += part.count;
  else if (part.count > 0)
    parts.push_back(part);
}

std::vector<double> Trace::executions(int root, size_t instructionCount) const {
  std::vector<double> counts(instructionCount);
  std::vector<double> runs(root + 1);
  runs[root] = 1;
  for (int index = root; index >= 0; --index) {
    const Stretch &stretch = stretches[index];
    for (const Repeat &part : stretch.parts)
      runs[part.stretch] += runs[index] * part.count;
    for (int instruction = stretch.begin; instruction < stretch.end; ++instruction)
      counts[instruction] += runs[index];
  }
  return counts;
}

} // namespace loupe::analysis::cost
