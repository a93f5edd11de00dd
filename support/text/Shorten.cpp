#include "support/text/Shorten.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Unicode.h>

#include <algorithm>

namespace loupe {

namespace {

size_t characterStart(std::string_view text, size_t offset) {
  while (offset > 0 && offset < text.size() && (text[offset] & 0xC0) == 0x80)
    --offset;
  return offset;
}

} // namespace

std::string shortened(std::string_view text, size_t maxBytes) {
  if (text.size() <= maxBytes)
    return std::string(text);
  return std::string(text.substr(0, characterStart(text, maxBytes - maxBytes / 3))) + "…" +
         std::string(text.substr(characterStart(text, text.size() - maxBytes / 3)));
}

std::string shortenedAroundDifference(std::string_view text, std::string_view other, size_t maxBytes) {
  const size_t difference = std::ranges::mismatch(text, other).in1 - text.begin();
  if (text.size() <= maxBytes || difference < maxBytes / 2)
    return shortened(text, maxBytes);
  const size_t resume = characterStart(text, difference - maxBytes / 8);
  return std::string(text.substr(0, characterStart(text, maxBytes / 4))) + "…" +
         shortened(text.substr(resume), maxBytes * 5 / 8);
}

std::string validUtf8(std::string_view text) {
  return llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
}

std::string printable(std::string_view text) {
  std::string result;
  const auto *next = reinterpret_cast<const llvm::UTF8 *>(text.data());
  const llvm::UTF8 *end = next + text.size();
  while (next != end) {
    const llvm::UTF8 *begin = next;
    llvm::UTF32 character = 0;
    if (llvm::convertUTF8Sequence(&next, end, &character, llvm::strictConversion) == llvm::conversionOK &&
        llvm::sys::unicode::isPrintable(static_cast<int>(character))) {
      result.append(begin, next);
    } else {
      result += "\\" + llvm::toHex(llvm::ArrayRef(begin, 1));
      next = begin + 1;
    }
  }
  return result;
}

int columnsOf(std::string_view text) { return llvm::sys::unicode::columnWidthUTF8(text); }

} // namespace loupe
