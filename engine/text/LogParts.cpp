#include "engine/text/LogParts.h"

#include "support/text/Lexer.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

namespace loupe::text {
namespace {

using llvm::ArrayRef;
using llvm::StringRef;

std::vector<const PrintedOp *> functionsIn(const Dump &dump) {
  std::vector<const PrintedOp *> functions;
  dump.op.walk([&](const PrintedOp &op) {
    if (op.isFunction())
      functions.push_back(&op);
  });
  return functions;
}

/// Whether a pass that has run before could have made `later` of `earlier`: such a pass only tidies up.
bool mayDerive(const PrintedOp &later, const PrintedOp &earlier) {
  if (!later.location().empty() && !earlier.location().empty())
    return later.location() == earlier.location();
  llvm::StringMap<int> surplus;
  for (const auto &[op, sign] : {std::pair(&later, 1), {&earlier, -1}}) {
    Lexer lexer(op->text);
    for (StringRef token; !(token = lexer.next().trim('"')).empty();)
      if (llvm::isAlpha(token.front()) && token.contains('.') && !token.contains(".const"))
        surplus[token] += sign;
  }
  const auto signatureOf = [](const PrintedOp &op) { return op.text.split('\n').first; };
  return signatureOf(later) == signatureOf(earlier) &&
         llvm::all_of(surplus, [](const auto &it) { return it.second <= 0; });
}

/// The indices at which the order of the passes allows the pipeline to start again.
std::vector<size_t> restartsAmong(ArrayRef<const Dump *> dumps) {
  llvm::StringMap<std::pair<size_t, size_t>> extents;
  for (const auto &[index, dump] : llvm::enumerate(dumps))
    extents.try_emplace(dump->pass, index, index).first->second.second = index;
  size_t earliest = 1, latest = dumps.size();
  for (const auto &extent : extents) {
    earliest = std::max(earliest, extent.second.first + 1);
    latest = std::min(latest, extent.second.second);
  }
  // A part on which a pass fails lacks the later passes.
  const auto failed = [](const Dump *it) { return it->moment == Dump::AfterFailure; };
  const bool anyFailed = llvm::any_of(dumps, failed);
  std::vector<size_t> restarts;
  for (size_t index = 1; index < dumps.size(); ++index) {
    const Dump *dump = dumps[index], *previous = dumps[index - 1];
    if (dump->pass == dumps.front()->pass &&
        (dump->moment == Dump::Before) == (dumps.front()->moment == Dump::Before) &&
        (anyFailed || (earliest <= index && index <= latest)) &&
        (previous->pass == dumps.back()->pass || failed(previous) ||
         (failed(dumps.back()) && previous->pass != dump->pass)))
      restarts.push_back(index);
  }
  return restarts;
}

std::set<const Dump *> findRestarts(ArrayRef<Dump> dumps) {
  std::set<const Dump *> restarts;
  const auto all = llvm::to_vector(llvm::make_pointer_range(dumps));
  for (const size_t index : restartsAmong(all))
    restarts.insert(all[index]);
  // A part lacks the passes on functions or on nested modules if it has no such op.
  const auto anchorsOf = [](const Dump *it) {
    return std::pair(llvm::any_of(it->op.body, std::mem_fn(&PrintedOp::isFunction)),
                     llvm::any_of(it->op.body, std::mem_fn(&PrintedOp::isModule)));
  };
  const auto onModule =
      llvm::filter_to_vector(all, [](const Dump *it) { return it->isOutermost && it->subject.empty(); });
  // If the pipeline ends on the module, the dumps of nested ops after that open the next part.
  const auto startOfPart = [&](const Dump *start) {
    const Dump *module = start;
    const auto isOfPart = [&](const Dump &it) {
      return it.isOutermost
                 ? !it.subject.empty() && anchorsOf(&it) == anchorsOf(module)
                 : llvm::is_contained(llvm::map_range(module->op.body, std::mem_fn(&PrintedOp::symbol)),
                                      it.op.symbol);
    };
    while (onModule.back() == &dumps.back() && start != dumps.begin() && isOfPart(start[-1]))
      --start;
    return start;
  };
  for (const size_t index : restartsAmong(onModule))
    if (anchorsOf(onModule[index]) != anchorsOf(onModule[index - 1]))
      restarts.insert(startOfPart(onModule[index]));
  return restarts;
}

/// What the dumps of the current part have shown.
class PartSoFar {
public:
  void add(const Dump &dump) {
    if (dump.isOutermost) {
      module = &dump;
      isModuleCurrent = dump.moment == Dump::After;
      namesakes.clear();
    }
    for (const PrintedOp *function : functionsIn(dump)) {
      versions[function->symbol].push_back(function);
      namesakes[function->symbol] += dump.isOutermost;
    }
    if (dump.moment == Dump::Before || !hasBefore)
      ++passes[subjectOf(dump)][dump.pass];
    hasBefore |= dump.moment == Dump::Before;
  }

  /// Whether the dump can't be of the same input, wherever it stands in the pipeline.
  bool excludes(const Dump &dump) const {
    const auto functions = functionsIn(dump);
    const auto isKnown = [&](const PrintedOp *it) { return versions.contains(it->symbol); };
    if (dump.isOutermost && !versions.empty() && !functions.empty() && llvm::none_of(functions, isKnown))
      return true;
    // A pass on a function adds no other function.
    if (!dump.isOutermost && isModuleCurrent && !llvm::all_of(functions, isKnown))
      return true;
    if (dump.isOutermost && module && !dump.op.location().empty() && !module->op.location().empty())
      return dump.op.location() != module->op.location();
    const auto isElsewhere = [&](const PrintedOp *function) {
      return isKnown(function) && !function->location().empty() &&
             llvm::none_of(versions.at(function->symbol), [&](const PrintedOp *it) {
               return it->location().empty() || it->location() == function->location();
             });
    };
    if (module)
      return llvm::any_of(functions, isElsewhere);
    // The first module may hold namesakes that no dump has shown yet.
    return dump.isOutermost && llvm::any_of(functions, [&](const PrintedOp *function) {
             return llvm::all_of(functions, [&](const PrintedOp *it) {
               return it->symbol != function->symbol || isElsewhere(it);
             });
           });
  }

  /// Whether the passes have yet to reach the dump's function, or one of its name.
  bool awaits(const Dump &dump) const {
    const StringRef subject = subjectOf(dump);
    const auto found = passes.find(subject);
    if (found == passes.end())
      return !module || versions.contains(subject);
    return llvm::any_of(found->second, [&](const auto &it) { return it.second < namesakes.lookup(subject); });
  }

  bool mayLeadTo(const PrintedOp &function) const {
    const auto found = versions.find(function.symbol);
    return found == versions.end()
               ? !module
               : llvm::any_of(found->second, [&](const PrintedOp *it) { return mayDerive(function, *it); });
  }

  /// Without a module, two functions of one name show only in that each pass runs twice.
  bool mayHaveNamesake(const Dump &dump) const {
    return !module && passes.contains(subjectOf(dump)) &&
           llvm::all_of(passes.at(subjectOf(dump)), [](const auto &it) { return it.second > 1; });
  }

  bool knows(const PrintedOp &function) const { return versions.contains(function.symbol); }

private:
  static StringRef subjectOf(const Dump &dump) {
    return dump.subject.empty() ? dump.op.symbol : dump.subject;
  }

  const Dump *module = nullptr;
  bool isModuleCurrent = false;
  bool hasBefore = false;
  llvm::StringMap<std::vector<const PrintedOp *>> versions;
  /// How many functions of each name the last module holds.
  llvm::StringMap<int> namesakes;
  /// How often each pass has run on each symbol.
  llvm::StringMap<llvm::StringMap<int>> passes;
};

/// The first dump of each symbol, up to the first of the whole module.
std::vector<const Dump *> openingOf(ArrayRef<Dump> dumps) {
  std::vector<const Dump *> opening;
  llvm::StringSet<> seen;
  for (const Dump &dump : dumps) {
    if (dump.isOutermost && !opening.empty())
      break;
    if (seen.insert(dump.op.symbol).second)
      opening.push_back(&dump);
    if (dump.isOutermost)
      break;
  }
  return opening;
}

} // namespace

std::vector<LogPart> splitIntoParts(ArrayRef<Dump> dumps) {
  const std::set<const Dump *> restarts = findRestarts(dumps);
  std::vector<LogPart> parts(1);
  PartSoFar soFar;
  size_t begin = 0;
  const auto endPart = [&](size_t end) {
    parts.back().dumps = dumps.slice(begin, end - begin);
    for (const Dump &dump : parts.back().dumps)
      if (soFar.mayHaveNamesake(dump))
        parts.back().ambiguous.insert(&dump);
    begin = end;
    soFar = {};
  };
  for (const auto &[index, dump] : llvm::enumerate(dumps)) {
    if (soFar.excludes(dump)) {
      endPart(index);
      parts.emplace_back();
    } else if (restarts.contains(&dump) && !soFar.awaits(dump)) {
      const std::vector<const Dump *> opening = openingOf(dumps.drop_front(index));
      std::vector<const PrintedOp *> functions;
      for (const Dump *each : opening)
        llvm::append_range(functions, functionsIn(*each));
      if (llvm::all_of(functions, [&](const PrintedOp *it) { return soFar.mayLeadTo(*it); })) {
        parts.back().ambiguous.insert(opening.begin(), opening.end());
      } else {
        const bool isGuessed = llvm::all_of(
            functions, [&](const PrintedOp *it) { return soFar.knows(*it) && it->location().empty(); });
        endPart(index);
        parts.push_back({.isGuessed = isGuessed});
      }
    }
    if (index > begin && dumps[index - 1].precedesOutput)
      parts.back().afterOutput.insert_range(openingOf(dumps.drop_front(index)));
    soFar.add(dump);
  }
  endPart(dumps.size());
  return parts;
}

} // namespace loupe::text
