#include "engine/text/DumpedModule.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace loupe::text {
namespace {

using llvm::ArrayRef;
using llvm::StringRef;
using Path = std::vector<DumpedOp *>;

bool isModule(const DumpedOp &op) { return op.printed && op.printed->isModule(); }

bool isSamePass(const Dump &a, const Dump &b) { return a.pass == b.pass && a.moment == b.moment; }

/// A pass may have turned the function into one of another dialect, so the op's name does not count.
void collectNamesakes(const Dump &dump, Path &path, std::vector<Path> &found) {
  for (DumpedOp &op : path.back()->body) {
    path.push_back(&op);
    if (op.symbol == dump.op.symbol && isModule(op) == dump.op.isModule() &&
        (!op.symbol.empty() || (op.printed && op.printed->name == dump.op.name)))
      found.push_back(path);
    collectNamesakes(dump, path, found);
    path.pop_back();
  }
}

/// Picks among the ops of one name. Without threads, passes take them in their order, but with threads they
/// need not. So a choice is certain only where the text agrees with the order, or leaves no doubt.
Path chooseAmong(std::vector<Path> namesakes, const Dump &dump, ArrayRef<const Dump *> group) {
  const auto isAtSameLocation = [&](const Path &it) {
    return it.back()->printed && it.back()->printed->location() == dump.op.location();
  };
  if (!dump.op.location().empty() && llvm::count_if(namesakes, isAtSameLocation) == 1)
    return *llvm::find_if(namesakes, isAtSameLocation);

  const size_t turns = llvm::divideCeil(
      llvm::count_if(
          group, [&](const Dump *it) { return it->op.symbol == dump.op.symbol && isSamePass(*it, dump); }),
      namesakes.size());
  std::vector<int64_t> distances;
  std::vector<size_t> waiting;
  for (const auto &[index, path] : llvm::enumerate(namesakes)) {
    const DumpedOp &op = *path.back();
    const auto own =
        llvm::filter_to_vector(op.history, [&](const auto &it) { return isSamePass(*it.first, dump); });
    if (own.size() < turns)
      waiting.push_back(index);
    // What a pass makes of two functions may be more alike than either is to its input.
    const PrintedOp *input = own.size() < turns || own.empty() ? op.printed : own.back().second;
    distances.push_back(distanceBetween(dump.op, input ? *input : PrintedOp()));
  }
  const size_t inOrder = waiting.empty() ? 0 : waiting.front();
  const auto nearest = static_cast<size_t>(llvm::min_element(distances) - distances.begin());
  const auto unchanged = llvm::find_if(waiting, [&](size_t it) { return distances[it] == 0; });
  if (unchanged != waiting.end())
    return namesakes[*unchanged];
  const size_t chosen = 2 * distances[nearest] < distances[inOrder] ? nearest : inOrder;
  if (chosen != inOrder || nearest != inOrder || llvm::count(distances, distances[nearest]) > 1 ||
      llvm::any_of(namesakes, [](const Path &it) { return it.back()->isGuessed; }))
    for (const Path &path : namesakes)
      path.back()->isGuessed = true;
  return namesakes[chosen];
}

/// Gives a symbol that the frame has lost a place in each module that names it.
void addPlacesFor(StringRef symbol, DumpedOp &module) {
  for (DumpedOp &op : module.body)
    addPlacesFor(symbol, op);
  if (llvm::any_of(module.body, [&](const DumpedOp &it) {
        return it.printed && !isModule(it) && it.printed->text.contains(("@" + symbol).str());
      }))
    module.body.emplace_back().symbol = symbol;
}

void tidy(DumpedOp &module, const Dump *frame, DumpedModule::Keep keep) {
  using enum DumpedModule::Keep;
  std::erase_if(module.body, [&](const DumpedOp &it) {
    return !it.printed || (it.source == frame && !isModule(it) &&
                           (keep == Nothing || (keep == AllButFunctions && it.printed->isFunction())));
  });
  // Modules keep their order, by which those without a name are known.
  std::ranges::stable_sort(module.body, {}, [&](const DumpedOp &it) {
    return isModule(it) ? INT_MAX - 1 : it.source == frame ? INT_MAX : it.printed->line;
  });
  for (DumpedOp &op : module.body) {
    op.history.clear();
    tidy(op, frame, keep);
  }
}

class Printer {
public:
  explicit Printer(std::optional<int> line) : line(line) {}

  void print(const DumpedOp &op, size_t indent) {
    if (line && op.printed && op.source->isOutermost == startsWithModule)
      for (; *line < op.printed->line; ++*line)
        text += '\n';
    if (op.printed)
      write(op.printed->text, op.printed->indent, indent);
    for (const DumpedOp &inner : op.body)
      print(inner, indent + 2);
    if (op.printed && !op.printed->closing.empty())
      write(op.printed->closing, 0, indent);
  }

  std::string text;
  /// Otherwise, a dump of the whole module is only the frame, and comes later in the log.
  bool startsWithModule = true;

private:
  void write(StringRef lines, size_t oldIndent, size_t indent) {
    for (const StringRef each : llvm::split(lines, '\n')) {
      text.append(each.empty() ? 0 : indent, ' ');
      text += each.substr(std::min(each.find_first_not_of(' '), oldIndent));
      text += '\n';
      if (line)
        ++*line;
    }
  }

  std::optional<int> line;
};

} // namespace

DumpedOp::DumpedOp(const PrintedOp &printed, const Dump *source)
    : printed(&printed), source(source), symbol(printed.symbol) {
  for (const PrintedOp &inner : printed.body)
    body.emplace_back(inner, source);
}

void DumpedOp::walk(llvm::function_ref<void(DumpedOp &)> visit) {
  visit(*this);
  for (DumpedOp &inner : body)
    inner.walk(visit);
}

DumpedModule DumpedModule::atFirstOf(ArrayRef<const Dump *> dumps, const Dump *frame, Keep keep) {
  DumpedModule module;
  if (frame)
    module.root = {frame->op, frame};
  module.isRewinding = true;
  for (const Dump *dump : llvm::reverse(dumps))
    replace(*module.place(*dump, dumps).back(), *dump);
  module.isRewinding = false;
  tidy(module.root, frame, keep);
  return module;
}

Path DumpedModule::place(const Dump &dump, ArrayRef<const Dump *> group) {
  Path path = {&root};
  if (dump.isOutermost)
    return path;
  std::vector<Path> namesakes;
  collectNamesakes(dump, path, namesakes);
  if (namesakes.empty() && !dump.op.isModule() && !dump.op.symbol.empty() &&
      llvm::any_of(root.body, isModule)) {
    addPlacesFor(dump.op.symbol, root);
    collectNamesakes(dump, path, namesakes);
  }
  if (namesakes.empty()) {
    // Each of the modules may have had one.
    const bool isGuessed = !dump.op.isModule() && llvm::count_if(root.body, isModule) > 1;
    path.push_back(&root.body.emplace_back());
    path.back()->symbol = dump.op.symbol;
    path.back()->isGuessed = isGuessed;
    return path;
  }
  const auto own = llvm::find_if(namesakes, [&](const Path &it) { return it.back()->source == &dump; });
  if (isRewinding)
    std::ranges::reverse(namesakes);
  path = namesakes.size() == 1    ? namesakes.front()
         : own != namesakes.end() ? *own
                                  : chooseAmong(namesakes, dump, group);
  path.back()->history.emplace_back(&dump, path.back()->printed);
  return path;
}

void DumpedModule::replace(DumpedOp &op, const Dump &dump) {
  DumpedOp shown(dump.op, &dump);
  if (!dump.isOutermost) {
    shown.history = std::move(op.history);
    shown.walk([&](DumpedOp &it) { it.isGuessed = op.isGuessed; });
  }
  op = std::move(shown);
}

Path DumpedModule::find(ArrayRef<std::string> path) {
  Path found = {&root};
  for (const std::string &symbol : path) {
    std::vector<DumpedOp> &body = found.back()->body;
    int unnamed = 0;
    const auto next = llvm::find_if(body, [&](const DumpedOp &it) {
      return symbol ==
             (it.symbol.empty() && isModule(it) ? "#" + std::to_string(unnamed++) : it.symbol.str());
    });
    if (next == body.end())
      break;
    found.push_back(&*next);
  }
  return found;
}

std::string DumpedModule::print(const Resources &resources, std::optional<int> firstLine) const {
  Printer printer(firstLine);
  printer.startsWithModule = root.source && root.source->line == firstLine;
  printer.print(root, 0);
  std::map<StringRef, std::vector<std::string>> used;
  for (const auto &[name, value] : resources)
    if (StringRef(printer.text).contains(name.second))
      used[name.first].push_back("      " + name.second + ": " + value);
  const auto sections = llvm::map_to_vector(used, [](const auto &it) {
    return "    " + it.first.str() + ": {\n" + llvm::join(it.second, ",\n") + "\n    }";
  });
  if (!sections.empty())
    printer.text += "{-#\n  dialect_resources: {\n" + llvm::join(sections, ",\n") + "\n  }\n#-}\n";
  return std::move(printer.text);
}

} // namespace loupe::text
