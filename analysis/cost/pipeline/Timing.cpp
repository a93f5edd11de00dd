#include "analysis/cost/pipeline/Timing.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/MCA/Context.h>
#include <llvm/MCA/CustomBehaviour.h>
#include <llvm/MCA/HWEventListener.h>
#include <llvm/MCA/InstrBuilder.h>
#include <llvm/MCA/Pipeline.h>
#include <llvm/MCA/SourceMgr.h>
#include <llvm/MCA/Support.h>
#include <llvm/Support/Regex.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/RISCVTargetParser.h>

#include <cmath>

namespace mca = llvm::mca;

namespace loupe::analysis::cost {
namespace {

/// MCA mistimes an indexed access by up to 8× where the widths of its indices and its data differ. So it is
/// timed as the one whose indices are as wide as the data.
llvm::MCInst withDataWideIndices(llvm::MCInst access, int vectorType, const llvm::MCInstrInfo &opcodes) {
  const llvm::StringRef name = opcodes.getName(access.getOpcode());
  if (vectorType < 0 || !llvm::is_contained({"VLUXEI", "VLOXEI", "VSUXEI", "VSOXEI"}, name.take_front(6)))
    return access;
  const std::string wanted =
      name.take_front(6).str() + std::to_string(llvm::RISCVVType::getSEW(vectorType)) + "_V";
  for (const unsigned opcode : llvm::seq(opcodes.getNumOpcodes()))
    if (opcodes.getName(opcode) == wanted)
      access.setOpcode(opcode);
  return access;
}

/// The registers in the group that an instruction works on. A load or a store names its own element width.
double registersOf(llvm::StringRef opcode, int vectorType) {
  if (opcode.starts_with("VL") && llvm::isDigit(opcode[2]))
    return opcode[2] - '0';
  if (vectorType < 0)
    return 1;
  const auto [factor, isFraction] = llvm::RISCVVType::decodeVLMUL(llvm::RISCVVType::getVLMUL(vectorType));
  unsigned width = llvm::RISCVVType::getSEW(vectorType);
  const double perBit = (isFraction ? 1.0 / factor : factor) / width;
  if (opcode.contains("SEG") || opcode.starts_with("VLE"))
    opcode.rsplit('E').second.consumeInteger(10, width);
  return perBit * width;
}

void setLatency(mca::InstrDesc &description, double cycles) {
  description.MaxLatency = std::llround(cycles);
  for (mca::WriteDescriptor &write : description.Writes)
    write.Latency = description.MaxLatency;
}

/// Holds the instruction's units for as long as gives one in `cycles`, where the model gives one in
/// `modelled`.
void setThroughput(mca::InstrDesc &description, double cycles, double modelled) {
  for (auto &[unit, usage] : description.Resources)
    usage.CS.setEnd(std::max<int64_t>(std::llround(usage.size() * cycles / modelled), 1));
  // The model makes many a result wait until the unit is free.
  constexpr double pipelineDepth = 4;
  if (description.MaxLatency <= modelled)
    setLatency(description, std::max(cycles, std::min<double>(description.MaxLatency, pipelineDepth)));
}

/// Feeds MCA the excerpt. Each instruction is described once for each vector type that it runs under.
class ExcerptSource : public mca::SourceMgr {
public:
  ExcerptSource(const MachineCode &code, const llvm::TargetMachine &target,
                llvm::ArrayRef<Correction> corrections)
      : code(code), opcodes(*target.getMCInstrInfo()), subtarget(*target.getMCSubtargetInfo()),
        analysis(target.getTarget().createMCInstrAnalysis(target.getMCInstrInfo())),
        instruments(target.getTarget().createInstrumentManager(*target.getMCSubtargetInfo(),
                                                               *target.getMCInstrInfo())),
        builder(*target.getMCSubtargetInfo(), *target.getMCInstrInfo(), *target.getMCRegisterInfo(),
                analysis.get(), *instruments, /*CallLatency=*/1) {
    const llvm::MCSchedModel &model = subtarget.getSchedModel();
    llvm::SmallVector<uint64_t> masks(model.getNumProcResourceKinds());
    mca::computeProcResourceMasks(model, masks);
    for (const auto [kind, mask] : llvm::drop_begin(llvm::enumerate(masks)))
      unitCounts[mask] = model.getProcResource(kind)->NumUnits;
    for (const Correction &correction : corrections)
      this->corrections.emplace_back(llvm::Regex("^(" + correction.opcodes + ")$"), &correction);
    for (const Instruction &instruction : code.instructions)
      if (instruction.vectorType >= 0 && !vectorTypes.contains(instruction.vectorType))
        vectorTypes[instruction.vectorType] = instruments->createInstruments(instruction.encoded);
  }

  /// Fails if the model lacks the instruction.
  bool append(const ExcerptStep &step) {
    const Instruction &instruction = code.instructions[step.instruction];
    UniqueInst &description = described[{step.instruction, step.vectorType}];
    if (!description) {
      llvm::SmallVector<mca::Instrument *> inForce;
      for (const mca::UniqueInstrument &instrument : vectorTypes[step.vectorType])
        inForce.push_back(instrument.get());
      const llvm::MCInst timed = withDataWideIndices(instruction.encoded, step.vectorType, opcodes);
      if (llvm::errorToBool(builder.createInstruction(timed, inForce).moveInto(description)))
        return false;
      correct(description->getDesc(), opcodes.getName(timed.getOpcode()), step.vectorType);
    }
    stream.push_back(description.get());
    return true;
  }

  /// The reciprocal throughput of the instruction at this place of the stream.
  double throughputAt(size_t place) const {
    const llvm::MCSchedModel &model = subtarget.getSchedModel();
    const mca::InstrDesc &description = stream[place]->getDesc();
    double cycles = static_cast<double>(description.NumMicroOps) / model.IssueWidth;
    for (const auto &[unit, usage] : description.Resources)
      cycles = std::max(cycles, static_cast<double>(usage.size()) / unitCounts.lookup_or(unit, 1));
    return cycles;
  }

  llvm::ArrayRef<UniqueInst> getInstructions() const override { return {}; }
  size_t size() const override { return stream.size(); }
  bool hasNext() const override { return next < stream.size(); }
  bool isEnd() const override { return !hasNext(); }
  mca::SourceRef peekNext() const override { return {next, *stream[next]}; }
  void updateNext() override { ++next; }

private:
  /// The builder owns the description, and shares it among instructions of one opcode and vector type.
  void correct(const mca::InstrDesc &description, llvm::StringRef opcode, int vectorType) {
    if (!seen.insert(&description).second)
      return;
    auto &corrected = const_cast<mca::InstrDesc &>(description);
    const double modelled = llvm::MCSchedModel::getReciprocalThroughput(
        subtarget, *subtarget.getSchedModel().getSchedClassDesc(description.SchedClassID));
    for (const auto &[pattern, correction] : corrections) {
      if (!pattern.match(opcode))
        continue;
      const double cycles =
          std::max(correction->least, correction->perRegister * registersOf(opcode, vectorType) +
                                          correction->latency.value_or(0));
      correction->latency ? setLatency(corrected, cycles) : setThroughput(corrected, cycles, modelled);
    }
  }

  const MachineCode &code;
  const llvm::MCInstrInfo &opcodes;
  const llvm::MCSubtargetInfo &subtarget;
  std::vector<std::pair<llvm::Regex, const Correction *>> corrections;
  llvm::DenseSet<const mca::InstrDesc *> seen;
  llvm::DenseMap<uint64_t, unsigned> unitCounts;
  std::unique_ptr<llvm::MCInstrAnalysis> analysis;
  std::unique_ptr<mca::InstrumentManager> instruments;
  mca::InstrBuilder builder;
  std::map<int, llvm::SmallVector<mca::UniqueInstrument>> vectorTypes;
  llvm::DenseMap<std::pair<int, int>, UniqueInst> described;
  std::vector<const mca::Instruction *> stream;
  unsigned next = 0;
};

struct CompletionClock : mca::HWEventListener {
  using HWEventListener::onEvent;

  void onCycleBegin() override { ++cycle; }
  void onEvent(const mca::HWInstructionEvent &event) override {
    if (event.Type == mca::HWInstructionEvent::Executed)
      doneAt[event.IR.getSourceIndex()] = cycle;
  }

  int64_t cycle = 0;
  std::vector<int64_t> doneAt;
};

} // namespace

llvm::Expected<Timing> simulate(llvm::ArrayRef<ExcerptStep> excerpt, const MachineCode &code,
                                const llvm::TargetMachine &target, llvm::ArrayRef<Correction> corrections) {
  const std::vector<double> zeros(code.instructions.size());
  Timing timing = {zeros, zeros, std::vector<int>(zeros.size(), -1)};
  ExcerptSource source(code, target, corrections);
  std::vector<ExcerptStep> simulated;
  for (const ExcerptStep &step : excerpt) {
    const Instruction &instruction = code.instructions[step.instruction];
    // MCA has no model of calls and returns.
    bool isCallOrReturn =
        llvm::is_contained({Action::Call, Action::TailCall, Action::Return}, instruction.action);
    timing.vectorTypes[step.instruction] = step.vectorType;
    if (!isCallOrReturn && source.append(step)) {
      timing.busy[step.instruction] += step.weight * source.throughputAt(simulated.size());
      simulated.push_back(step);
      continue;
    }
    timing.cycles[step.instruction] += step.weight;
    timing.busy[step.instruction] += step.weight;
    if (!isCallOrReturn)
      timing.unmodelled.insert(llvm::StringRef(instruction.text).trim().split(' ').first.str());
  }
  if (simulated.empty())
    return timing;

  const llvm::MCSubtargetInfo &subtarget = *target.getMCSubtargetInfo();
  mca::Context context(*target.getMCRegisterInfo(), subtarget);
  mca::CustomBehaviour behaviour(subtarget, source, *target.getMCInstrInfo());
  // The defaults of llvm-mca: the model's own sizes, and loads that don't wait for stores.
  mca::PipelineOptions options(0, 0, 0, 0, 0, 0, /*NoAlias=*/true);
  std::unique_ptr<mca::Pipeline> pipeline = context.createDefaultPipeline(options, source, behaviour);
  CompletionClock clock;
  clock.doneAt.resize(simulated.size());
  pipeline->addEventListener(&clock);
  if (llvm::Expected<unsigned> total = pipeline->run(); !total)
    return total.takeError();

  int64_t now = 0;
  double cycles = 0, instructions = 0;
  for (auto [step, doneAt] : llvm::zip(simulated, clock.doneAt)) {
    const double own = static_cast<double>(std::max<int64_t>(doneAt - now, 0)) * step.weight;
    timing.cycles[step.instruction] += own;
    cycles += own;
    instructions += step.weight;
    now = std::max(now, doneAt);
  }
  // Out of order, a step that stands for many can hide behind a slow one that stands for few.
  if (const double lacking = instructions / subtarget.getSchedModel().IssueWidth - cycles; lacking > 0)
    for (const ExcerptStep &step : simulated)
      timing.cycles[step.instruction] += lacking * step.weight / instructions;
  return timing;
}

} // namespace loupe::analysis::cost
