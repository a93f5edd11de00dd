#include "lsp/rpc/Framing.h"

namespace loupe::lsp {
namespace {

constexpr int64_t bodyChunk = 1 << 16;

/// Only the end of a long line: there a header follows a body whose length was given too short.
std::optional<std::string> readHeaderLine(std::FILE *in) {
  constexpr size_t kept = 256;
  std::string line;
  for (int next = std::getc(in); next != '\n'; next = std::getc(in)) {
    if (next == EOF)
      return std::nullopt;
    if (line.size() == 2 * kept)
      line.erase(0, kept);
    line += static_cast<char>(next);
  }
  return llvm::StringRef(line).trim().lower();
}

} // namespace

llvm::Error protocolError(ErrorCode code, const llvm::Twine &message) {
  return llvm::make_error<llvm::lsp::LSPError>(message.str(), code);
}

std::string messageOf(llvm::Error error) {
  return toString(llvm::handleErrors(std::move(error), [](const llvm::lsp::LSPError &coded) {
    return llvm::createStringError(coded.message);
  }));
}

llvm::Expected<std::optional<int64_t>> readHeader(std::FILE *in) {
  constexpr llvm::StringLiteral field = "content-length:";
  std::optional<int64_t> length;
  bool started = false;
  while (const std::optional<std::string> line = readHeaderLine(in)) {
    if (line->empty() && length)
      return length;
    if (line->empty() && started)
      return protocolError(ErrorCode::ParseError, "the message has no valid Content-Length header");
    started |= !line->empty();
    const size_t at = line->rfind(field);
    int64_t value = 0;
    if (at != line->npos &&
        llvm::to_integer(llvm::StringRef(*line).substr(at + field.size()).trim(), value, 10) && value >= 0)
      length = value;
  }
  return std::nullopt;
}

std::optional<std::string> readBody(std::FILE *in, int64_t length) {
  // Memory follows the bytes that arrive, not the length that was claimed.
  std::string body;
  while (std::ssize(body) < length) {
    const int64_t done = std::ssize(body);
    const auto wanted = static_cast<size_t>(std::min(length - done, std::max(done, bodyChunk)));
    body.resize(done + wanted);
    if (std::fread(body.data() + done, 1, wanted, in) != wanted)
      return std::nullopt;
  }
  return body;
}

void skipBody(std::FILE *in, int64_t length) {
  while (length > 0 && readBody(in, std::min(length, bodyChunk)))
    length -= bodyChunk;
}

bool writeMessage(std::FILE *out, json::Object message, bool pretty) {
  message["jsonrpc"] = "2.0";
  std::string body;
  llvm::raw_string_ostream stream(body);
  // Strings are escaped a byte at a time, which is slow without a buffer.
  stream.SetBufferSize(bodyChunk);
  json::OStream(stream, pretty ? 2 : 0).value(std::move(message));
  stream << (pretty ? "\n" : "");
  stream.flush();
  return std::fprintf(out, "Content-Length: %zu\r\n\r\n", body.size()) > 0 &&
         std::fwrite(body.data(), 1, body.size(), out) == body.size() && std::fflush(out) == 0;
}

} // namespace loupe::lsp
