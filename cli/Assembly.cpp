#include "cli/Assembly.h"

#include "cli/Terminal.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <set>

namespace loupe::cli {
namespace {

/// Sides and layers are compiled apart, and so repeat each other's labels.
class UniqueLabels {
public:
  std::string rename(llvm::StringRef line) {
    if (!llvm::isSpace(line.front()) && !line.starts_with(".LBB"))
      return beginFunction(line.drop_back());
    // An assembler insists on a definition of any other symbol that starts with `.L`.
    std::string text;
    for (size_t at = line.find(".L"); at != llvm::StringRef::npos; at = line.find(".L")) {
      const bool startsSymbol = at == 0 || llvm::StringRef(" (\t").contains(line[at - 1]);
      text += line.take_front(at);
      line = line.drop_front(at + 2);
      text += !startsSymbol ? ".L"
                            : llvm::formatv("{0}{1}_", line.starts_with("BB") ? ".L" : "L", functions).str();
    }
    return text + line.str();
  }

private:
  std::string beginFunction(llvm::StringRef name) {
    ++functions;
    const std::string label =
        names.insert(name.str()).second ? name.str() : llvm::formatv("{0}.{1}", name, functions).str();
    const bool plain = !llvm::isDigit(label.front()) && llvm::all_of(label, [](char it) {
      return llvm::isAlnum(it) || it == '_' || it == '.';
    });
    return (plain ? label : '"' + label + '"') + ":";
  }

  int functions = 0;
  std::set<std::string> names;
};

std::string instructionsOf(const SideReport &side, const Cost &cost, bool isAfter, UniqueLabels &labels) {
  std::map<size_t, std::string> hotLoops;
  for (const Layer &layer : side.layers)
    if (layer.hotLoop)
      hotLoops.try_emplace(layer.hotLoop->begin,
                           view::layerName(layer) + ". " + view::notesOn(layer, isAfter).hotLoop);
  std::string text;
  const std::vector<double> heat = view::heatOfAssembly(cost);
  for (const auto &[index, line] : llvm::enumerate(cost.assembly)) {
    if (const auto loop = hotLoops.find(index); loop != hotLoops.end())
      text += "# " + printable(loop->second) + "\n";
    std::string code = labels.rename(line.text);
    if (llvm::isSpace(code.front()))
      code = llvm::formatv("{0,-44} # {1,-26} {2,18} {3}", code,
                           llvm::formatv("×{0}, line {1}", withCommas(line.executions), line.line).str(),
                           counted(line.cycles, "cycle"), view::barOf(heat[index], 8));
    text += llvm::StringRef(code).rtrim().str() + "\n";
  }
  return text;
}

} // namespace

std::string assemblyListing(const view::ReportView &report) {
  std::string text = "# " + std::string(view::estimateCaveat) + "\n";
  UniqueLabels labels;
  for (const view::FunctionView &function : report.functions)
    for (const view::SideView &shown : function.sides) {
      const SideReport &side = *shown.report;
      text +=
          llvm::formatv("\n# {0}, {1}, on {2}: ", printable(function.name), shown.label, report.source.cpu);
      if (!side.cost) {
        text += "no cost: " + printable(side.costError) + "\n";
        continue;
      }
      text += shown.hasTotals ? counted(side.cost->cycles, "cycle") + ", " +
                                    counted(side.cost->instructions, "instruction") + "\n"
                              : "the after side, with other code for some layers\n";
      text += instructionsOf(side, *side.cost, shown.name == afterSide, labels);
    }
  return text;
}

} // namespace loupe::cli
