#include "engine/steps/ReplayLog.h"

#include "engine/compare/Changes.h"
#include "engine/text/PassLog.h"

namespace loupe::engine {
namespace {

using llvm::StringRef;
using mlir::Operation;
using text::Dump;

/// Each line but the first moves right, as the printer indents what is inside a module.
std::string indented(StringRef ir, int by) {
  return llvm::join(llvm::split(ir, '\n'), "\n" + std::string(by, ' '));
}

StringRef symbolTextOf(Operation *op) {
  const mlir::StringAttr name = symbolOf(op);
  return name ? name.getValue() : "";
}

const Part &onlyPartOf(const FileVersion &version) { return *version.parts().front().part; }

/// The ops inside the outer module that the dump may be of.
llvm::SmallVector<Operation *> namesakesOf(const Dump &dump, const FileVersion &version) {
  llvm::SmallVector<Operation *> found;
  const Part &part = onlyPartOf(version);
  Operation *top = part.top(*part.root);
  top->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) {
    if (op != top && part.find(op) && symbolTextOf(op) == dump.symbol &&
        version.spellingOf(op).ends_with(dump.op) && !(dump.isModule() && dump.symbol.empty()))
      found.push_back(op);
    return mlir::isa<mlir::FunctionOpInterface>(op) ? mlir::WalkResult::skip() : mlir::WalkResult::advance();
  });
  return found;
}

class Replayer {
public:
  Replayer(const std::string &name, std::string_view log, const FileVersion::Reading &how,
           std::vector<Diagnostic> &diagnostics)
      : name(name), lines(log), dumps(text::dumpsIn(log)), how(how), diagnostics(diagnostics) {}

  llvm::Expected<Replay> run() {
    if (dumps.empty())
      return llvm::createStringError(name + " holds no dump of a pass; `mlir-opt --mlir-print-ir-after-all` "
                                            "prints them to standard error");
    for (size_t index = 0; index < dumps.size() && !toolFault; ++index) {
      const Dump &dump = dumps[index];
      if (dump.moment == Dump::AfterFailure)
        warn(dump.line, "the pass " + dump.pass + " failed, so its dump is left out");
      else if (dump.ir.empty())
        leaveOut(dump, dump.line, "it is cut short");
      else if (!result.start)
        start(index);
      else if (!inStart.contains(index))
        follow(dump, static_cast<int>(index) + 1);
      if (dump.moment == Dump::Before)
        running[dump.symbol] = running[""] = dump.pass;
      else
        running.clear();
    }
    if (toolFault || !result.start)
      return llvm::createStringError(toolFault.value_or("no dump of " + name + " can be read"));
    return std::move(result);
  }

private:
  void warn(int line, std::string message) {
    diagnostics.push_back(
        {Severity::Warning, name, lines.range(lines.startOf(line), lines.startOf(line)), std::move(message)});
  }

  void leaveOut(const Dump &dump, int line, const std::string &cause) {
    if (result.start && dump.moment == Dump::After)
      unread.push_back(dump.pass);
    if (causes.insert(cause).second)
      warn(line, "a dump of " + dump.pass + " is left out, as is any other with this cause: " + cause);
  }

  /// Null if the text has an error, which is then in `error`.
  FileVersionPtr read(std::string text) {
    FileVersion::Reading reading = how;
    reading.like = result.results.output.get();
    llvm::Expected<FileVersionPtr> version =
        FileVersion::read(name, std::make_shared<std::string>(std::move(text)), reading);
    if (!version) {
      error = {.message = llvm::toString(version.takeError())};
      if (how.tool)
        toolFault = error.message;
      return nullptr;
    }
    for (const Diagnostic &diagnostic : (*version)->diagnostics())
      if (diagnostic.severity == Severity::Error || !onlyPartOf(**version).root) {
        error = diagnostic;
        return nullptr;
      }
    return *version;
  }

  void start(size_t first) {
    std::string text;
    std::set<std::pair<StringRef, StringRef>> seen;
    std::set<size_t> taken;
    size_t next = first;
    for (int line = 1; next < dumps.size() && (next == first || !dumps[next].isModule()); ++next) {
      const Dump &dump = dumps[next];
      if (dump.ir.empty() || dump.moment == Dump::AfterFailure || !seen.emplace(dump.op, dump.symbol).second)
        continue;
      text +=
          std::string(dump.irLine - line, '\n') + (dump.isModule() ? dump.ir : "  " + indented(dump.ir, 2));
      line = dump.irLine + static_cast<int>(StringRef(dump.ir).count('\n'));
      taken.insert(next);
      if (dump.isModule())
        break;
    }
    FileVersionPtr version = read(text + "\n");
    if (const Diagnostic alone = error; !version && !dumps[first].isModule() && next < dumps.size()) {
      version = read(text + "\n" + symbolsOf(dumps[next], seen));
      error = alone;
    }
    if (!version)
      return leaveOut(dumps[first], error.range.line > 0 ? error.range.line : dumps[first].line,
                      error.message);
    result.start = result.results.output = version;
    inStart = std::move(taken);
  }

  /// Dumps of functions lack the globals that they use. The first dump of the module has them.
  std::string symbolsOf(const Dump &module, const std::set<std::pair<StringRef, StringRef>> &present) {
    std::string text;
    if (const FileVersionPtr version = read(module.ir))
      for (Operation &op : onlyPartOf(*version).top(*onlyPartOf(*version).root))
        if (const StringRef symbol = symbolTextOf(&op);
            !symbol.empty() && llvm::none_of(present, [&](const auto &it) { return it.second == symbol; }))
          text += "  " + std::string(version->textOf(&op)) + "\n";
    return text;
  }

  /// Puts the dump where its op stands, or at the end of the module.
  Edit editFor(const Dump &dump) {
    const FileVersion &now = *result.results.output;
    const Part &part = onlyPartOf(now);
    if (const auto namesakes = namesakesOf(dump, now); !namesakes.empty()) {
      // A pass goes through the ops of one name in their order.
      const size_t turn = turns[{dump.symbol, dump.pass, dump.moment}]++;
      const Range range = *now.rangeOf(namesakes[turn % namesakes.size()]);
      return {range.begin, range.end, indented(dump.ir, range.column - 1)};
    }
    if (dump.isModule())
      return {0, std::ssize(now.text()), dump.ir + "\n"};
    const int64_t end =
        part.wrapped ? static_cast<int64_t>(startOfLine(now.text(), now.rangeOf(part.top(*part.root))->end))
                     : std::ssize(now.text());
    return {end, end, "  " + indented(dump.ir, 2) + "\n"};
  }

  void follow(const Dump &dump, int number) {
    StepResults::AppliedStep applied{
        .step = {.spec = dump.pass, .kind = StepKind::Passes, .number = number, .line = dump.line},
        .input = result.results.output,
        .output = result.results.output,
        .isReprinted = true};
    if (const Edit edit = editFor(dump); !spellsTheSame(applied.input->text(), {edit})) {
      applied.output = read(applyEdits(applied.input->text(), {edit}));
      if (!applied.output) {
        const int within = error.range.line - applied.input->lines().lineAt(edit.begin);
        const bool isInDump = within >= 0 && within <= static_cast<int>(StringRef(dump.ir).count('\n'));
        return leaveOut(dump, isInDump ? dump.irLine + within : dump.line, error.message);
      }
      describeChanges(applied);
      result.results.output = applied.output;
    }
    if (!applied.step.rewrites.empty()) {
      if (dump.moment == Dump::Before)
        applied.step.spec =
            running.lookup(dump.symbol).empty() ? running.lookup("") : running.lookup(dump.symbol);
      if (applied.step.spec.empty())
        applied.step.spec = "the passes before " + dump.pass;
      unread.push_back(applied.step.spec);
      applied.step.title = applied.step.spec = llvm::join(unread, ", ");
      result.results.applied.push_back(std::move(applied));
    } else if (dump.moment == Dump::After) {
      result.results.idleSteps.push_back(std::move(applied.step));
    }
    unread.clear();
  }

  static void describeChanges(StepResults::AppliedStep &applied) {
    const std::vector<FunctionPair> pairs = pairVersions(*applied.input, *applied.output);
    const Changes changes(*applied.input, *applied.output, pairs, Sameness::OfIr);
    const auto isEdited = [&](FunctionPair it) { return !it.before || !it.after || changes.isEdited(it); };
    // Callers are named only where nothing else would be, as when a global changed.
    const bool anyEdited = llvm::any_of(pairs, isEdited);
    for (const FunctionPair &pair : pairs) {
      if (anyEdited ? !isEdited(pair) : !changes.isChanged(pair))
        continue;
      const Function &function = *(pair.before ? pair.before : pair.after);
      applied.step.rewrites.push_back(
          {function.name,
           applied.step.line,
           (pair.before ? applied.input : applied.output)->spellingOf(function.op).str(),
           {!pair.before  ? "The pass added this function."
            : !pair.after ? "The pass removed this function."
                          : "The pass changed this function, or what it uses."},
           function.id});
    }
  }

  const std::string &name;
  LineIndex lines;
  std::vector<Dump> dumps;
  FileVersion::Reading how;
  std::vector<Diagnostic> &diagnostics;
  Replay result;
  std::set<size_t> inStart;
  Diagnostic error;
  std::optional<std::string> toolFault;
  llvm::StringSet<> causes;
  /// The passes since the last dump that could be read.
  std::vector<std::string> unread;
  /// By symbol, the pass whose dump from before it was the last. Under "", that of any symbol.
  llvm::StringMap<std::string> running;
  std::map<std::tuple<std::string, std::string, Dump::Moment>, size_t> turns;
};

} // namespace

llvm::Expected<Replay> replayLog(const std::string &name, std::string_view log,
                                 const FileVersion::Reading &how, std::vector<Diagnostic> &diagnostics) {
  return Replayer(name, log, how, diagnostics).run();
}

void narrow(StepResults &results, const SiteFilter &filter) {
  for (StepResults::AppliedStep &applied : results.applied) {
    std::erase_if(applied.step.rewrites, [&](const Rewrite &it) { return !filter.admits(it.functionId); });
    if (applied.step.rewrites.empty())
      results.idleSteps.push_back(applied.step);
  }
  std::erase_if(results.applied, [](const StepResults::AppliedStep &it) { return it.step.rewrites.empty(); });
  std::ranges::sort(results.idleSteps, {}, &Step::number);
}

} // namespace loupe::engine
