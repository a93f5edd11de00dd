#include "viz/model/Causes.h"

#include "viz/model/Phrases.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <cmath>

namespace loupe::view {
namespace {

/// " on line 9", or nothing for the layer's first line, which also gets the instructions that have no op.
std::string onLine(int line, const Layer &layer, bool isAfter) {
  if (line <= 0 || layer.range.line == line)
    return "";
  return " on line " + std::to_string(line) + (isAfter ? " of the after side" : "");
}

std::string explainAccess(const Cause &cause, const std::string &place) {
  const llvm::StringRef instruction = cause.instruction;
  const std::string access =
      (place.empty() ? "a " : "the ") + std::string(cause.isStore ? "store" : "load") + place;
  if (instruction.contains("xei"))
    return access + (cause.isStore ? " is a scatter" : " is a gather") + "; contiguous accesses would help";
  if (cause.stride)
    return access + " has a stride of " + counted(std::abs(*cause.stride), "byte") +
           "; reorder or tile the loops to make it contiguous";
  if (cause.kind == CauseKind::Waits)
    return access + " misses the cache; tile or fuse, to use data while it is cached";
  return access + " takes the most; tile or fuse, to keep values in registers";
}

std::string explainSpills(const Cause &cause) {
  if (!cause.demand)
    return "more values are live than there are registers; unroll less, or use smaller vectors";
  const auto &[shape, count, registers] = *cause.demand;
  return (count == 1 ? "the " + shape + " block needs "
                     : withCommas(count) + " blocks of " + shape + " need ") +
         withCommas(registers) + " vector registers, and there are 32; use " +
         (count == 1 ? "a smaller block" : "fewer or smaller blocks");
}

std::string explainCalls(const Cause &cause, const std::string &place) {
  const llvm::StringRef callee = cause.subject;
  if (callee.empty())
    return "the code" + place + " calls a library; inline vector code would help";
  const char *help = callee.starts_with("mem") ? "work in place, to avoid it"
                     : callee.ends_with("alloc") || callee == "free"
                         ? "reuse the buffer"
                         : "inline vector code would avoid a call for each element";
  return cause.subject + " is called" + place + "; " + help;
}

std::string explainScalar(const Cause &cause, const Layer &layer, const std::string &place) {
  if (!layer.hotLoop)
    return "it has no loop to vectorize";
  if (!cause.subject.empty())
    return "LLVM did not vectorize the loop" + place + " (“" + cause.subject + "”); write it with vectors";
  if (layer.hotLoop->lmul > 0)
    return "scalar work around the vector loop, most in " + cause.instruction + place +
           "; a longer vector loop would help";
  return "the hot loop takes one element at a time, most slowly in " + cause.instruction + place +
         "; vectorize it";
}

std::string explain(const Cause &cause, const Layer &layer, bool isAfter) {
  const std::string place = onLine(cause.line, layer, isAfter);
  switch (cause.kind) {
    using enum CauseKind;
  case Arithmetic:
    return cause.instruction + place + " takes the most; fewer or cheaper operations would help";
  case LoadsStores:
  case Waits:
    return explainAccess(cause, place);
  case Spills:
    return explainSpills(cause);
  case Permutes:
    return cause.instruction + place + " moves lanes; a layout that needs no shuffle would help";
  case Scalar:
    return explainScalar(cause, layer, place);
  case LibraryCalls:
    return explainCalls(cause, place);
  case Dependencies:
    if (llvm::StringRef(cause.instruction).ends_with("redosum.vs"))
      return "the sum" + place + " adds one lane after another; vectorize across outputs, or let it reorder";
    return "the loop waits for the result of " + cause.instruction + place +
           "; more independent work in each trip would help";
  }
  return "";
}

std::string hotLoopSentence(const Layer &layer, const HotLoop &loop, bool isAfter) {
  const std::string lmul = loop.lmul == 0  ? "scalar"
                           : loop.lmul < 1 ? "LMUL 1/" + withCommas(std::llround(1 / loop.lmul))
                                           : "LMUL " + withCommas(std::llround(loop.lmul));
  return llvm::formatv("Hot loop{0}: {1}, {2}, {3} cycles a trip, {4} of the layer.",
                       onLine(loop.line, layer, isAfter), lmul, counted(loop.trips, "trip"),
                       threeDigits(loop.cyclesPerTrip), percentOf(loop.cycles, layer.cycles.value_or(0)));
}

} // namespace

std::string causeName(CauseKind kind) {
  // These are in the order of `CauseKind`.
  return std::array{
      "arithmetic",  "loads and stores", "spills",       "permutes",
      "scalar code", "library calls",    "dependencies", "waits for memory"}[static_cast<size_t>(kind)];
}

std::string LayerNotes::causeSentence() const {
  return mainCause.empty() ? "" : mainCause + ": " + explanation + ".";
}

std::vector<std::string> LayerNotes::sentences() const {
  std::vector<std::string> all = {
      causeSentence(), limit.empty() ? "" : "At " + shareOfLimit + " of its limit: " + limit + ".", hotLoop};
  std::erase(all, "");
  return all;
}

LayerNotes notesOn(const Layer &layer, bool isAfter) {
  LayerNotes notes;
  const int64_t cycles = layer.cycles.value_or(0);
  if (cycles == 0 || layer.causes.empty())
    return notes;
  const Cause &cause = layer.causes.front();
  notes.mainCause = percentOf(cause.cycles, cycles) + " " + causeName(cause.kind);
  notes.explanation = explain(cause, layer, isAfter);
  if (layer.limitCycles && layer.work) {
    notes.shareOfLimit = percentOf(*layer.limitCycles, cycles);
    notes.limit = (layer.work->computeCycles >= layer.work->memoryCycles ? "its arithmetic needs "
                                                                         : "moving its data needs ") +
                  roughly(*layer.limitCycles) + " cycles" +
                  (*layer.limitCycles < cycles ? ", " + amountChange(cycles, *layer.limitCycles) : "");
  }
  if (layer.hotLoop)
    notes.hotLoop = hotLoopSentence(layer, *layer.hotLoop, isAfter);
  return notes;
}

std::string causesOfChange(const FunctionReport &function) {
  if (!function.before.cost || !function.after.cost || function.before.cost->causes.empty() ||
      function.after.cost->causes.empty())
    return "";
  std::map<CauseKind, int64_t> rises;
  for (const Cause &cause : function.before.cost->causes)
    rises[cause.kind] -= cause.cycles;
  for (const Cause &cause : function.after.cost->causes)
    rises[cause.kind] += cause.cycles;
  std::vector<std::pair<CauseKind, int64_t>> largestFirst(rises.begin(), rises.end());
  std::ranges::stable_sort(largestFirst, std::greater(), [](const auto &it) { return std::abs(it.second); });
  // A cause that moved by less than a fiftieth of the largest explains nothing.
  const int64_t least = std::max<int64_t>(1, std::abs(largestFirst.front().second) / 50);
  std::vector<std::string> saved, added;
  for (const auto &[kind, rise] : largestFirst)
    if (std::abs(rise) >= least)
      (rise < 0 ? saved : added).push_back(roughly(std::abs(rise)) + " in " + causeName(kind));
  const std::string base =
      hasBaseline(function) && !function.isModel ? " against " + sideLabel(function, beforeSide) : "";
  std::vector<std::string> sentences;
  if (!saved.empty())
    sentences.push_back("Cycles saved" + base + ": " + listed(saved) + ".");
  if (!added.empty())
    sentences.insert(isLoss(function) ? sentences.begin() : sentences.end(),
                     "Cycles added" + base + ": " + listed(added) + ".");
  return llvm::join(sentences, " ");
}

const Layer *slowestLayer(const FunctionCost &side) {
  const auto slowest = std::ranges::max_element(side.layers, {}, &Layer::cycles);
  return slowest != side.layers.end() && slowest->cycles ? &*slowest : nullptr;
}

std::vector<double> heatOfAssembly(const Cost &cost) {
  std::map<int, int64_t> most;
  for (const AssemblyLine &line : cost.assembly)
    most[line.layer] = std::max({most[line.layer], line.cycles, int64_t{1}});
  std::vector<double> heat;
  heat.reserve(cost.assembly.size());
  for (const AssemblyLine &line : cost.assembly)
    heat.push_back(static_cast<double>(line.cycles) / static_cast<double>(most[line.layer]));
  return heat;
}

std::string barOf(double fraction, int width) {
  const int64_t eighths = std::llround(std::clamp(fraction, 0.0, 1.0) * 8 * width);
  std::string bar;
  for (int64_t whole = 0; whole < eighths / 8; ++whole)
    bar += "█";
  return bar + std::array{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths % 8];
}

} // namespace loupe::view
