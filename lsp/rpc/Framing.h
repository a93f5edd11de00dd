// The protocol's base layer: JSON values behind `Content-Length` headers.
#pragma once

#include <llvm/Support/JSON.h>
#include <llvm/Support/LSP/Protocol.h>

#include <cstdio>

namespace loupe::lsp {

namespace json = llvm::json;
using llvm::lsp::ErrorCode;

/// An error that reaches the editor with its code.
llvm::Error protocolError(ErrorCode code, const llvm::Twine &message);
/// Without the code.
std::string messageOf(llvm::Error error);

/// The length of the next body; nothing at the end of the input. After an error, reading can go on.
llvm::Expected<std::optional<int64_t>> readHeader(std::FILE *in);
/// Nothing if the input ends first.
std::optional<std::string> readBody(std::FILE *in, int64_t length);
void skipBody(std::FILE *in, int64_t length);

/// Adds the `jsonrpc` member. False if nobody reads any more.
bool writeMessage(std::FILE *out, json::Object message, bool pretty = false);

} // namespace loupe::lsp
