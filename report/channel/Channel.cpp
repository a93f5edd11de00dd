#include "report/channel/Channel.h"

#include "report/channel/Packed.h"
#include "support/Limits.h"

#include <llvm/Support/Errno.h>

#include <sys/socket.h>
#include <unistd.h>

namespace loupe {
namespace {

using Frames = std::array<std::optional<std::string>, 3>;
using Header = std::array<int64_t, 3>;
constexpr int64_t absent = -1;

llvm::Error sendBytes(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent =
        llvm::sys::RetryAfterSignal(-1, ::send, descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0)
      return llvm::errorCodeToError(llvm::errnoAsErrorCode());
    bytes.remove_prefix(sent);
  }
  return llvm::Error::success();
}

llvm::Error receiveBytes(int descriptor, char *into, int64_t size) {
  while (size > 0) {
    const ssize_t received = llvm::sys::RetryAfterSignal(-1, ::read, descriptor, into, size);
    if (received <= 0)
      return llvm::createStringError("the connection closed");
    into += received;
    size -= received;
  }
  return llvm::Error::success();
}

llvm::Error sendFrames(int descriptor, const std::array<std::optional<std::string_view>, 3> &frames) {
  Header header{};
  for (auto [size, frame] : llvm::zip(header, frames))
    size = frame ? std::ssize(*frame) : absent;
  if (llvm::Error error = sendBytes(descriptor, {reinterpret_cast<const char *>(&header), sizeof header}))
    return error;
  for (const std::optional<std::string_view> &frame : frames)
    if (llvm::Error error = sendBytes(descriptor, frame.value_or("")))
      return error;
  return llvm::Error::success();
}

llvm::Expected<Frames> receiveFrames(int descriptor) {
  Header header{};
  if (llvm::Error error = receiveBytes(descriptor, reinterpret_cast<char *>(&header), sizeof header))
    return error;
  Frames frames;
  int64_t room = limits::messageBytes;
  for (auto [size, frame] : llvm::zip(header, frames)) {
    if (size == absent)
      continue;
    if (size < 0 || size > room)
      return llvm::createStringError("a message is past the size limit");
    room -= size;
    // It grows as bytes arrive, so that a wrong size alone takes no memory.
    frame.emplace().reserve(std::min(size, limits::fileBytes / 4));
    for (int64_t done = 0; done < size; done = std::ssize(*frame)) {
      frame->resize(std::min(size, done + limits::mebibyte));
      if (llvm::Error error = receiveBytes(descriptor, frame->data() + done, std::ssize(*frame) - done))
        return error;
    }
  }
  return frames;
}

} // namespace

llvm::Error sendRequest(int descriptor, const Request &request) {
  return sendFrames(descriptor, {pack(request), request.input.bytes, request.other.bytes});
}

llvm::Expected<ReceivedRequest> receiveRequest(int descriptor) {
  llvm::Expected<Frames> frames = receiveFrames(descriptor);
  if (!frames)
    return frames.takeError();
  auto &[packed, input, other] = *frames;
  llvm::Expected<Request> request = unpack<Request>(std::move(packed).value_or(""));
  if (!request)
    return request.takeError();
  ReceivedRequest received{std::move(*request), std::make_shared<std::string>(std::move(input).value_or("")),
                           std::make_shared<std::string>(std::move(other).value_or(""))};
  received.request.input.bytes = *received.input;
  received.request.other.bytes = *received.other;
  return received;
}

llvm::Error sendReport(int descriptor, const Report &report) {
  return sendFrames(descriptor, {pack(report), report.decodedText, report.rewrittenBytecode});
}

llvm::Expected<Report> receiveReport(int descriptor) {
  llvm::Expected<Frames> frames = receiveFrames(descriptor);
  if (!frames)
    return frames.takeError();
  auto &[packed, decodedText, bytecode] = *frames;
  llvm::Expected<Report> report = unpack<Report>(std::move(packed).value_or(""));
  if (report) {
    report->decodedText = std::move(decodedText);
    report->rewrittenBytecode = std::move(bytecode);
  }
  return report;
}

} // namespace loupe
