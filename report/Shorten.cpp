#include "report/Shorten.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Unicode.h>

namespace loupe {

std::string shortened(std::string_view text, size_t maxBytes) {
  if (text.size() <= maxBytes)
    return std::string(text);
  const auto continuesCharacter = [&](size_t offset) { return (text[offset] & 0xC0) == 0x80; };
  size_t headEnd = maxBytes - maxBytes / 3;
  size_t tailBegin = text.size() - maxBytes / 3;
  while (headEnd > 0 && continuesCharacter(headEnd))
    --headEnd;
  while (tailBegin < text.size() && continuesCharacter(tailBegin))
    ++tailBegin;
  return std::string(text.substr(0, headEnd)) + "…" + std::string(text.substr(tailBegin));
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
