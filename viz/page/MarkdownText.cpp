#include "viz/page/MarkdownText.h"

#include "support/text/Numbers.h"
#include "support/text/Shorten.h"

#include <llvm/ADT/StringExtras.h>

namespace loupe::viz::markdown {
namespace {

using namespace view;

constexpr size_t longestText = 1'000;
/// Enough for "… and 1,000,000 more lines, left out for length."
constexpr size_t omissionBytes = 80;

std::string oneLine(std::string_view text) {
  return shortened(llvm::join(llvm::map_range(llvm::split(text, '\t'), printable), "\t"), longestText);
}

size_t longestBacktickRun(std::string_view text) {
  size_t longest = 0;
  size_t run = 0;
  for (const char byte : text) {
    run = byte == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return longest;
}

bool needsCode(llvm::StringRef word) {
  // An op, a file or a web address.
  const bool isDottedName = word.contains('.') && llvm::isAlpha(word.front());
  return word.find_first_of("\\`*_[]<>&|~#@$:") != llvm::StringRef::npos || isDottedName ||
         (word.size() > 1 && word.starts_with("%"));
}

/// The lines that fit, each with its line end, and then a count of those that do not.
std::pair<std::string, std::string> fitting(llvm::ArrayRef<std::string> lines, size_t bytes,
                                            const char *noun) {
  std::string text;
  for (; !lines.empty() && text.size() + lines.front().size() + omissionBytes < bytes;
       lines = lines.drop_front())
    text += lines.front() + "\n";
  if (lines.empty())
    return {text, ""};
  return {text, "… and " + counted(static_cast<int64_t>(lines.size()), std::string("more ") + noun) +
                    ", left out for length.\n\n"};
}

std::string tableRow(llvm::ArrayRef<std::string> cells) {
  std::string row = "|";
  for (const std::string &cell : cells)
    row += " " + llvm::join(llvm::split(cell, '|'), "\\|") + " |";
  return row;
}

} // namespace

std::string code(std::string_view text) {
  const std::string line = oneLine(text);
  if (line.empty())
    return "";
  const std::string ticks(longestBacktickRun(line) + 1, '`');
  // Markdown strips one space from each end.
  const std::string pad = ticks.size() > 1 || line.starts_with(' ') ? " " : "";
  return ticks + pad + line + pad + ticks;
}

std::string prose(std::string_view text) {
  const std::string line = oneLine(text);
  std::vector<std::string> words;
  for (const llvm::StringRef word : llvm::split(line, ' ')) {
    const llvm::StringRef opened = word.ltrim('(');
    const llvm::StringRef core = opened.rtrim(".,:;)");
    words.push_back(needsCode(core) ? word.drop_back(opened.size()).str() + code(core) +
                                          opened.drop_front(core.size()).str()
                                    : word.str());
  }
  return llvm::join(words, " ");
}

std::string signOf(Tone tone) {
  return tone == Tone::Good                             ? "✅ "
         : tone == Tone::Bad                            ? "❌ "
         : tone == Tone::Unknown || tone == Tone::Mixed ? "⚠️ "
                                                        : "";
}

std::string toned(std::string_view text, Tone tone) { return signOf(tone) + "**" + prose(text) + "**"; }

std::string table(const Table &table, size_t bytes) {
  std::vector<std::string> rule;
  llvm::transform(table.columns, std::back_inserter(rule),
                  [](const Column &it) { return it.isText ? ":--" : "--:"; });
  rule.front() = ":--";
  std::vector<std::string> rows{tableRow(llvm::to_vector(llvm::map_range(
                                    table.columns, [](const Column &it) { return prose(it.heading()); }))),
                                tableRow(rule)};
  std::vector<std::string> reasons;
  for (const std::vector<Cell> &row : table.rows) {
    std::vector<std::string> cells;
    for (const Cell &cell : row) {
      if (cells.empty())
        cells.push_back(cell.isName ? code(cell.text) : prose(cell.text));
      else
        cells.push_back(cell.tone == Tone::Neutral || cell.tone == Tone::Muted
                            ? prose(cell.text)
                            : toned((cell.best ? "best: " : "") + cell.text, cell.tone));
      const std::string reason = cells.front() + ": " + prose(cell.reason);
      if (!cell.reason.empty() && (reasons.empty() || reasons.back() != reason))
        reasons.push_back(reason);
    }
    rows.push_back(tableRow(cells));
  }
  const auto [text, omission] = fitting(rows, bytes * 3 / 4, "row");
  return text + "\n" + omission + list(reasons, bytes / 4);
}

std::string fenced(std::string_view language, llvm::ArrayRef<std::string> lines, size_t bytes) {
  const auto safe = llvm::to_vector(llvm::map_range(lines, oneLine));
  size_t ticks = 3;
  for (const std::string &line : safe)
    ticks = std::max(ticks, longestBacktickRun(line) + 1);
  const std::string fence(ticks, '`');
  const size_t frame = 2 * ticks + language.size() + 3;
  if (frame + omissionBytes > bytes)
    return fitting(safe, 0, "line").second;
  const auto [text, omission] = fitting(safe, bytes - frame, "line");
  return fence + std::string(language) + "\n" + text + fence + "\n\n" + omission;
}

std::string list(llvm::ArrayRef<std::string> items, size_t bytes) {
  if (items.empty())
    return "";
  const auto bullets =
      llvm::to_vector(llvm::map_range(items, [](const std::string &item) { return "- " + item; }));
  const auto [text, omission] = fitting(bullets, bytes, "item");
  return text + "\n" + omission;
}

std::string folded(std::string_view title, std::string_view body) {
  return "<details><summary>" + std::string(title) + "</summary>\n\n" + std::string(body) + "</details>\n\n";
}

} // namespace loupe::viz::markdown
