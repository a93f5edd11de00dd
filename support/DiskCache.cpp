#include "support/DiskCache.h"

#include "support/Limits.h"

#include <llvm-c/blake3.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/Caching.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Signals.h>

namespace loupe {
namespace {

constexpr size_t hashBytes = 16;

std::string hashOf(llvm::StringRef purpose, llvm::StringRef bytes, size_t length = hashBytes) {
  llvm_blake3_hasher hasher;
  llvm_blake3_hasher_init_derive_key_raw(&hasher, purpose.data(), purpose.size());
  llvm_blake3_hasher_update(&hasher, bytes.data(), bytes.size());
  std::string hash(length, '\0');
  llvm_blake3_hasher_finalize(&hasher, reinterpret_cast<uint8_t *>(hash.data()), length);
  return hash;
}

/// This also decrypts.
std::string encrypt(llvm::StringRef key, std::string bytes) {
  for (const std::string stream = hashOf("stream", key, bytes.size());
       auto [byte, mask] : llvm::zip_equal(bytes, stream))
    byte = static_cast<char>(byte ^ mask);
  return bytes;
}

std::string nameOf(llvm::StringRef key) { return llvm::toHex(hashOf("name", key)); }

/// A hit goes to `take`. For a miss, the result makes the entry.
llvm::AddStreamFn lookUp(const std::string &folder, llvm::StringRef key, llvm::AddBufferFn take) {
  std::optional<llvm::FileCache> cache =
      llvm::expectedToOptional(llvm::localCache("mlir-loupe", "llvmcache-new", folder, std::move(take)));
  return cache ? llvm::expectedToOptional((*cache)(0, nameOf(key), "")).value_or(nullptr) : nullptr;
}

} // namespace

std::optional<std::string> DiskCache::read(llvm::StringRef key) const {
  std::optional<std::string> entry;
  if (!folder.empty())
    lookUp(folder, key, [&](unsigned, const llvm::Twine &, std::unique_ptr<llvm::MemoryBuffer> file) {
      entry = encrypt(key, file->getBuffer().str());
    });
  if (!entry)
    return std::nullopt;
  if (entry->size() >= hashBytes && entry->starts_with(hashOf("sum", entry->substr(hashBytes))))
    return entry->substr(hashBytes);
  // LLVM writes no entry that is there already.
  std::ignore = llvm::sys::fs::remove(folder + "/llvmcache-" + nameOf(key));
  return std::nullopt;
}

void DiskCache::write(llvm::StringRef key, const std::string &bytes) const {
  if (folder.empty() ||
      llvm::sys::fs::create_directories(folder, /*IgnoreExisting=*/true, llvm::sys::fs::owner_all))
    return;
  const llvm::AddStreamFn create = lookUp(folder, key, [](auto &&...) {});
  if (const auto file = create ? llvm::expectedToOptional(create(0, "")) : std::nullopt) {
    auto &out = static_cast<llvm::raw_fd_ostream &>(*(*file)->OS);
    out << encrypt(key, hashOf("sum", bytes) + bytes);
    // LLVM would abort on a full disk. An entry that was cut short fails its sum.
    out.flush();
    out.clear_error();
    llvm::consumeError((*file)->commit());
  }
  // LLVM's temporary file has set handlers, which would hide how a child of this process crashed.
  llvm::sys::unregisterHandlers();
}

void DiskCache::prune() const {
  if (!folder.empty())
    llvm::pruneCache(folder, {.Expiration = limits::cacheAge, .MaxSizeBytes = limits::diskCacheBytes});
}

} // namespace loupe
