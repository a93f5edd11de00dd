#include "analysis/layers/LayerCauses.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

namespace loupe::analysis {
namespace {

/// Sums cycles by kind, and keeps the evidence of the largest part of each.
class CauseTally {
public:
  void add(Cause part, int64_t weight) {
    if (part.cycles == 0)
      return;
    auto &[cause, heaviest] = byKind[part.kind];
    const int64_t sum = cause.cycles + part.cycles;
    if (cause.cycles == 0 || weight > heaviest) {
      cause = std::move(part);
      heaviest = weight;
    }
    cause.cycles = sum;
  }

  std::vector<Cause> largestFirst() const {
    std::vector<Cause> causes;
    causes.reserve(byKind.size());
    for (const auto &[kind, entry] : byKind)
      causes.push_back(entry.first);
    std::ranges::stable_sort(causes, std::greater(), &Cause::cycles);
    return causes;
  }

private:
  std::map<CauseKind, std::pair<Cause, int64_t>> byKind;
};

std::array<std::pair<CauseKind, int64_t>, 3> partsOf(const AssemblyLine &line) {
  return {{{line.cause, line.cycles - line.waits - line.dependencies},
           {CauseKind::Dependencies, line.dependencies},
           {CauseKind::Waits, line.waits}}};
}

Cause evidenceFrom(const AssemblyLine &line, CauseKind kind, int64_t cycles, const Cost &cost) {
  const auto [mnemonic, operands] = llvm::StringRef(line.text).ltrim().split(' ');
  Cause cause = {kind, cycles, line.line, mnemonic.str()};
  if (kind == CauseKind::LibraryCalls && (mnemonic == "call" || mnemonic == "tail"))
    cause.subject = operands.trim();
  if (kind == CauseKind::Scalar && line.loop >= 0)
    cause.subject = cost.loops[line.loop].remark;
  if (kind == CauseKind::Waits || kind == CauseKind::LoadsStores) {
    cause.isStore = line.isStore;
    cause.stride = line.stride;
  }
  return cause;
}

template <typename Key> Key largestIn(const std::map<Key, int64_t> &cycles) {
  return std::ranges::max_element(cycles, {}, [](const auto &entry) { return entry.second; })->first;
}

std::vector<LineCycles> cyclesByLine(const Cost &cost, llvm::ArrayRef<int> own) {
  std::map<int, std::map<CauseKind, int64_t>> byLine;
  for (const int index : own)
    for (const auto &[kind, cycles] : partsOf(cost.assembly[index]))
      if (cycles != 0)
        byLine[cost.assembly[index].line][kind] += cycles;
  std::vector<LineCycles> lines;
  lines.reserve(byLine.size());
  for (const auto &[line, kinds] : byLine)
    lines.push_back({line, llvm::sum_of(llvm::make_second_range(kinds)), largestIn(kinds)});
  return lines;
}

std::optional<HotLoop> hottestLoop(const Cost &cost, llvm::ArrayRef<int> own) {
  std::map<int, int64_t> byLoop, byLine;
  for (const int index : own)
    if (const AssemblyLine &line = cost.assembly[index]; line.loop >= 0 && line.cycles > 0)
      byLoop[line.loop] += line.cycles;
  if (byLoop.empty())
    return std::nullopt;
  const int hottest = largestIn(byLoop);
  const CodeLoop &code = cost.loops[hottest];
  HotLoop loop = {.trips = code.trips, .tripsPerRun = code.tripsPerRun, .cycles = byLoop[hottest]};
  loop.cyclesPerTrip =
      static_cast<double>(loop.cycles) / static_cast<double>(std::max<int64_t>(loop.trips, 1));
  int64_t slowest = -1;
  for (const int index : own) {
    const AssemblyLine &line = cost.assembly[index];
    if (line.loop != hottest)
      continue;
    if (byLine.empty())
      loop.begin = index > 0 && cost.assembly[index - 1].text.ends_with(':') ? index - 1 : index;
    loop.end = index + 1;
    byLine[line.line] += line.cycles;
    // A spill moves whole registers, whatever LMUL is in force.
    if (line.lmul > 0 && line.cause != CauseKind::Spills && line.cycles > slowest) {
      slowest = line.cycles;
      loop.lmul = line.lmul;
    }
  }
  loop.line = largestIn(byLine);
  return loop;
}

bool hottestBlockIsVector(const Cost &cost, llvm::ArrayRef<int> own) {
  int64_t cycles = 0, vectorCycles = 0, most = 0;
  bool isVector = false;
  for (const int index : own) {
    const AssemblyLine &line = cost.assembly[index];
    if (line.text.ends_with(':'))
      cycles = vectorCycles = 0;
    cycles += line.cycles;
    // A load or a store of whole registers may come before any LMUL is set.
    vectorCycles += line.lmul > 0 || llvm::StringRef(line.text).contains("r.v ") ? line.cycles : 0;
    if (cycles > most) {
      most = cycles;
      isVector = 3 * vectorCycles > cycles;
    }
  }
  return isVector;
}

} // namespace

void explainLayer(Layer &layer, const Cost &cost, llvm::ArrayRef<int> own) {
  CauseTally tally;
  int64_t total = 0;
  for (const int index : own) {
    const AssemblyLine &line = cost.assembly[index];
    total += line.cycles;
    for (const auto &[kind, cycles] : partsOf(line))
      if (cycles != 0) {
        Cause part = evidenceFrom(line, kind, cycles, cost);
        // The call names the function, and the moves around it do not.
        const bool namesNothing = kind == CauseKind::LibraryCalls && part.subject.empty();
        tally.add(std::move(part), namesNothing ? 0 : cycles);
      }
  }
  layer.cycles = total;
  layer.causes = tally.largestFirst();
  layer.lines = cyclesByLine(cost, own);
  layer.hotLoop = hottestLoop(cost, own);
  layer.vector = hottestBlockIsVector(cost, own);
}

std::vector<Cause> causesOf(llvm::ArrayRef<Layer> layers) {
  CauseTally tally;
  for (const Layer &layer : layers)
    for (const Cause &cause : layer.causes)
      tally.add(cause, cause.cycles);
  return tally.largestFirst();
}

} // namespace loupe::analysis
