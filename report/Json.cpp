#include "report/Json.h"

#include "report/Fields.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

#include <charconv>

namespace loupe {
namespace {

namespace json = llvm::json;

using schema::isA;

template <typename T> std::string_view enumName(T value) {
  return schema::names(value)[static_cast<size_t>(value)];
}

template <typename T> void write(json::OStream &out, const T &value);

// JSON can't hold bytes that are not UTF-8, and an edit must keep every byte of a comment.
void writeExact(json::OStream &out, const std::string &text) {
  if (json::isUTF8(text))
    out.value(llvm::StringRef(text));
  else
    out.object([&] { out.attribute("hex", llvm::toHex(text)); });
}

template <typename T> void writeField(json::OStream &out, llvm::StringRef key, const T &value) {
  out.attributeBegin(key);
  write(out, value);
  out.attributeEnd();
}

// Keys of version 1 that are no field of a struct.

void writeDerivedKeys(json::OStream &, const auto &) {}

void writeDerivedKeys(json::OStream &out, const SideReport &side) {
  const auto found = std::ranges::find(side.metrics, "multiplications", &Metric::name);
  out.attribute("multiplications", found == side.metrics.end() ? json::Value(nullptr) : found->value);
}

void writeDerivedKeys(json::OStream &out, const FunctionReport &function) {
  for (const Baseline &baseline : function.baselines)
    if (baseline.side)
      writeField(out, baseline.name, *baseline.side);
  const auto stock = std::ranges::find(function.baselines, "stock", &Baseline::name);
  writeField(out, "stockError", stock == function.baselines.end() ? "" : stock->error);
}

void writeDerivedKeys(json::OStream &out, const Rewrite &rewrite) {
  writeField(out, "summary", llvm::join(rewrite.sentences, " "));
}

/// Programs find those of the first release by their places, so later baselines follow them.
void writeComparisons(json::OStream &out, const std::vector<Comparison> &comparisons) {
  out.array([&] {
    for (const bool released : {true, false})
      for (const Comparison &comparison : comparisons)
        if ((comparison.base == "stock" || comparison.base == beforeSide) == released)
          write(out, comparison);
  });
}

template <typename T> void writeFields(json::OStream &out, const T &value) {
  schema::fields(value, [&]<typename Field>(llvm::StringRef key, const Field &field) {
    // A baseline's side stands beside "before" and "after", under its name.
    if (std::same_as<Field, std::optional<SideReport>>)
      return;
    if constexpr (std::same_as<T, SideReport>)
      if (key == "costError" && value.cost)
        return;
    if (std::same_as<T, Report> && key == "code")
      return;
    if constexpr (std::same_as<T, FunctionReport>)
      if (key == "after" && value.profiled)
        return;
    out.attributeBegin(key);
    if constexpr (std::same_as<T, Edit> && std::same_as<Field, std::string>)
      writeExact(out, field);
    else if constexpr (std::same_as<Field, std::vector<Comparison>>)
      writeComparisons(out, field);
    else
      write(out, field);
    out.attributeEnd();
  });
  writeDerivedKeys(out, value);
}

template <typename T> void write(json::OStream &out, const T &value) {
  if constexpr (std::is_enum_v<T>) {
    out.value(llvm::StringRef(enumName(value)));
  } else if constexpr (std::same_as<T, double>) {
    // The shortest form that reads back; LLVM's writes 17 digits.
    std::array<char, 32> digits{};
    const char *end = std::to_chars(digits.begin(), digits.end(), value).ptr;
    out.rawValue(llvm::StringRef(digits.data(), end - digits.data()));
  } else if constexpr (std::is_integral_v<T>) {
    out.value(value);
  } else if constexpr (std::same_as<T, std::string>) {
    out.value(json::isUTF8(value) ? json::Value(llvm::StringRef(value)) : json::Value(json::fixUTF8(value)));
  } else if constexpr (isA<T, std::optional>) {
    value ? write(out, *value) : out.value(nullptr);
  } else if constexpr (isA<T, std::vector>) {
    out.array([&] {
      for (const auto &element : value)
        write(out, element);
    });
  } else if constexpr (isA<T, std::map>) {
    out.object([&] {
      for (const auto &[key, element] : value)
        writeField(out, json::isUTF8(key) ? key : json::fixUTF8(key), element);
    });
  } else {
    out.object([&] { writeFields(out, value); });
  }
}

std::string render(unsigned indent, llvm::function_ref<void(json::OStream &)> writer) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  json::OStream out(stream, indent);
  writer(out);
  return text;
}

} // namespace

template <typename T> std::string toJson(const T &value, unsigned indent) {
  return render(indent, [&](json::OStream &out) { write(out, value); });
}

template std::string toJson(const Report &, unsigned);
template std::string toJson(const Graph &, unsigned);

std::string sitesToJson(const Report &report, unsigned indent) {
  return render(indent, [&](json::OStream &out) {
    out.object([&] {
      out.attribute("version", report.version);
      writeField(out, "sites", report.sites);
      writeField(out, "offers", report.offers);
    });
  });
}

std::string_view nameOf(UseKind kind) { return enumName(kind); }
std::string_view nameOf(Stage stage) { return enumName(stage); }
std::string_view nameOf(DiffKind kind) { return enumName(kind); }
std::string_view nameOf(Change change) { return enumName(change); }
std::string_view nameOf(Severity severity) { return enumName(severity); }

} // namespace loupe
