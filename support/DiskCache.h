// Bytes by key, in a folder that all of a user's processes share. Whatever goes wrong there is only a miss.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace loupe {

/// An entry is encrypted with its key, of which the folder holds only a hash. So if the key is a secret hash
/// of some code, the entry tells nothing to whoever lacks that code.
class DiskCache {
public:
  /// With no folder, nothing is kept.
  explicit DiskCache(std::string folder) : folder(std::move(folder)) {}

  std::optional<std::string> read(llvm::StringRef key) const;
  void write(llvm::StringRef key, const std::string &bytes) const;
  /// Deletes the entries that were used longest ago, if the folder is too large. It seldom looks.
  void prune() const;

private:
  std::string folder;
};

} // namespace loupe
