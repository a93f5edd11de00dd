// The pieces of GitHub's Markdown. Text passed as plain stays text: it can't become a tag, a link or a
// mention.
#pragma once

#include "viz/model/Table.h"

#include <llvm/ADT/ArrayRef.h>

namespace loupe::viz::markdown {

// These take plain text, and shorten it where it is very long.
std::string code(std::string_view text);
/// Sets as code each word that Markdown or GitHub would read as more than a word.
std::string prose(std::string_view text);
/// In bold, with a sign that tells a gain from a loss.
std::string toned(std::string_view text, view::Tone tone);
/// An emoji and a space, or nothing.
std::string signOf(view::Tone tone);

// These give whole blocks. They leave out, and count, the rows that would pass `bytes`.
std::string table(const view::Table &table, size_t bytes);
std::string fenced(std::string_view language, llvm::ArrayRef<std::string> lines, size_t bytes);
/// The items are Markdown.
std::string list(llvm::ArrayRef<std::string> items, size_t bytes);

/// `title` must be our own words; `body` is Markdown.
std::string folded(std::string_view title, std::string_view body);

} // namespace loupe::viz::markdown
