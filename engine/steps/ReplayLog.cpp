#include "engine/steps/ReplayLog.h"

#include "analysis/lowering/Extract.h"
#include "engine/compare/Changes.h"
#include "engine/compare/ModuleChanges.h"
#include "engine/steps/DumpReader.h"
#include "engine/text/Explain.h"
#include "engine/text/LogParts.h"

namespace loupe::engine {
namespace {

using llvm::ArrayRef;
using llvm::StringRef;
using text::Dump;
using text::DumpedModule;
using text::DumpedOp;
using PassNames = llvm::SmallSetVector<StringRef, 2>;

bool isInliner(const Dump &dump) {
  return dump.pass == "inline" || dump.pass == "Inliner" || dump.pass.ends_with("-inline");
}

/// Whether the function no longer calls one of its callees.
bool lostCallee(FunctionPair pair) {
  mlir::SymbolTableCollection tables;
  const analysis::DirectUses later = analysis::directUsesOf(pair.after->op, tables);
  return llvm::any_of(analysis::directUsesOf(pair.before->op, tables), [&](const auto &use) {
    return mlir::isa<mlir::FunctionOpInterface>(use.second) && !later.contains(use.first);
  });
}

/// Follows the dumps of one part of the input.
class PartReplayer {
public:
  PartReplayer(const text::LogPart &part, int index, int firstNumber, DumpReader &reader, Replay &result)
      : part(part), index(index), firstNumber(firstNumber), reader(reader), result(result) {
    for (const Dump &dump : part.dumps)
      resources.insert(dump.resources.begin(), dump.resources.end());
  }

  void run() {
    for (const Dump &dump : part.dumps) {
      if (reader.toolFault)
        return;
      if (dump.hasBadHeader)
        reader.warn(dump.line, "this header names no pass, so its dump is taken as one after " + dump.pass);
      for (const auto &[key, value] : dump.resources)
        resources[key] = value;
      if (dump.isOutermost || &dump == part.dumps.begin())
        findGroup(dump);
      if (dump.moment == Dump::AfterFailure)
        reader.warn(dump.line, "the pass " + dump.pass + " failed, so its dump is left out");
      else if (!dump.ir)
        leaveOut(dump, module.root, {.range = {.line = dump.line}, .message = "it is cut short"});
      else if (!now.version)
        start(dump);
      else
        follow(dump);
    }
  }

  /// Their versions are null if no dump could be read.
  PartVersion first, now;

private:
  void findGroup(const Dump &dump) {
    if (dump.isOutermost)
      lastModule = &dump;
    group.clear();
    const Dump *next = &dump + dump.isOutermost;
    for (; next != part.dumps.end() && !next->isOutermost; ++next)
      if (next->ir && next->moment != Dump::AfterFailure)
        group.push_back(next);
    nextModule = next == part.dumps.end() ? nullptr : next;
  }

  void leaveOut(const Dump &dump, DumpedOp &op, const Diagnostic &error) {
    op.unseenPasses.insert(dump.pass);
    reader.reportUnreadable(dump, error);
  }

  /// Reads the module as it stood at `dump`, from the dumps that follow. What they don't show comes from
  /// another moment, and may not fit.
  FileVersionPtr readAt(const Dump &dump, DumpedModule &found, std::optional<int> firstLine) {
    using enum DumpedModule::Keep;
    std::vector<const Dump *> later(llvm::lower_bound(group, &dump), group.end());
    const Dump *frame = nextModule ? nextModule : lastModule;
    for (const DumpedModule::Keep keep : {All, AllButFunctions, Nothing}) {
      found = DumpedModule::atFirstOf(later, frame, keep);
      if (FileVersionPtr version = frame ? reader.read(found.print(resources, firstLine)) : nullptr)
        return version;
    }
    // A function that can't be read must not take the others with it.
    if (firstLine)
      std::erase_if(later, [&](const Dump *it) { return it != &dump && !reader.canReadAlone(*it); });
    found = DumpedModule::atFirstOf(later, firstLine ? nullptr : frame, Nothing);
    return reader.read(found.print(resources, firstLine));
  }

  void start(const Dump &dump) {
    module = {};
    if (dump.isOutermost)
      DumpedModule::replace(module.root, dump);
    FileVersionPtr version;
    if (dump.isOutermost)
      version = reader.read(module.print(resources, dump.line));
    else if (nextModule || reader.canReadAlone(dump))
      version = readAt(dump, module, dump.line);
    if (!version) {
      reader.canReadAlone(dump);
      return reader.reportUnreadable(dump, reader.error);
    }
    first = now = {version, index, dump.line};
    noteStartOfPass(dump, *module.place(dump, group).back());
  }

  void follow(const Dump &dump) {
    DumpedModule next = module;
    std::vector<DumpedOp *> path = next.place(dump, group);
    const bool isStale =
        llvm::any_of(llvm::drop_end(path), [](DumpedOp *it) { return !it->unseenPasses.empty(); });
    // The log has not shown what a pass made of the module, and one function of it may not fit the old rest.
    if (isStale) {
      const FileVersionPtr version = readAt(dump, next, std::nullopt);
      if (!version) {
        reader.canReadAlone(dump);
        return leaveOut(dump, module.root, reader.error);
      }
      advance(dump, next, version);
      return noteStartOfPass(dump, *module.place(dump, group).back());
    }
    if (!dump.isOutermost && path.back()->source == &dump) {
      noteStartOfPass(dump, *path.back());
      module = std::move(next);
      return;
    }
    DumpedModule::replace(*path.back(), dump);
    const std::string text = next.print(resources);
    const FileVersionPtr version = text == module.print(resources) ? now.version : reader.read(text);
    if (version) {
      noteStartOfPass(dump, *path.back());
      return advance(dump, next, version);
    }
    const Diagnostic inModule = {.range = {.line = dump.line}, .message = reader.error.message};
    leaveOut(dump, *module.place(dump, group).back(), reader.canReadAlone(dump) ? inModule : reader.error);
  }

  void noteStartOfPass(const Dump &dump, DumpedOp &op) {
    // The dumps up to the pass's own are those of a pipeline that it runs.
    const bool endsInLog = dump.isOutermost && !group.empty() && nextModule &&
                           nextModule->moment == Dump::After && nextModule->pass == dump.pass;
    if (dump.moment == Dump::Before && !endsInLog)
      op.unseenPasses.insert(dump.pass);
  }

  /// The inliner's own dump, if `dump` may be the first to show its work: it runs a pipeline on each
  /// function.
  const Dump *inlinerAround(const Dump &dump) const {
    const auto endsPipeline = [](const Dump &it) {
      return isInliner(it) || (it.op.isModule() && it.subject.empty());
    };
    if (dump.moment == Dump::Before) {
      const auto earlier = llvm::reverse(ArrayRef(part.dumps.begin(), &dump));
      const auto begin = llvm::find_if(earlier, endsPipeline);
      return begin != earlier.end() && begin->moment == Dump::Before && isInliner(*begin) ? &*begin : nullptr;
    }
    const Dump *end = std::find_if(&dump, part.dumps.end(), endsPipeline);
    return end != part.dumps.end() && end->moment == Dump::After && isInliner(*end) &&
                   (end == &dump || end[-1].pass == dump.pass)
               ? end
               : nullptr;
  }

  /// The passes that may have made the changes between `module` and `next`.
  std::string passesBehind(const Dump &dump, DumpedModule &next, ArrayRef<FunctionPair> edited) {
    const auto wasInlined = [](FunctionPair it) { return it.before && (!it.after || lostCallee(it)); };
    if (const Dump *inliner = inlinerAround(dump); inliner && llvm::any_of(edited, wasInlined)) {
      // A callee's removal shows only in the next dump of the module, after passes that ran since.
      PassNames later;
      for (const FunctionPair &pair : edited)
        if (inliner < &dump && pair.before && !wasInlined(pair))
          for (const DumpedOp *op : module.find(pair.before->id.path))
            later.insert_range(op->unseenPasses);
      later.remove_if([&](StringRef it) { return it == inliner->pass || it == inliner[1].pass; });
      return later.empty() ? inliner->pass : llvm::join(later, ", ");
    }
    PassNames passes = module.root.unseenPasses;
    std::set<const Dump *> sources = {&dump};
    for (const FunctionPair &pair : edited) {
      const std::vector<std::string> &path = (pair.before ? pair.before : pair.after)->id.path;
      for (const DumpedOp *op : module.find(path))
        passes.insert_range(op->unseenPasses);
      // `readAt` takes functions from later dumps.
      if (const Dump *source = next.find(path).back()->source; pair.after && source > &dump)
        sources.insert(source);
    }
    for (const Dump *source : sources)
      if (source->moment == Dump::After)
        passes.insert(source->pass);
    if (passes.empty() && lastModule && lastModule != &dump && lastModule->moment == Dump::Before)
      passes.insert(lastModule->pass);
    return passes.empty() ? "the passes before " + dump.pass : llvm::join(passes, ", ");
  }

  Doubts doubtsOn(const Dump &dump, DumpedModule &next, ArrayRef<FunctionPair> edited) {
    Doubts doubts;
    for (const FunctionPair &pair : edited) {
      const Function &function = *(pair.before ? pair.before : pair.after);
      for (const DumpedOp *op : {module.find(function.id.path).back(), next.find(function.id.path).back()})
        if (op->isGuessed)
          doubts[function.name] = "the log does not say which @" + function.name + " each dump shows";
        else if (op->source && op->source->isInterrupted)
          doubts[function.name] =
              "other output interrupts the dump on line " + std::to_string(op->source->line);
      if (part.ambiguous.contains(&dump))
        doubts[function.name] = "the passes run twice, so this may be another @" + function.name +
                                ", as in a split file, or the work of passes that the log leaves out";
      else if (part.afterOutput.contains(&dump))
        doubts[function.name] =
            "a module is printed before this dump, so it may be the @" + function.name + " of another run";
    }
    return doubts;
  }

  void advance(const Dump &dump, DumpedModule &next, const FileVersionPtr &version) {
    StepResults::AppliedStep applied{
        .step = {.spec = dump.pass,
                 .kind = StepKind::Passes,
                 .number = firstNumber + static_cast<int>(&dump - part.dumps.begin()),
                 .line = dump.line},
        .isReprinted = true};
    std::vector<FunctionPair> edited;
    if (version != now.version) {
      applied.input = lastOutput ? lastOutput : reader.join({now});
      now = {version, index};
      applied.output = lastOutput = reader.join({now});
      edited =
          describeChanges(applied, /*followsInliner=*/dump.moment == Dump::Before && inlinerAround(dump));
    }
    if (!applied.step.rewrites.empty()) {
      applied.step.title = applied.step.spec = passesBehind(dump, next, edited);
      result.doubts[applied.step.number] = doubtsOn(dump, next, edited);
      result.results.applied.push_back(std::move(applied));
    } else if (dump.moment == Dump::After) {
      result.results.idleSteps.push_back(std::move(applied.step));
    }
    module = std::move(next);
  }

  /// Returns the functions that were edited, added or removed.
  static std::vector<FunctionPair> describeChanges(StepResults::AppliedStep &applied, bool followsInliner) {
    const std::vector<FunctionPair> pairs = pairVersions(*applied.input, *applied.output);
    const Changes changes(*applied.input, *applied.output, pairs, Sameness::OfIr);
    std::vector<FunctionPair> edited;
    for (const FunctionPair &pair : pairs) {
      const bool isEdited = !pair.before || !pair.after || changes.isEdited(pair);
      if (isEdited)
        edited.push_back(pair);
      else if (!changes.isChanged(pair))
        continue;
      const Function &function = *(pair.before ? pair.before : pair.after);
      applied.step.rewrites.push_back(
          {function.name,
           applied.step.line,
           (pair.before ? applied.input : applied.output)->spellingOf(function.op).str(),
           {!pair.before ? "The pass added this function."
            : !pair.after
                ? (followsInliner ? "The inliner removed this function." : "The pass removed this function.")
            : isEdited ? "The pass changed this function."
                       : "The pass changed what this function uses."},
           function.id});
    }
    for (const PlacedModuleChange &change : changesOutsideFunctions(*applied.input, *applied.output))
      applied.step.rewrites.push_back(change.asRewrite(applied.step.line));
    return edited;
  }

  const text::LogPart &part;
  int index;
  int firstNumber;
  DumpReader &reader;
  Replay &result;
  /// It holds only what could be read.
  DumpedModule module;
  FileVersionPtr lastOutput;
  /// A dump of one function lacks them, so they come from the nearest dump that has them.
  text::Resources resources;
  /// The dumps between two of the whole module. Either of those may be null.
  std::vector<const Dump *> group;
  const Dump *lastModule = nullptr;
  const Dump *nextModule = nullptr;
};

} // namespace

llvm::Expected<Replay> replayLog(const std::string &name, std::string_view log,
                                 const FileVersion::Reading &how, std::vector<Diagnostic> &diagnostics) {
  const std::vector<Dump> dumps = text::dumpsIn(log);
  if (dumps.empty())
    return llvm::createStringError(
        name + " " +
        text::whyNotText(log).value_or("holds no dump of a pass; `mlir-opt --mlir-print-ir-after-all` "
                                       "prints them to standard error"));
  DumpReader reader(name, log, how, diagnostics);
  Replay result;
  std::vector<PartVersion> firsts, lasts;
  for (const text::LogPart &part : text::splitIntoParts(dumps)) {
    if (part.isGuessed)
      reader.warn(part.dumps.front().line,
                  "the passes start again on other ops, so this is taken for the next part of a split file; "
                  "if it is not, log with --mlir-print-debuginfo");
    PartReplayer replayer(part, static_cast<int>(firsts.size()),
                          static_cast<int>(part.dumps.begin() - dumps.data()) + 1, reader, result);
    replayer.run();
    if (!replayer.first.version)
      continue;
    firsts.push_back(replayer.first);
    lasts.push_back(replayer.now);
  }
  if (reader.toolFault || firsts.empty())
    return llvm::createStringError(reader.toolFault.value_or("no dump of " + name + " can be read"));
  result.start = reader.join(firsts);
  result.results.output = reader.join(lasts);
  return result;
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
