// Requests and reports on a socket. A message is the sizes of three frames, then their bytes: the
// packed struct first, and texts after it as they are, since they can be large.
#pragma once

#include "report/Report.h"
#include "report/Request.h"

#include <llvm/Support/Error.h>

#include <memory>

namespace loupe {

/// The worker's end of the socket.
inline constexpr int workerDescriptor = 3;

/// A request, and the bytes that its sources point into.
struct ReceivedRequest {
  Request request;
  std::shared_ptr<const std::string> input;
  std::shared_ptr<const std::string> other;
};

llvm::Error sendRequest(int descriptor, const Request &request);
llvm::Expected<ReceivedRequest> receiveRequest(int descriptor);
llvm::Error sendReport(int descriptor, const Report &report);
llvm::Expected<Report> receiveReport(int descriptor);

} // namespace loupe
