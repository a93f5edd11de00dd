// Text for a terminal: colour only where there is one, and no control character from a user's file.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <string>
#include <vector>

namespace loupe::cli {

enum class Style { Plain, Strong, Faint, Good, Bad, Warning };

struct Styled {
  std::string text;
  Style style = Style::Plain;
};

llvm::raw_ostream &operator<<(llvm::raw_ostream &out, const Styled &cell);

/// Returns the width in terminal columns.
size_t widthOf(const Styled &cell);

/// Columns past the end of `flushLeft` are aligned right. Each of `notes` is the lines under its row.
void printTable(llvm::raw_ostream &out, const std::vector<std::vector<Styled>> &rows,
                const std::vector<bool> &flushLeft = {true},
                const std::vector<std::vector<Styled>> &notes = {});

/// Escapes each control character, as in `\1B`.
std::string printable(llvm::StringRef text);

/// Turns colour on for each standard stream that is a terminal, unless `NO_COLOR` is set.
void chooseColours();

} // namespace loupe::cli
