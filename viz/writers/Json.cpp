#include "viz/writers/Json.h"

#include "report/channel/Fields.h"
#include "support/text/Shorten.h"
#include "viz/model/Phrases.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <charconv>

namespace loupe::viz {
namespace {

namespace json = llvm::json;
using schema::isA;

/// With `isPublic`, a struct has the fields that are listed here. Otherwise it has all of its fields.
template <bool isPublic> class JsonWriter {
public:
  JsonWriter(json::OStream &out, std::string cpu) : out(out), cpu(std::move(cpu)) {}

  template <typename T> void write(const T &value) {
    if constexpr (std::is_enum_v<T>) {
      out.value(llvm::StringRef(nameOf(value)));
    } else if constexpr (std::same_as<T, double>) {
      // This is the shortest form that reads back. LLVM's has 17 digits.
      std::array<char, 32> digits{};
      const char *end = std::to_chars(digits.begin(), digits.end(), value).ptr;
      out.rawValue(llvm::StringRef(digits.data(), end - digits.data()));
    } else if constexpr (std::is_integral_v<T> || std::is_null_pointer_v<T>) {
      out.value(value);
    } else if constexpr (std::same_as<T, std::string>) {
      out.value(validUtf8(value));
    } else if constexpr (std::is_pointer_v<T> || isA<T, std::optional>) {
      value ? write(*value) : out.value(nullptr);
    } else if constexpr (isA<T, std::map>) {
      out.object([&] {
        llvm::for_each(value, [&](const auto &entry) { field(validUtf8(entry.first), entry.second); });
      });
    } else if constexpr (requires { value.begin(); }) {
      out.array([&] { llvm::for_each(value, [&](const auto &element) { write(element); }); });
    } else if constexpr (isPublic) {
      out.object([&] { fieldsOf(value); });
    } else {
      out.object(
          [&] { schema::fields(value, [&](const char *key, const auto &each) { field(key, each); }); });
    }
  }

  struct Listing {
    const Report &report;
  };

private:
  void field(llvm::StringRef key, const auto &value) {
    out.attributeBegin(key);
    write(value);
    out.attributeEnd();
  }

  // clang-format off
#define F(name) field(#name, it.name)
#define FIELDS(T, ...) void fieldsOf(const T &it) { __VA_ARGS__; }
  FIELDS(Range, F(begin), F(end), F(line), F(column), F(endLine))
  FIELDS(FunctionId, F(part), F(path))
  FIELDS(CycleChange, F(before), F(after))
  FIELDS(SiteVariant, F(spec), F(applies), F(reason))
  FIELDS(Site, F(transform), F(function), F(functionId), F(op), F(line), F(range), F(applies),
         field("reason", it.applies ? std::nullopt : std::optional(view::reasonOf(it, cpu))), F(variants), F(cycles), F(needsFastMath), F(cyclesWithFoldedWeights))
  FIELDS(StepOption, F(key), F(value))
  FIELDS(StepSpec, F(kind), F(name), F(options))
  FIELDS(SuggestedStep, F(title), F(step), F(range), F(reason))
  FIELDS(Fix, F(title), F(edits))
  FIELDS(Diagnostic, F(severity), F(file), F(range), F(message), F(fix))

  FIELDS(Point, F(x), F(y))
  FIELDS(Box, F(x), F(y), F(width), F(height))
  FIELDS(OpView, F(value), F(op), F(type), F(inlineOperands), F(text), F(range))
  FIELDS(OpPair, F(change), F(before), F(after))
  FIELDS(Node, F(change), F(removedTranspose), F(ops), F(opCount), F(group), F(openedFrom), F(beforeLabel), F(afterLabel), F(layers), F(region), F(box))
  FIELDS(Edge, F(from), F(to), F(kind), F(change), F(path), F(tip))
  FIELDS(Region, F(change), F(label), F(parent), F(box))
  FIELDS(Graph, F(width), F(height), F(nodes), F(edges), F(regions))
  FIELDS(DiffLine, F(kind), F(beforeLine), F(afterLine), F(text))
  FIELDS(Comparison, F(base), F(kept), F(changed), F(added), F(removed), F(removedTransposes), F(foldedTransposes), F(diff), F(graph), F(graphError))

  FIELDS(CycleShares, F(permute), F(memory), F(arithmetic), F(scalar), F(waits))
  FIELDS(RegisterDemand, F(shape), F(count), F(registers))
  FIELDS(Cause, F(kind), F(cycles), F(line), F(instruction), F(subject), F(stride), F(demand))
  FIELDS(HotLoop, F(begin), F(end), F(line), F(lmul), F(trips), F(tripsPerRun), F(cycles), F(cyclesPerTrip))
  FIELDS(LineCycles, F(line), F(cycles), F(cause))
  FIELDS(Work, F(operations), F(bytes), F(computeCycles), F(memoryCycles))
  FIELDS(Ceilings, F(operationsPerCycle), F(bytesPerCycle), F(cachedBytesPerCycle))
  FIELDS(AssemblyLine, F(text), F(line), F(executions), F(cycles), F(layer))
  FIELDS(Cost, F(cycles), F(coreCycles), F(peakBytes), F(instructions), F(permutes), F(shares), F(causes), F(seconds),
         field("assumptions", view::assumptionsOf(it)), F(assumed), F(assembly))
  FIELDS(Metric, F(name), F(value))
  FIELDS(Layer, F(line), F(op), F(label), F(kind), F(detail), F(shapes), F(range), F(row), F(fusedRows), F(fused), F(changed), F(cycles),
         F(causes), F(work), F(limitCycles), F(hotLoop), F(lines), F(vector), F(assumed), F(error), timeFields(it.measured))
  FIELDS(Chip, F(name), F(vectorBits), F(emulated))
  FIELDS(BoardRun, F(verdict), F(detail))
  FIELDS(Baseline, F(name), F(description), F(error))
  FIELDS(VariantCost, F(cpu), F(cycles), F(error), F(best), F(assumed))
  FIELDS(VariantRow, F(spec), F(costs), F(line))
  FIELDS(ChangedUse, F(kind), F(name), F(detail))
  FIELDS(Caveat, F(kind), field("text", view::textOf(it)), field("mayHideDifference", it.mayHideDifference()))
  FIELDS(DifferingOp, F(name), F(line), F(afterLine), F(suspected))
  FIELDS(Check, F(verdict), field("detail", view::detailOf(it)), F(runs), F(layers), F(changedBlocks), F(reachedBlocks), F(caveats),
         F(input), F(run), F(command), F(step), F(stepNumber), F(line), F(layer), F(op))

  FIELDS(InventoryEntry, F(name), F(id), F(line), F(change))
  FIELDS(ModuleChange, F(id), F(op), F(change), F(line), F(detail))
  FIELDS(Rewrite, F(function), F(functionId), F(line), F(op), field("summary", llvm::join(it.sentences, " ")))
  FIELDS(Step, F(number), F(kind), F(spec), F(title), F(rewrites), F(functions), F(line))
  FIELDS(Listing, field("version", it.report.version), field("sites", it.report.sites), field("offers", it.report.offers))
  // A report that is written has no failure, no catalog and no pending stage, but version 1 has their keys.
  FIELDS(Report, F(version), F(file), F(otherFile), F(cpu), F(memory), F(clock), F(ceilings), F(tool), F(beforeTool), field("failure", nullptr), F(diagnostics),
         field("catalog", nullptr), F(sites), F(offers), F(inventory), F(moduleChanges), F(functions), F(steps), F(idleSteps), F(edits), F(pending), F(textLoss),
         F(chip), F(benchmarkError))
  // clang-format on

  void timeFields(const std::optional<Measurement> &time) {
    field("measuredSeconds", time ? &time->seconds : nullptr);
    field("measuredSpread", time ? &time->spread : nullptr);
  }

  void fieldsOf(const Edit &it) {
    F(begin), F(end);
    // JSON can't hold bytes that are not UTF-8, and an edit must keep every byte of a comment.
    json::isUTF8(it.text) ? F(text) : out.attribute("text", json::Object{{"hex", llvm::toHex(it.text)}});
  }

  void fieldsOf(const SideReport &it) {
    F(ops), F(cost), F(metrics), F(layers), timeFields(it.measured);
    if (!it.cost)
      F(costError);
    const auto found = std::ranges::find(it.metrics, "multiplications", &Metric::name);
    field("multiplications", found == it.metrics.end() ? nullptr : &found->value);
  }

  void fieldsOf(const FunctionReport &it) {
    F(name), F(id), F(line), F(edited), F(changedUses), F(before), F(baselines);
    for (const Baseline &baseline : it.baselines)
      if (baseline.side)
        field(baseline.name, baseline.side);
    const auto stock = std::ranges::find(it.baselines, "stock", &Baseline::name);
    field("stockError", stock == it.baselines.end() ? "" : stock->error);
    if (!it.profiled)
      F(after);
    F(removedTransposes), F(foldedTransposes), F(check), F(variants), F(defaultLayoutLoss), F(board);
    // Programs find the comparisons with stock and with the input by their places, so other baselines follow
    // them.
    auto comparisons = llvm::to_vector(llvm::make_pointer_range(it.comparisons));
    std::ranges::stable_partition(
        comparisons, [](auto *each) { return each->base == "stock" || each->base == beforeSide; });
    field("comparisons", comparisons);
  }
#undef F
#undef FIELDS

  json::OStream &out;
  std::string cpu;
};

template <bool isPublic> std::string render(const auto &value, const std::string &cpu) {
  return jsonText([&](json::OStream &out) { JsonWriter<isPublic>(out, cpu).write(value); }, isPublic ? 2 : 0);
}

} // namespace

std::string jsonText(llvm::function_ref<void(json::OStream &)> write, unsigned indent) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  // JSON is written a character at a time.
  stream.SetBufferSize(512);
  json::OStream out(stream, indent);
  write(out);
  stream.flush();
  return text;
}

std::string writeJson(const Report &report) { return render<true>(report, report.cpu) + "\n"; }

std::string writeListingJson(const Report &report) {
  return render<true>(JsonWriter<true>::Listing{report}, report.cpu) + "\n";
}

std::string graphForPage(const Graph &graph) { return render<false>(graph, ""); }

} // namespace loupe::viz
