#include "report/Numpy.h"

#include "support/Limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Regex.h>

namespace loupe {
namespace {

using llvm::StringRef;

/// The first group of `pattern`, where it follows the key in the header's dictionary.
std::optional<StringRef> entryOf(StringRef header, const std::string &key, const std::string &pattern) {
  llvm::SmallVector<StringRef> groups;
  if (!llvm::Regex("['\"]" + key + "['\"] *: *" + pattern).match(header, &groups))
    return std::nullopt;
  return groups[1];
}

/// NumPy saves a transposed array with its first index changing fastest.
std::string inRowMajor(StringRef bytes, llvm::ArrayRef<int64_t> shape, size_t width) {
  std::string ordered(bytes.size(), 0);
  for (size_t from = 0; from < bytes.size() / width; ++from) {
    size_t to = 0;
    for (size_t rest = from; const int64_t size : shape)
      to = to * size + std::exchange(rest, rest / size) % size;
    llvm::copy(bytes.substr(from * width, width), &ordered[to * width]);
  }
  return ordered;
}

} // namespace

llvm::Error readNumpy(StringRef path, ArgumentPin &pin) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  if (!file)
    return llvm::errorCodeToError(file.getError());
  StringRef bytes = (*file)->getBuffer();
  if (!bytes.consume_front("\x93NUMPY"))
    return llvm::createStringError("it is not a .npy file, as numpy.save writes");
  const llvm::DataExtractor reader(bytes, /*IsLittleEndian=*/true, 8);
  uint64_t at = 2;
  const uint64_t headerSize = reader.getUnsigned(&at, bytes.starts_with("\1") ? 2 : 4);
  const StringRef header = bytes.substr(at, headerSize), elements = bytes.substr(at + headerSize);

  const std::optional<StringRef> type =
      entryOf(header, "descr", "['\"]([<>|=](f[248]|c8|c16|[iu][1248]|b1))['\"]");
  const std::optional<StringRef> sizes = entryOf(header, "shape", "\\(([0-9, ]*)\\)");
  if (!sizes || !type)
    return llvm::createStringError(sizes ? "its elements are not numbers or booleans"
                                         : "its header is damaged");
  NumpyData data = {(*type)[1], std::stoi(type->drop_front(2).str())};
  std::vector<int64_t> shape;
  auto expected = static_cast<double>(data.width);
  for (const StringRef size : llvm::split(*sizes, ','))
    if (uint32_t extent = 0; llvm::to_integer(size.trim(), extent, 10))
      expected *= static_cast<double>(shape.emplace_back(extent));
  if (expected != static_cast<double>(elements.size()))
    return llvm::createStringError("its size is not that of its shape");
  if (std::ssize(elements) > limits::checkedBytes)
    return llvm::createStringError("it is larger than the limit of " +
                                   llvm::Twine(limits::checkedBytes >> 20) + " MiB");

  data.bytes =
      entryOf(header, "fortran_order", "(True)") ? inRowMajor(elements, shape, data.width) : elements.str();
  if (const int width = data.kind == 'c' ? data.width / 2 : data.width; type->starts_with(">"))
    for (auto number = data.bytes.begin(); number != data.bytes.end(); number += width)
      std::reverse(number, number + width);
  if (shape.empty() && data.kind != 'f' && data.kind != 'c') {
    const llvm::DataExtractor scalar(data.bytes, /*IsLittleEndian=*/true, 8);
    at = 0;
    pin.integer = data.kind == 'i' ? scalar.getSigned(&at, data.width)
                                   : static_cast<int64_t>(scalar.getUnsigned(&at, data.width));
  }
  pin.shape = std::move(shape);
  pin.data = std::move(data);
  return llvm::Error::success();
}

std::string writeNumpy(llvm::ArrayRef<int64_t> shape, const NumpyData &data) {
  std::string header = std::string("{'descr': '<") + data.kind + std::to_string(data.width) +
                       "', 'fortran_order': False, 'shape': (";
  for (const int64_t size : shape)
    header += std::to_string(size) + ",";
  header += ")}";
  // The elements start at a multiple of 64 bytes, after the magic, the version, the size and the header.
  constexpr size_t prefix = 10;
  header.resize(llvm::alignTo(prefix + header.size() + 1, 64) - prefix - 1, ' ');
  header += '\n';
  return std::string("\x93NUMPY\1") + '\0' + static_cast<char>(header.size()) +
         static_cast<char>(header.size() >> 8) + header + data.bytes;
}

} // namespace loupe
