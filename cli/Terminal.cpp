#include "cli/Terminal.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Unicode.h>

#include <array>

namespace loupe::cli {

size_t widthOf(const Styled &cell) {
  const std::string text = printable(cell.text);
  const int width = llvm::sys::unicode::columnWidthUTF8(text);
  return width < 0 ? text.size() : width;
}

std::string printable(llvm::StringRef text) {
  std::string shown;
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (byte < ' ' || byte == 0x7F)
      shown += "\\" + llvm::utohexstr(byte, /*LowerCase=*/false, /*Width=*/2);
    else
      shown += letter;
  }
  return shown;
}

llvm::raw_ostream &operator<<(llvm::raw_ostream &out, const Styled &cell) {
  constexpr std::array codes = {"", "\033[1m", "\033[2m", "\033[1;32m", "\033[1;31m", "\033[1;33m"};
  if (cell.style == Style::Plain || !out.colors_enabled())
    return out << printable(cell.text);
  return out << codes[static_cast<size_t>(cell.style)] << printable(cell.text) << "\033[0m";
}

void printTable(llvm::raw_ostream &out, const std::vector<std::vector<Styled>> &rows,
                const std::vector<bool> &flushLeft, const std::vector<std::vector<Styled>> &notes) {
  std::vector<size_t> widths;
  for (const std::vector<Styled> &row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (auto [width, cell] : llvm::zip(widths, row))
      width = std::max(width, widthOf(cell));
  }
  for (const auto &[index, row] : llvm::enumerate(rows)) {
    size_t pending = 0;
    for (auto [column, cell] : llvm::enumerate(row)) {
      const size_t slack = widths[column] - widthOf(cell);
      const bool left = column < flushLeft.size() && flushLeft[column];
      pending += 2 + (left ? 0 : slack);
      if (!cell.text.empty())
        out.indent(std::exchange(pending, 0)) << cell;
      pending += left ? slack : 0;
    }
    out << '\n';
    for (const Styled &note : index < notes.size() ? llvm::ArrayRef(notes[index]) : llvm::ArrayRef<Styled>())
      out.indent(4) << note << '\n';
  }
}

void chooseColours() {
  for (llvm::raw_fd_ostream *stream : {&llvm::outs(), &llvm::errs()})
    stream->enable_colors(stream->has_colors() && std::getenv("NO_COLOR") == nullptr);
}

} // namespace loupe::cli
