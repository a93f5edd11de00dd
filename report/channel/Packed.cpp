#include "report/channel/Packed.h"

#include "report/channel/Fields.h"

#include <llvm/Support/JSON.h>

#include <bit>

namespace loupe {
namespace {

using schema::isA;

/// Stands in for the string, to find its size.
struct ByteCount {
  size_t size = 0;
  void append(const char *, size_t count) { size += count; }
};

template <typename T> void put(auto &out, const T &value, bool exact = true) {
  if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    const auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
    out.append(bytes.data(), bytes.size());
  } else if constexpr (std::same_as<T, std::string>) {
    if (!exact && !llvm::json::isUTF8(value))
      return put(out, llvm::json::fixUTF8(value));
    put(out, value.size());
    out.append(value.data(), value.size());
  } else if constexpr (isA<T, std::optional>) {
    put(out, value.has_value());
    if (value)
      put(out, *value, exact);
  } else if constexpr (isA<T, std::vector> || isA<T, std::map>) {
    put(out, value.size());
    for (const auto &element : value)
      put(out, element, exact);
  } else if constexpr (isA<T, std::pair>) {
    put(out, value.first, exact);
    put(out, value.second, exact);
  } else {
    schema::fields(value, [&](const char *, const auto &field) {
      put(out, field, exact || llvm::is_one_of<T, Edit, EmittedCode, NumpyFile>::value);
    });
  }
}

template <typename T> bool take(std::string_view &in, T &value) {
  if constexpr (std::same_as<T, bool>) {
    char byte = 0;
    const bool taken = take(in, byte);
    value = byte != 0;
    return taken;
  } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    if (in.size() < sizeof(T))
      return false;
    in.copy(reinterpret_cast<char *>(&value), sizeof(T));
    in.remove_prefix(sizeof(T));
    if constexpr (std::is_enum_v<T>)
      return static_cast<size_t>(value) < namesOf(value).size();
    return true;
  } else if constexpr (isA<T, std::optional>) {
    bool present = false;
    return take(in, present) && (!present || take(in, value.emplace()));
  } else if constexpr (std::same_as<T, std::string> || isA<T, std::vector> || isA<T, std::map>) {
    size_t size = 0;
    bool good = take(in, size) && size <= in.size();
    if constexpr (std::same_as<T, std::string>) {
      value = in.substr(0, size);
      in.remove_prefix(value.size());
    } else {
      for (; good && size > 0; --size)
        if constexpr (isA<T, std::vector>) {
          good = take(in, value.emplace_back());
        } else {
          typename T::key_type key{};
          good = take(in, key) && take(in, value[key]);
        }
    }
    return good;
  } else {
    bool good = true;
    schema::fields(value, [&](const char *, auto &field) { good = good && take(in, field); });
    return good;
  }
}

} // namespace

template <typename T> std::string pack(const T &value) {
  // A model's report has 100 MB, and growing to that takes longer than counting.
  ByteCount count;
  put(count, value);
  std::string bytes;
  bytes.reserve(count.size);
  put(bytes, value, /*exact=*/std::same_as<T, Request>);
  return bytes;
}

template <typename T> llvm::Expected<T> unpack(std::string_view bytes) {
  T value;
  if (!take(bytes, value) || !bytes.empty())
    return llvm::createStringError("a message is malformed");
  return value;
}

template std::string pack(const Request &);
template std::string pack(const Report &);
template std::string pack(const Graph &);
template std::string pack(const std::vector<Graph> &);
template std::string pack(const Cost &);
template std::string pack(const Check &);
template std::string pack(const std::vector<int64_t> &);
template llvm::Expected<std::vector<int64_t>> unpack(std::string_view);
template std::string pack(const EmittedCode &);
template llvm::Expected<EmittedCode> unpack(std::string_view);
template std::string pack(const CachedCost &);
template llvm::Expected<CachedCost> unpack(std::string_view);
template llvm::Expected<Request> unpack(std::string_view);
template llvm::Expected<Report> unpack(std::string_view);
template llvm::Expected<Graph> unpack(std::string_view);
template llvm::Expected<std::vector<Graph>> unpack(std::string_view);
template llvm::Expected<Cost> unpack(std::string_view);
template llvm::Expected<Check> unpack(std::string_view);

} // namespace loupe
