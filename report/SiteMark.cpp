#include "report/SiteMark.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include <bit>

namespace loupe {
namespace {

using Words = std::array<uint64_t, sizeof(SiteMark) / sizeof(uint64_t)>;

/// Ignores whitespace, because a moved op is reindented. The hash has 52 bits, so that JSON numbers hold it.
int64_t hashOf(std::string text) {
  std::erase_if(text, llvm::isSpace);
  return static_cast<int64_t>(llvm::xxh3_64bits(text) >> 12U);
}

/// The one op that passes the test, if just one does.
std::optional<int64_t> only(const std::map<int64_t, SiteMark> &marks, const auto &test) {
  const auto passing = llvm::make_filter_range(marks, [&](const auto &it) { return test(it.second); });
  return llvm::hasSingleElement(passing) ? std::optional(passing.begin()->first) : std::nullopt;
}

} // namespace

std::map<int64_t, SiteMark> marksOf(llvm::ArrayRef<Site> sites) {
  std::map<int64_t, SiteMark> marks;
  for (const Site &site : sites)
    marks[site.range.begin] = {
        .text = static_cast<uint64_t>(site.textHash),
        .head = static_cast<uint64_t>(site.headHash),
        .function = llvm::xxh3_64bits(std::to_string(site.functionId.part) + spell(site.functionId))};
  std::map<std::pair<uint64_t, uint64_t>, uint64_t> inFunction;
  std::map<uint64_t, uint64_t> inFile;
  uint64_t count = 0, sum = 0;
  for (auto &[begin, mark] : marks) {
    mark.inFunction.index = inFunction[{mark.text, mark.function}]++;
    mark.inFile.index = inFile[mark.text]++;
    mark.overall.index = count++;
    sum += mark.text;
  }
  for (auto &[begin, mark] : marks) {
    mark.inFunction.count = inFunction[{mark.text, mark.function}];
    mark.inFile.count = inFile[mark.text];
    mark.overall.count = count;
    mark.others = sum - mark.text;
  }
  return marks;
}

std::map<int64_t, SiteMark> marksOf(llvm::ArrayRef<SuggestedStep> commands) {
  std::vector<Site> sites;
  for (const SuggestedStep &command : commands)
    sites.push_back({.range = {.begin = std::ssize(sites) + 1}, .textHash = command.textHash});
  return marksOf(sites);
}

std::optional<int64_t> follow(const SiteMark &mark, const std::map<int64_t, SiteMark> &marks) {
  const auto isUnchanged = [&](const SiteMark &it) { return it.text == mark.text; };
  const auto isInItsFunction = [&](const SiteMark &it) {
    return isUnchanged(it) && it.function == mark.function;
  };
  if (llvm::any_of(llvm::make_second_range(marks), isInItsFunction))
    return only(marks,
                [&](const SiteMark &it) { return isInItsFunction(it) && it.inFunction == mark.inFunction; });
  // The op's function was renamed or moved. If that function still exists, an identical op may have taken the
  // op's rank.
  if (const auto moved = only(marks, [&](const SiteMark &it) {
        return isUnchanged(it) && it.inFile == mark.inFile &&
               (it.inFile.count == 1 ||
                (it.overall == mark.overall && llvm::none_of(marks, [&](const auto &any) {
                   return any.second.function == mark.function;
                 })));
      }))
    return moved;
  // The op was edited, either alone or with others while it kept its result names. A copy of another op does
  // not count.
  return only(marks, [&](const SiteMark &it) {
    return it.overall == mark.overall && it.function == mark.function && it.inFunction.count == 1 &&
           (it.others == mark.others || (it.head == mark.head && mark.head != 0));
  });
}

std::string spell(const SiteMark &mark) {
  return llvm::join(
      llvm::map_range(std::bit_cast<Words>(mark), [](uint64_t it) { return llvm::utohexstr(it); }), ".");
}

std::optional<SiteMark> parseMark(llvm::StringRef spelling) {
  Words words{};
  const auto read = [](llvm::StringRef digits, uint64_t &word) { return llvm::to_integer(digits, word, 16); };
  if (!llvm::all_of_zip(llvm::to_vector(llvm::split(spelling, '.')), words, read))
    return std::nullopt;
  return std::bit_cast<SiteMark>(words);
}

void hashSites(llvm::MutableArrayRef<Site> sites, std::string_view text) {
  for (auto [index, site] : llvm::enumerate(sites)) {
    // An edit of a site inside it is no edit of its own.
    std::string own;
    int64_t at = site.range.begin;
    for (const Site &later : sites.drop_front(index)) {
      if (later.range.begin >= site.range.end)
        break;
      if (later.range.begin > at)
        own += text.substr(at, later.range.begin - at);
      if (later.range.begin > site.range.begin)
        at = std::max(at, later.range.end);
    }
    own += text.substr(at, site.range.end - at);
    const llvm::StringRef results = llvm::StringRef(own).split('=').first;
    // A printer's `%3` names nothing.
    if (results.size() > 1 && results[0] == '%' && !llvm::isDigit(results[1]))
      site.headHash = hashOf(results.str() + site.op);
    site.textHash = hashOf(std::move(own));
  }
}

void hashCommands(llvm::MutableArrayRef<SuggestedStep> commands, std::string_view text) {
  for (SuggestedStep &command : commands)
    command.textHash =
        hashOf(std::string(text.substr(command.range.begin, command.range.end - command.range.begin)));
}

} // namespace loupe
