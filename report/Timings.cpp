#include "report/Timings.h"

#include "report/EnumNames.h"
#include "support/text/Shorten.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>

namespace loupe {

namespace json = llvm::json;

static bool readText(json::ObjectMapper &object, llvm::StringLiteral key, std::string &text) {
  constexpr size_t mostBytes = 300;
  const bool isRead = object.map(key, text);
  text = shortened(printable(text), mostBytes);
  return isRead;
}

static bool readTime(json::ObjectMapper &object, Measurement &time, json::Path path) {
  constexpr double mostSeconds = 1e6;
  if (!object.map("seconds", time.seconds) || !object.map("spread", time.spread))
    return false;
  const auto isTime = [](double seconds) { return seconds >= 0 && seconds <= mostSeconds; };
  if (isTime(time.seconds) && isTime(time.spread))
    return true;
  path.report("expected seconds from 0 to 1000000");
  return false;
}

static bool fromJSON(const json::Value &value, Verdict &verdict, json::Path path) {
  for (const Verdict each : {Verdict::Unchecked, Verdict::Same, Verdict::Different})
    if (value.getAsString() == llvm::StringRef(nameOf(each))) {
      verdict = each;
      return true;
    }
  path.report("expected same, different or unchecked");
  return false;
}

static bool fromJSON(const json::Value &value, Chip &chip, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && readText(object, "name", chip.name) && object.map("vectorBits", chip.vectorBits) &&
         object.map("emulated", chip.emulated);
}

static bool fromJSON(const json::Value &value, Timings::Layer &layer, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("key", layer.key) && readTime(object, layer.time, path);
}

static bool fromJSON(const json::Value &value, Timings::Side &side, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("name", side.name) && object.map("key", side.key) &&
         readTime(object, side.time, path) && object.map("layers", side.layers);
}

static bool fromJSON(const json::Value &value, Timings::Function &function, json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("sides", function.sides) && object.map("verdict", function.verdict) &&
         readText(object, "detail", function.detail);
}

static bool fromJSON(const json::Value &value, Timings &timings, json::Path path) {
  json::ObjectMapper object(value, path);
  int version = 0;
  if (!object || !object.map("chip", timings.chip) || !object.map("version", version))
    return false;
  if (version != 1) {
    path.field("version").report("expected 1");
    return false;
  }
  return object.map("functions", timings.functions);
}

llvm::Expected<Timings> parseTimings(llvm::StringRef text) {
  text.consume_front("\xef\xbb\xbf");
  // LLVM's parser recurses, and a benchmark nests seven deep.
  constexpr int mostDepth = 200;
  int depth = 0;
  for (const char each : text) {
    depth += (each == '[' || each == '{') - (each == ']' || each == '}');
    if (depth > mostDepth)
      return llvm::createStringError("it is nested too deeply to be a benchmark's output");
  }
  llvm::Expected<json::Value> value = json::parse(validUtf8(text));
  if (!value)
    return llvm::createStringError("it is not JSON: " + llvm::toString(value.takeError()));
  Timings timings;
  json::Path::Root root("timings");
  if (!fromJSON(*value, timings, root))
    return llvm::createStringError("it is not a benchmark's output: " + llvm::toString(root.getError()));
  return timings;
}

llvm::Expected<Timings> readTimings(const std::string &path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return llvm::createStringError("cannot read " + path + ": " + file.getError().message());
  llvm::Expected<Timings> timings = parseTimings((*file)->getBuffer());
  if (!timings)
    return llvm::createStringError("the timings in " + path +
                                   " can't be used: " + llvm::toString(timings.takeError()));
  return timings;
}

namespace {

class TimingIndex {
public:
  explicit TimingIndex(const Timings &timings) {
    for (const Timings::Function &function : timings.functions)
      for (const Timings::Side &side : function.sides) {
        sides.try_emplace(side.key, &side);
        for (const Timings::Layer &layer : side.layers)
          layers.try_emplace(layer.key, layer.time);
      }
  }

  /// Returns whether any of the side's code was timed.
  bool apply(SideReport &side) const {
    const Timings::Side *timed = side.keys.whole.empty() ? nullptr : sides.lookup(side.keys.whole);
    side.measured = timed ? std::optional(timed->time) : std::nullopt;
    bool found = timed != nullptr;
    for (const size_t index : llvm::seq(std::min(side.layers.size(), side.keys.layers.size()))) {
      const std::string &key = side.keys.layers[index];
      std::optional<Measurement> &measured = side.layers[index].measured;
      // Equal layers each keep their own time, as long as the function is the one that was timed.
      if (timed && index < timed->layers.size() && timed->layers[index].key == key)
        measured = timed->layers[index].time;
      else
        measured = layers.contains(key) ? std::optional(layers.at(key)) : std::nullopt;
      found |= measured.has_value();
    }
    return found;
  }

private:
  llvm::StringMap<const Timings::Side *> sides;
  llvm::StringMap<Measurement> layers;
};

BoardRun runOf(const FunctionReport &function, const Timings &timings) {
  for (const Timings::Function &timed : timings.functions) {
    const auto has = [&](const char *name, const SideReport &side) {
      return llvm::any_of(
          timed.sides, [&](const Timings::Side &it) { return it.name == name && it.key == side.keys.whole; });
    };
    if (!function.profiled && has(beforeSide, function.before) && has(afterSide, function.after))
      return {timings.chip, timed.verdict, timed.detail};
  }
  return {timings.chip, Verdict::Unchecked, "the benchmark did not run these two sides"};
}

} // namespace

void applyTimings(Report &report, const Timings &timings) {
  const TimingIndex index(timings);
  report.chip = timings.chip;
  for (FunctionReport &function : report.functions) {
    bool found = index.apply(function.before);
    found |= index.apply(function.after);
    for (Baseline &baseline : function.baselines)
      if (baseline.side)
        index.apply(*baseline.side);
    function.board = found ? std::optional(runOf(function, timings)) : std::nullopt;
    if (found && function.board->verdict == Verdict::Different &&
        function.check.verdict != Verdict::Different)
      function.check = {Verdict::Different, "in the benchmark, " + function.board->detail};
  }
}

} // namespace loupe
