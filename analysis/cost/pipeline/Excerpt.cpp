// MCA simulates instruction by instruction, so a trace of billions is out of reach. But a loop soon settles:
// once the pipeline is full, each trip takes as long as the one before. So a few trips are simulated, and
// each step carries a weight: the number of real executions that its time stands for.
//
// Take a body of 8 instructions that runs 1,000 times. The first 32 trips (256 instructions) fill the
// pipeline, with a weight of 1. The next 32 stand for the other 968, with a weight of 30.25. If an outer loop
// runs all that 50 times, the 8,000 instructions are long enough not to depend on what came before. They
// become a `Piece` that is simulated once, and its weights are multiplied by 50. So 512 steps give the time
// of 400,000.
//
// An instruction's weights add up to its executions, so the excerpt neither loses work nor invents any.
#include "analysis/cost/pipeline/Excerpt.h"

#include <llvm/ADT/STLExtras.h>

#include <cassert>
#include <cmath>

namespace loupe::analysis::cost {
namespace {

/// In instructions. Warming up must outlast the reorder buffer of an out-of-order core.
constexpr double warmUpLength = 256;
constexpr double steadyLength = 256;
/// A stretch this long takes much the same time wherever it stands.
constexpr double independentLength = 768;
/// Past this many steps, nothing is simulated twice.
constexpr size_t crowdedExcerpt = 30'000;

class ExcerptBuilder {
public:
  ExcerptBuilder(const Trace &trace, const MachineCode &code) : trace(trace), code(code) {}

  std::vector<ExcerptStep> build(int root) {
    pieces.emplace_back();
    add({root, 1}, {0, 1}, false);

    // A piece is finished after all that it uses.
    pieces[0].runs = 1;
    finished.push_back(0);
    for (int piece : llvm::reverse(finished))
      for (Place use : pieces[piece].uses)
        pieces[use.piece].runs += pieces[piece].runs * use.weight;
    for (auto [step, owner] : llvm::zip(steps, owners))
      step.weight *= pieces[owner].runs;
    assert(weighsAsMuchAs(root) && "the excerpt stands for each executed instruction once");
    return std::move(steps);
  }

private:
  /// A piece, and a number of runs for each run of that piece.
  struct Place {
    int piece;
    double weight;

    Place operator*(double factor) const { return {piece, weight * factor}; }
  };

  /// Steps that are simulated once, however many places use them.
  struct Piece {
    std::vector<Place> uses;
    double runs = 0;
  };

  enum class Role { Whole, WarmUp, Steady };

  bool weighsAsMuchAs(int root) const {
    double weight = 0;
    for (const ExcerptStep &step : steps)
      weight += step.weight;
    return std::abs(weight - trace[root].length) <= 1e-6 * trace[root].length;
  }

  /// The parts of a short stretch overlap in the pipeline, so they stay together.
  void add(Repeat repeat, Place place, bool inShortStretch) {
    double length = trace[repeat.stretch].length;
    bool crowded = !inShortStretch && steps.size() >= crowdedExcerpt;
    if (length >= independentLength)
      return addShared(repeat.stretch, Role::Whole, 1, place * repeat.count);

    double warmUp = std::ceil(warmUpLength / length);
    double steady = std::ceil(steadyLength / length);
    if (repeat.count <= warmUp + steady) {
      double copies = std::ceil(repeat.count);
      Place each = place * (repeat.count / copies);
      return crowded ? addShared(repeat.stretch, Role::Whole, copies, each)
                     : addCopies(repeat.stretch, copies, each);
    }
    addShared(repeat.stretch, Role::WarmUp, warmUp, place);
    addShared(repeat.stretch, Role::Steady, steady, place * ((repeat.count - warmUp) / steady));
  }

  void addShared(int stretch, Role role, double copies, Place place) {
    auto [entry, isNew] = shared.try_emplace({stretch, role, copies}, pieces.size());
    int piece = entry->second;
    if (isNew) {
      pieces.emplace_back();
      addCopies(stretch, copies, {piece, 1});
      finished.push_back(piece);
    }
    pieces[place.piece].uses.push_back({piece, place.weight});
  }

  void addCopies(int index, double copies, Place place) {
    const Stretch &stretch = trace[index];
    for (int copy = 0; copy < copies; ++copy) {
      for (const Repeat &part : stretch.parts)
        add(part, place, stretch.length < independentLength);
      int vectorType = stretch.vectorType;
      for (int at = stretch.begin; at < stretch.end; ++at) {
        const Instruction &instruction = code.instructions[at];
        if (instruction.vectorType >= 0)
          vectorType = instruction.vectorType;

        steps.push_back({at, vectorType, place.weight});
        owners.push_back(place.piece);
      }
    }
  }

  const Trace &trace;
  const MachineCode &code;
  std::vector<ExcerptStep> steps;
  std::vector<int> owners;
  std::vector<Piece> pieces;
  std::vector<int> finished;
  std::map<std::tuple<int, Role, double>, int> shared;
};

} // namespace

std::vector<ExcerptStep> excerptOf(const Trace &trace, int root, const MachineCode &code) {
  return ExcerptBuilder(trace, code).build(root);
}

} // namespace loupe::analysis::cost
