#include "engine/cost/CostCache.h"

#include "report/channel/Packed.h"
#include "support/Limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>
#include <llvm/Support/MemoryBuffer.h>

#include <link.h>

namespace loupe::engine {

std::string keyOf(llvm::StringRef text) {
  return llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(text)));
}

const std::string &buildId() {
  // The linker's hash of a file is among its notes. Those in memory hold even if the file has been replaced.
  const auto addNotes = [](dl_phdr_info *loaded, size_t, void *notes) {
    const llvm::StringRef name = llvm::StringRef(loaded->dlpi_name).rsplit('/').second;
    if (*loaded->dlpi_name == '\0' || name.starts_with("libLLVM.") || name.starts_with("libMLIR."))
      for (const ElfW(Phdr) &segment : llvm::ArrayRef(loaded->dlpi_phdr, loaded->dlpi_phnum))
        if (segment.p_type == PT_NOTE)
          // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers.
          static_cast<std::string *>(notes)->append(
              reinterpret_cast<const char *>(loaded->dlpi_addr + segment.p_vaddr), segment.p_memsz);
    return 0;
  };
  static const std::string id = [&] {
    std::string notes;
    dl_iterate_phdr(addNotes, &notes);
    return keyOf(notes);
  }();
  return id;
}

void CostCache::dependOn(const std::string &file) {
  // The loader finds a plugin with a bare name in folders of its own.
  if (const auto content = llvm::MemoryBuffer::getFile(file))
    dependencies += keyOf((*content)->getBuffer());
  else
    disk = DiskCache("");
}

void CostCache::prune() {
  if (bytes > 0)
    disk.prune();
  if (bytes <= limits::costCacheBytes)
    return;
  costs.clear();
  figureLists.clear();
  bytes = 0;
}

template <typename T> const T *CostCache::find(llvm::StringMap<T> &entries, llvm::StringRef key) {
  if (const auto found = entries.find(key); found != entries.end())
    return &found->second;
  const std::optional<std::string> stored = avoidsDisk ? std::nullopt : disk.read(dependencies + key.str());
  std::optional<T> entry = stored ? llvm::expectedToOptional(unpack<T>(*stored)) : std::nullopt;
  if (!entry)
    return nullptr;
  bytes += std::ssize(*stored);
  return &(entries[key] = std::move(*entry));
}

template <typename T> void CostCache::add(llvm::StringMap<T> &entries, const std::string &key, T entry) {
  std::string packed = pack(entry);
  bytes += std::ssize(packed);
  if (!avoidsDisk)
    disk.write(dependencies + key, packed);
  entries[key] = std::move(entry);
}

const CachedCost *CostCache::find(llvm::StringRef key) { return find(costs, key); }

void CostCache::add(CachedCost entry) {
  const std::string key = entry.key;
  add(costs, key, std::move(entry));
}

std::optional<std::vector<int64_t>> CostCache::findFigures(llvm::StringRef key) {
  const std::vector<int64_t> *found = find(figureLists, key);
  return found ? std::optional(*found) : std::nullopt;
}

void CostCache::addFigures(llvm::StringRef key, const std::vector<int64_t> &figures) {
  add(figureLists, key.str(), figures);
}

} // namespace loupe::engine
