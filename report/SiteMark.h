// Finds a site's op again after any edit: typing, cut and paste, undo or a reload. It matches the text of
// ops, not their positions, and finds nothing when the match is ambiguous.
#pragma once

#include "report/Report.h"

#include <llvm/ADT/ArrayRef.h>

namespace loupe {

struct SiteMark {
  /// Its place among some of the ops, and how many those are.
  struct Rank {
    uint64_t index = 0;
    uint64_t count = 0;

    bool operator==(const Rank &) const = default;
  };

  /// Hashes of the op's text, its result names and its function's id.
  uint64_t text = 0;
  uint64_t head = 0;
  uint64_t function = 0;
  /// The sum of the text hashes of all other sites.
  uint64_t others = 0;
  /// Among the ops of its function with its text; among those of the file with its text; and among all.
  Rank inFunction;
  Rank inFile;
  Rank overall;

  bool operator==(const SiteMark &) const = default;
};

/// Returns a mark for each site of a listing, keyed by the offset of its op.
std::map<int64_t, SiteMark> marksOf(llvm::ArrayRef<Site> sites);

/// The same for its RUN commands, keyed by their numbers.
std::map<int64_t, SiteMark> marksOf(llvm::ArrayRef<SuggestedStep> commands);

/// Where the marked op starts in the listing of `marks`.
std::optional<int64_t> follow(const SiteMark &mark, const std::map<int64_t, SiteMark> &marks);

/// Serializes a mark, so that an editor can store it.
std::string spell(const SiteMark &mark);
std::optional<SiteMark> parseMark(llvm::StringRef spelling);

/// Sets the hashes of a listing's sites, from its text.
void hashSites(llvm::MutableArrayRef<Site> sites, std::string_view text);
void hashCommands(llvm::MutableArrayRef<SuggestedStep> commands, std::string_view text);

} // namespace loupe
