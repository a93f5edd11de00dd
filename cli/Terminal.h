// Text for a terminal: colour only where there is one, and no control character from a user's file.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <string>
#include <vector>

namespace loupe::cli {

enum class Tone { Plain, Strong, Faint, Good, Bad, Warning };

struct Cell {
  std::string text;
  Tone tone = Tone::Plain;
};

llvm::raw_ostream &operator<<(llvm::raw_ostream &out, const Cell &cell);

/// In columns.
size_t widthOf(const Cell &cell);

/// The first `leftColumns` are aligned left, and the rest right.
void printTable(llvm::raw_ostream &out, const std::vector<std::vector<Cell>> &rows, size_t leftColumns = 1);

/// Each control character as `\1B`.
std::string printable(llvm::StringRef text);

/// Turns colour on for each standard stream that is a terminal, unless `NO_COLOR` is set.
void chooseColours();

} // namespace loupe::cli
