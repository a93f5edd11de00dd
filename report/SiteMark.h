// Finds a site's op again in a later version of the text, however the text came to be that: by typing, cut
// and paste, undo or a reload. It goes by what the ops say and not by where they are, and in doubt it finds
// none.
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

  /// Hashes.
  uint64_t text = 0;
  uint64_t head = 0;
  uint64_t function = 0;
  /// Of the texts of all the other ops.
  uint64_t others = 0;
  /// Among the ops of its function with its text; among those of the file with its text; and among all.
  Rank inFunction;
  Rank inFile;
  Rank overall;

  bool operator==(const SiteMark &) const = default;
};

/// By where each op starts. `sites` are a listing's.
std::map<int64_t, SiteMark> marksOf(llvm::ArrayRef<Site> sites);

/// Where the marked op starts in the listing of `marks`.
std::optional<int64_t> follow(const SiteMark &mark, const std::map<int64_t, SiteMark> &marks);

/// For an editor to keep, and hand back.
std::string spell(const SiteMark &mark);
std::optional<SiteMark> parseMark(llvm::StringRef spelling);

/// Sets the hashes of a listing's sites, from its text.
void hashSites(llvm::MutableArrayRef<Site> sites, std::string_view text);

} // namespace loupe
