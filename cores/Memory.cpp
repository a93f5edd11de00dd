#include "cores/Memory.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <cmath>

namespace loupe {
namespace {

namespace json = llvm::json;

constexpr double mostCycles = 1e6;
constexpr size_t mostCaches = 4;

/// Reads the keys of one object, and keeps the first thing that is wrong.
class KeyReader {
public:
  KeyReader(const json::Value &value, std::string place, std::string &problem)
      : object(value.getAsObject()), place(std::move(place)), problem(problem) {}

  const json::Value *find(llvm::StringRef key) {
    known.push_back(key);
    return object ? object->get(key) : nullptr;
  }

  void require(bool holds, llvm::StringRef key, const std::string &wanted) {
    if (!holds && problem.empty())
      problem = llvm::formatv("'{0}'{1} must be {2}", key, place, wanted);
  }

  template <typename T> void number(llvm::StringRef key, T &figure, double least, double most) {
    const json::Value *value = find(key);
    const double given = value ? value->getAsNumber().value_or(NAN) : static_cast<double>(figure);
    const bool fits = given >= least && given <= most && (!std::integral<T> || given == std::floor(given));
    require(fits, key,
            llvm::formatv("a {0}number from {1} to {2}", std::integral<T> ? "whole " : "",
                          llvm::format("%.13g", least), llvm::format("%.13g", most)));
    figure = fits ? static_cast<T>(given) : figure;
  }

  void flag(llvm::StringRef key, bool &setting) {
    if (const json::Value *value = find(key)) {
      require(value->getAsBoolean().has_value(), key, "true or false");
      setting = value->getAsBoolean().value_or(setting);
    }
  }

  /// A misspelt key explains a missing one, so it comes first.
  void refuseOtherKeys() {
    if (!object) {
      problem = "an object is expected" + place;
      return;
    }
    for (const auto &[key, value] : *object)
      if (!llvm::is_contained(known, llvm::StringRef(key)))
        problem = "unknown key '" + key.str() + "'" + place + "; valid: " + llvm::join(known, ", ");
  }

private:
  const json::Object *object;
  std::string place;
  std::string &problem;
  std::vector<llvm::StringRef> known;
};

std::vector<Cache> readCaches(const json::Array &list, int64_t lineBytes, std::string &problem) {
  std::vector<Cache> caches;
  for (const json::Value &value : list) {
    const int64_t nearer = caches.empty() ? lineBytes : caches.back().bytes;
    Cache &cache = caches.emplace_back(Cache{.fetch = NAN, .writeBack = NAN, .latency = NAN});
    KeyReader keys(value, " in cache " + std::to_string(caches.size()), problem);
    keys.number("bytes", cache.bytes, static_cast<double>(nearer + 1), 1e12);
    keys.number("ways", cache.ways, 1, 1 << 20);
    keys.number("fetch", cache.fetch, 0, mostCycles);
    keys.number("writeBack", cache.writeBack, 0, mostCycles);
    keys.number("latency", cache.latency, 0, mostCycles);
    keys.refuseOtherKeys();
  }
  return caches;
}

} // namespace

llvm::Expected<Memory> parseMemory(llvm::StringRef text, const Memory &base) {
  text.consume_front("\xEF\xBB\xBF");
  llvm::Expected<json::Value> value = json::parse(text);
  if (!value)
    return llvm::createStringError("it is not JSON: " + llvm::toString(value.takeError()));
  Memory memory = base;
  memory.source = "as the file of --memory describes them";
  std::string problem;
  KeyReader keys(*value, "", problem);
  if (const json::Value *board = keys.find("board")) {
    keys.require(board->getAsString().has_value(), "board", "a string");
    memory.source = "as described for " + board->getAsString().value_or("").str();
  }
  keys.number("lineBytes", memory.lineBytes, 16, 1024);
  keys.require(llvm::isPowerOf2_64(memory.lineBytes), "lineBytes", "a power of two");
  keys.number("sharpness", memory.sharpness, 0.1, 1000);
  keys.number("storeMiss", memory.storeMiss, 0, mostCycles);
  keys.flag("streamsPastCaches", memory.streamsPastCaches);
  keys.flag("prefetchesAcrossGaps", memory.prefetchesAcrossGaps);
  if (const json::Value *caches = keys.find("caches")) {
    const json::Array *list = caches->getAsArray();
    keys.require(list && list->size() <= mostCaches, "caches",
                 llvm::formatv("a list of at most {0}", mostCaches));
    if (problem.empty())
      memory.caches = readCaches(*list, memory.lineBytes, problem);
  }
  keys.refuseOtherKeys();
  if (!problem.empty())
    return llvm::createStringError(problem);
  return memory;
}

std::string spell(const Memory &memory) {
  json::Array caches;
  for (const Cache &cache : memory.caches)
    caches.push_back(json::Object{{"bytes", cache.bytes},
                                  {"ways", cache.ways},
                                  {"fetch", cache.fetch},
                                  {"writeBack", cache.writeBack},
                                  {"latency", cache.latency}});
  return llvm::formatv("{0}",
                       json::Value(json::Object{{"lineBytes", memory.lineBytes},
                                                {"caches", std::move(caches)},
                                                {"sharpness", memory.sharpness},
                                                {"storeMiss", memory.storeMiss},
                                                {"streamsPastCaches", memory.streamsPastCaches},
                                                {"prefetchesAcrossGaps", memory.prefetchesAcrossGaps}}));
}

} // namespace loupe
