#include "engine/cost/CostCache.h"

#include "report/channel/Packed.h"
#include "support/Limits.h"

namespace loupe::engine {

void CostCache::refresh() {
  if (bytes > limits::costCacheBytes) {
    entries.clear();
    bytes = 0;
  }
  log.readNew([&](std::string_view record) {
    if (std::optional<CachedCost> entry = llvm::expectedToOptional(unpack<CachedCost>(record))) {
      const std::string key = entry->key;
      bytes += entries.try_emplace(key, std::move(*entry)).second ? std::ssize(record) : 0;
    }
  });
}

const CachedCost *CostCache::find(llvm::StringRef key) const {
  const auto found = entries.find(key);
  return found == entries.end() ? nullptr : &found->second;
}

void CostCache::add(CachedCost entry) {
  const std::string record = pack(entry);
  log.append(record);
  bytes += std::ssize(record);
  const std::string key = entry.key;
  entries[key] = std::move(entry);
}

} // namespace loupe::engine
