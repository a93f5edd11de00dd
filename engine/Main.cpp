// mlir-loupe-worker: answers requests on the socket that a front end gave it, until that closes. Its
// argument is the folder of the cache, and may be empty.

#include "engine/serve/Serve.h"
#include "support/Limits.h"
#include "support/process/HugePages.h"
#include "support/process/ProcessEnd.h"

#include <llvm/Support/thread.h>

#include <csignal>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace {

using namespace loupe;

void serveRequests(const char *cacheFolder) {
  engine::Workspace workspace(cacheFolder);
  while (std::optional<ReceivedRequest> request =
             llvm::expectedToOptional(receiveRequest(workerDescriptor))) {
    engine::serve(workspace, *request,
                  [](const Report &report) { llvm::consumeError(sendReport(workerDescriptor, report)); });
    workspace.prepare();
  }
  _exit(0);
}

} // namespace

int main(int argc, char **argv) {
  struct stat channel{};
  if (argc != 2 || fstat(workerDescriptor, &channel) != 0 || !S_ISSOCK(channel.st_mode) ||
      getpgrp() != getpid()) {
    llvm::errs() << "mlir-loupe-worker is started by mlir-loupe, mlir-loupe-lsp and mlir-loupe-gui\n";
    return 2;
  }
  // A write to the cache that passes the user's limit on files must only fail.
  signal(SIGXFSZ, [](int) {});
  putHeapOnHugePages();
  // A tool that is built with a sanitizer has to start without this limit.
  limitMemory(limits::workerMemory, /*isFinal=*/false);
  llvm::thread(std::optional(limits::stackBytes), serveRequests, argv[1]).detach();

  // However the front end ends, the socket closes, and this process group goes with it.
  pollfd hangUp{workerDescriptor, POLLRDHUP, 0};
  while (poll(&hangUp, 1, -1) < 1) {
  }
  kill(0, SIGKILL);
}
