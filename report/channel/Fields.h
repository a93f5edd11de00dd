// Lists each field that passes between the worker and a front end. Timings never do. The public JSON has a
// list of its own, in viz/writers/Json.cpp.
#pragma once

#include "report/EnumNames.h"

namespace loupe::schema {

template <typename Self, typename T>
concept Is = std::same_as<std::remove_const_t<Self>, T>;

template <typename T, template <typename...> typename Template> constexpr bool isA = false;
template <template <typename...> typename Template, typename... Ts>
constexpr bool isA<Template<Ts...>, Template> = true;

// clang-format off
#define FIELD(name) visit(#name, self.name)
#define STRUCT(T, ...) void fields(Is<T> auto &self, auto &&visit) { __VA_ARGS__; }

STRUCT(Range, FIELD(begin), FIELD(end), FIELD(line), FIELD(column), FIELD(endLine))
STRUCT(Edit, FIELD(begin), FIELD(end), FIELD(text))

STRUCT(Source, FIELD(name))
STRUCT(Selection, FIELD(function), FIELD(line))
STRUCT(FunctionId, FIELD(part), FIELD(path), FIELD(sharesName))
STRUCT(StepOption, FIELD(key), FIELD(value))
STRUCT(StepSpec, FIELD(kind), FIELD(name), FIELD(options), FIELD(site))
STRUCT(NumpyData, FIELD(kind), FIELD(width), FIELD(bytes))
STRUCT(ArgumentPin, FIELD(text), FIELD(integer), FIELD(real), FIELD(shape), FIELD(data))
STRUCT(Extensions, FIELD(dialectPlugins), FIELD(passPlugins), FIELD(irdlFiles))
STRUCT(Wanted, FIELD(graphs), FIELD(cost), FIELD(check), FIELD(variants), FIELD(steps), FIELD(bytecode),
       FIELD(baselines), FIELD(baselinesOfLargeModels), FIELD(callers), FIELD(assembly), FIELD(failingInputs), FIELD(object), FIELD(benchmark),
       FIELD(codeKeys))
STRUCT(Request, FIELD(verb), FIELD(input), FIELD(other), FIELD(steps), FIELD(selection), FIELD(isolateCrashes),
       FIELD(cpu), FIELD(clock), FIELD(arguments), FIELD(lowering), FIELD(memory), FIELD(memoryFile), FIELD(choosesByRule), FIELD(fastMath), FIELD(foldWeights),
       FIELD(onlyRun), FIELD(tolerance), FIELD(wanted), FIELD(openGroups), FIELD(extensions), FIELD(folder),
       FIELD(tool), FIELD(beforeTool), FIELD(followsSteps), FIELD(features), FIELD(symbol), FIELD(benchmarkSeconds))

STRUCT(Point, FIELD(x), FIELD(y))
STRUCT(Box, FIELD(x), FIELD(y), FIELD(width), FIELD(height))
STRUCT(OpView, FIELD(value), FIELD(op), FIELD(type), FIELD(inlineOperands), FIELD(text), FIELD(range))
STRUCT(OpPair, FIELD(change), FIELD(before), FIELD(after))
STRUCT(Node, FIELD(change), FIELD(removedTranspose), FIELD(ops), FIELD(opCount), FIELD(group), FIELD(openedFrom),
       FIELD(beforeLabel), FIELD(afterLabel), FIELD(titled), FIELD(layers), FIELD(inside), FIELD(region), FIELD(box))
STRUCT(Edge, FIELD(from), FIELD(to), FIELD(kind), FIELD(change), FIELD(path), FIELD(tip))
STRUCT(Region, FIELD(change), FIELD(label), FIELD(parent), FIELD(box))
STRUCT(Graph, FIELD(width), FIELD(height), FIELD(nodes), FIELD(edges), FIELD(regions), FIELD(apart), FIELD(insides))

STRUCT(CycleShares, FIELD(permute), FIELD(memory), FIELD(arithmetic), FIELD(scalar), FIELD(waits))
STRUCT(RegisterDemand, FIELD(shape), FIELD(count), FIELD(registers))
STRUCT(Cause, FIELD(kind), FIELD(cycles), FIELD(line), FIELD(instruction), FIELD(subject), FIELD(isStore), FIELD(stride), FIELD(demand))
STRUCT(HotLoop, FIELD(begin), FIELD(end), FIELD(line), FIELD(lmul), FIELD(trips), FIELD(tripsPerRun), FIELD(cycles), FIELD(cyclesPerTrip))
STRUCT(LineCycles, FIELD(line), FIELD(cycles), FIELD(cause))
STRUCT(Work, FIELD(operations), FIELD(bytes), FIELD(computeCycles), FIELD(memoryCycles))
STRUCT(Ceilings, FIELD(operationsPerCycle), FIELD(bytesPerCycle), FIELD(cachedBytesPerCycle))
STRUCT(CodeLoop, FIELD(trips), FIELD(tripsPerRun), FIELD(remark))
STRUCT(AssemblyLine, FIELD(text), FIELD(line), FIELD(executions), FIELD(cycles), FIELD(layer), FIELD(waits), FIELD(dependencies),
       FIELD(cause), FIELD(lmul), FIELD(loop), FIELD(isStore), FIELD(stride))
STRUCT(Assumption, FIELD(kind), FIELD(subject), FIELD(number))
STRUCT(Cost, FIELD(cycles), FIELD(coreCycles), FIELD(peakBytes), FIELD(instructions), FIELD(permutes), FIELD(shares), FIELD(assumptions),
       FIELD(causes), FIELD(seconds), FIELD(assumed), FIELD(assembly), FIELD(loops))
STRUCT(EmittedCode, FIELD(commands), FIELD(llvmIr), FIELD(object), FIELD(header), FIELD(headerError), FIELD(warnings))
STRUCT(CodeKeys, FIELD(whole), FIELD(layers))
STRUCT(CachedCost, FIELD(key), FIELD(cost), FIELD(lines))
STRUCT(Caveat, FIELD(kind), FIELD(count), FIELD(subject))
STRUCT(DifferingOp, FIELD(name), FIELD(line), FIELD(afterLine), FIELD(suspected))
STRUCT(NumpyFile, FIELD(bytes))
STRUCT(Check, FIELD(verdict), FIELD(cause), FIELD(caveats), FIELD(runs), FIELD(layers), FIELD(distinctLayers), FIELD(changedBlocks),
       FIELD(reachedBlocks), FIELD(largestError), FIELD(tolerance), FIELD(isUnrunnable), FIELD(sawDifference), FIELD(input),
       FIELD(savedInputs), FIELD(run), FIELD(command), FIELD(step), FIELD(stepNumber), FIELD(line), FIELD(layer), FIELD(op))
STRUCT(StageProgress, FIELD(done), FIELD(total))

STRUCT(OptionInfo, FIELD(name), FIELD(description), FIELD(defaultValue), FIELD(choices), FIELD(isVariant))
STRUCT(TransformInfo, FIELD(name), FIELD(title), FIELD(description), FIELD(options), FIELD(variants), FIELD(isOptimization),
       FIELD(approximates))
STRUCT(CoreInfo, FIELD(name), FIELD(vectorBits), FIELD(featured), FIELD(description))
STRUCT(Catalog, FIELD(transforms), FIELD(cores))

STRUCT(Fix, FIELD(title), FIELD(edits))
STRUCT(Diagnostic, FIELD(severity), FIELD(file), FIELD(range), FIELD(message), FIELD(fix))
STRUCT(SiteVariant, FIELD(spec), FIELD(applies), FIELD(reason))
STRUCT(CycleChange, FIELD(before), FIELD(after))
STRUCT(Loss, FIELD(kind), FIELD(cycles), FIELD(subject), FIELD(assumed))
STRUCT(Site, FIELD(transform), FIELD(function), FIELD(op), FIELD(line), FIELD(range), FIELD(applies),
       FIELD(reason), FIELD(loss), FIELD(variants), FIELD(functionId), FIELD(layer), FIELD(cycles), FIELD(needsFastMath), FIELD(cyclesWithFoldedWeights), FIELD(fusedRows), FIELD(textHash), FIELD(headHash))
STRUCT(SuggestedStep, FIELD(title), FIELD(step), FIELD(range), FIELD(reason), FIELD(scripts), FIELD(textHash))
STRUCT(Metric, FIELD(name), FIELD(value))
STRUCT(Layer, FIELD(line), FIELD(op), FIELD(label), FIELD(kind), FIELD(detail), FIELD(shapes), FIELD(range), FIELD(row),
       FIELD(changed), FIELD(groupRow), FIELD(fusedRows), FIELD(fused), FIELD(differsFromAfter), FIELD(stages), FIELD(cycles), FIELD(causes), FIELD(work),
       FIELD(limitCycles), FIELD(hotLoop), FIELD(lines), FIELD(vector), FIELD(assumed), FIELD(error))
STRUCT(SideReport, FIELD(ops), FIELD(cost), FIELD(costError), FIELD(metrics), FIELD(layers), FIELD(keys))
STRUCT(Baseline, FIELD(name), FIELD(description), FIELD(side), FIELD(error), FIELD(leads))
STRUCT(DiffLine, FIELD(kind), FIELD(beforeLine), FIELD(afterLine), FIELD(text))
STRUCT(Comparison, FIELD(base), FIELD(kept), FIELD(changed), FIELD(added), FIELD(removed),
       FIELD(removedTransposes), FIELD(foldedTransposes), FIELD(diff), FIELD(graph), FIELD(graphError))
STRUCT(VariantCost, FIELD(cpu), FIELD(cycles), FIELD(error), FIELD(best), FIELD(assumed))
STRUCT(VariantRow, FIELD(spec), FIELD(costs), FIELD(step), FIELD(line))
STRUCT(ChangedUse, FIELD(kind), FIELD(name), FIELD(detail), FIELD(before), FIELD(after))
STRUCT(FunctionReport, FIELD(name), FIELD(id), FIELD(line), FIELD(edited), FIELD(isModel), FIELD(profiled),
       FIELD(followsSteps),
       FIELD(changedUses), FIELD(before),
       FIELD(baselines), FIELD(after), FIELD(removedTransposes), FIELD(foldedTransposes), FIELD(check), FIELD(variants), FIELD(defaultLayoutLoss), FIELD(comparisons))
STRUCT(InventoryEntry, FIELD(name), FIELD(id), FIELD(line), FIELD(change), FIELD(isModel))
STRUCT(ModuleChange, FIELD(id), FIELD(op), FIELD(change), FIELD(line), FIELD(detail), FIELD(before), FIELD(after))
STRUCT(Rewrite, FIELD(function), FIELD(functionId), FIELD(line), FIELD(op), FIELD(sentences))
STRUCT(Step, FIELD(number), FIELD(kind), FIELD(spec), FIELD(title), FIELD(rewrites), FIELD(functions), FIELD(line))
STRUCT(Failure, FIELD(kind), FIELD(message))
STRUCT(Report, FIELD(version), FIELD(file), FIELD(otherFile), FIELD(cpu), FIELD(memory), FIELD(clock), FIELD(ceilings), FIELD(failure), FIELD(diagnostics),
       FIELD(catalog), FIELD(sites), FIELD(inventory), FIELD(functions), FIELD(steps), FIELD(idleSteps),
       FIELD(edits), FIELD(pending), FIELD(isReplay), FIELD(tool), FIELD(beforeTool), FIELD(offers),
       FIELD(textLoss), FIELD(moduleChanges), FIELD(progress), FIELD(isOnlyProgress), FIELD(object), FIELD(benchmark), FIELD(benchmarkError))
// clang-format on

#undef FIELD
#undef STRUCT

} // namespace loupe::schema
