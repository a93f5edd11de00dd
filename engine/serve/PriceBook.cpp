#include "engine/serve/PriceBook.h"

#include "process/Packed.h"
#include "report/Limits.h"

namespace loupe::engine {

void PriceBook::refresh() {
  if (bytes > limits::keptPriceBytes) {
    prices.clear();
    bytes = 0;
  }
  log.readNew([&](std::string_view record) {
    if (std::optional<Price> price = llvm::expectedToOptional(unpack<Price>(record))) {
      const std::string key = price->key;
      bytes += prices.try_emplace(key, std::move(*price)).second ? std::ssize(record) : 0;
    }
  });
}

const Price *PriceBook::find(llvm::StringRef key) const {
  const auto found = prices.find(key);
  return found == prices.end() ? nullptr : &found->second;
}

void PriceBook::add(Price price) {
  const std::string record = pack(price);
  log.append(record);
  bytes += std::ssize(record);
  const std::string key = price.key;
  prices[key] = std::move(price);
}

} // namespace loupe::engine
